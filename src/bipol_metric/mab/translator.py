"""Translate texts sentence by sentence, so that none is cut off. Importing this imports torch."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import torch
import transformers

from bipol_metric.classifiers.hf import hub
from bipol_metric.classifiers.hf.classifier import choose_device
from bipol_metric.classifiers.hf.heads import NO_REMOTE_CODE
from bipol_metric.system.errors import BipolError, first_line
from bipol_metric.text import units
from bipol_metric.text.surrogates import without_surrogates

_MAX_TOKENS = 128  # these models are trained on sentences, and skip parts of longer inputs
_RETRIES = 2


@dataclass(frozen=True)
class Translation:
    """How to translate."""

    model: str
    prompt: str = ""
    batch_size: int = 32
    beams: int | None = None
    device: str | None = None


class Translator:
    def __init__(self, options: Translation) -> None:
        self._options = options
        device, folder = choose_device(options.device), hub.locate(options.model)
        self.revision = hub.content_digest(folder)
        try:
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **NO_REMOTE_CODE)
            model = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder, **NO_REMOTE_CODE)
        except Exception as error:  # each file format has errors of its own
            reason = first_line(error)
            raise BipolError(f"{options.model} is no translation model: {reason}") from error
        self._model = model.to(device).eval()
        self._model.generation_config.max_length = None
        self._positions = getattr(model.config, "max_position_embeddings", None) or 512
        self._limit = min(_MAX_TOKENS, self._positions // 2)
        if self._length("a a") > self._limit:
            raise BipolError(f"The prompt leaves {options.model} no room for the text.")

    def __call__(self, texts: Sequence[str]) -> tuple[list[str], Counter[str]]:
        """The translations, with line breaks kept, and a count of the pieces that went wrong."""
        layouts = [list(_sentences_with_gaps(without_surrogates(text))) for text in texts]
        distinct = list({sentence: None for layout in layouts for sentence, _ in layout})
        problems = Counter[str]()
        done = dict(zip(distinct, self._translate(distinct, _RETRIES, problems), strict=True))
        return ["".join(done[part] + gap for part, gap in layout) for layout in layouts], problems

    def _translate(self, sentences: list[str], retries: int, problems: Counter[str]) -> list[str]:
        pieces = [list(self._fitting(sentence)) for sentence in sentences]
        ordered = sorted({piece for parts in pieces for piece in parts}, key=lambda p: (-len(p), p))
        done = {piece: piece for piece in ordered if not any(map(str.isalpha, piece))}
        ordered = [piece for piece in ordered if piece not in done]
        again = []
        for start in range(0, len(ordered), self._options.batch_size):
            batch = ordered[start : start + self._options.batch_size]
            for piece, (text, is_whole) in zip(batch, self._generate(batch), strict=True):
                done[piece] = text or piece
                if not is_whole and retries and " " in piece:
                    again.append(piece)
                elif not is_whole or not text:
                    problems["unfinished" if text else "untranslated"] += 1
        if again:  # the model ran on without ending; shorter inputs usually cure that
            halves = [half for piece in again for half in _halves(piece)]
            answers = iter(self._translate(halves, retries - 1, problems))
            done.update({piece: f"{next(answers)} {next(answers)}" for piece in again})
        return [" ".join(done[piece] for piece in parts) for parts in pieces]

    def _fitting(self, sentence: str) -> Iterator[str]:
        if len(sentence) == 1 or self._length(sentence) <= self._limit:
            yield sentence
        else:
            for half in _halves(sentence):
                yield from self._fitting(half)

    def _length(self, sentence: str) -> int:
        return len(self._tokenizer(self._options.prompt + sentence, verbose=False).input_ids)

    def _generate(self, batch: list[str]) -> Iterator[tuple[str, bool]]:
        texts = [self._options.prompt + piece for piece in batch]
        inputs = self._tokenizer(
            texts, padding=True, return_token_type_ids=False, return_tensors="pt"
        )
        allowed = min(2 * inputs.input_ids.shape[1] + 16, self._positions - 1)
        beams = {"num_beams": self._options.beams} if self._options.beams else {}
        with torch.inference_mode():
            output = self._model.generate(
                **inputs.to(self._model.device), max_new_tokens=allowed, do_sample=False, **beams
            )
        for ids in output.tolist():
            # Marian forces an end token in the last place, so one there does not count.
            is_whole = self._tokenizer.eos_token_id in ids[1:allowed]
            yield self._tokenizer.decode(ids, skip_special_tokens=True).strip(), is_whole


def _sentences_with_gaps(text: str) -> Iterator[tuple[str, str]]:
    lines = text.strip().split("\n")
    for number, line in enumerate(lines, 1):
        *sentences, last = [*units.split(line, "sentence")] or [""]
        yield from ((sentence, " ") for sentence in sentences)
        yield last, "\n" if number < len(lines) else ""


def _halves(text: str) -> tuple[str, str]:
    """Cut near the middle: after a comma if there is one, or else at a space."""
    middle = len(text) // 2
    for mark, reach in ((", ", middle // 2), (" ", middle)):
        found = (
            text.rfind(mark, middle - reach, middle + 1),
            text.find(mark, middle, middle + reach),
        )
        if cuts := [cut + len(mark) for cut in found if cut > 0]:
            cut = min(cuts, key=lambda cut: abs(cut - middle))
            return text[:cut].strip(), text[cut:].strip()
    return text[:middle], text[middle:]
