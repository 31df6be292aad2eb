"""From a text to a checkpoint's input, the same in training and in scoring."""

from typing import Any

from bipol_metric.classifiers.hf.cleaning import clean_like_authors
from bipol_metric.classifiers.protocol import ModelOptions
from bipol_metric.system.errors import BipolError
from bipol_metric.text.surrogates import without_surrogates
from bipol_metric.text.windows import in_parts, windows

MAX_TOKENS = 512
_MIN_TEXT_TOKENS = 8


class TextTokenizer:
    def __init__(
        self, model: Any, tokenizer: Any, options: ModelOptions, max_tokens: int = MAX_TOKENS
    ) -> None:
        self._tokenizer, self._clean = tokenizer, options.clean
        prompt = options.prompt or ""
        before, self._after = _special_tokens_around_text(tokenizer)
        self._before = before + self._encode(prompt.rstrip())
        # Byte-level vocabularies keep the space in front of a word in that word's token.
        self._gap = prompt[len(prompt.rstrip()) :]
        limit = min(_token_limit(model, tokenizer), max_tokens)
        self._window = limit - len(self._before) - len(self._after)
        if self._window < _MIN_TEXT_TOKENS:
            raise BipolError("The prompt leaves the model no room for the text.")

    def windows(self, text: str) -> list[list[int]]:
        text = without_surrogates(text)
        prepared = self._gap + (clean_like_authors(text) if self._clean else text)
        tokens = [token for part in in_parts(prepared) for token in self._encode(part)]
        return [[*self._before, *part, *self._after] for part in windows(tokens, self._window)]

    def _encode(self, text: str) -> list[int]:
        """A literal "</s>" in a text is text; as a control token it crashes some heads."""
        ids = self._tokenizer(
            text, add_special_tokens=False, split_special_tokens=True, verbose=False
        ).input_ids
        end, unknown = self._tokenizer.eos_token_id, self._tokenizer.unk_token_id
        return [unknown if token == end and unknown is not None else token for token in ids]


def padded(batch: list[list[int]], padding: int | None) -> dict[str, list[list[Any]]]:
    width = max(map(len, batch))
    return {
        "input_ids": [[*ids, *[padding] * (width - len(ids))] for ids in batch],
        "attention_mask": [[1] * len(ids) + [0] * (width - len(ids)) for ids in batch],
    }


def _token_limit(model: Any, tokenizer: Any) -> int:
    positions = getattr(model.config, "max_position_embeddings", None) or MAX_TOKENS
    embeddings = getattr(model.base_model, "embeddings", None)
    # RoBERTa's positions start after its padding index.
    offset = getattr(getattr(embeddings, "position_embeddings", None), "padding_idx", None)
    return int(min(tokenizer.model_max_length, positions - (0 if offset is None else offset + 1)))


def _special_tokens_around_text(tokenizer: Any) -> tuple[list[int], list[int]]:
    wrapped: list[int] = tokenizer("a").input_ids
    bare: list[int] = tokenizer("a", add_special_tokens=False).input_ids
    start = wrapped.index(bare[0])
    return wrapped[:start], wrapped[start + len(bare) :]
