"""From a file of labelled texts to an adapted model's folder, with what it gained."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from bipol_metric.classifiers import adapted
from bipol_metric.classifiers.builtin.classifier import MANIFEST, BuiltInClassifier
from bipol_metric.classifiers.protocol import Classifier, Request
from bipol_metric.estimate import fitting
from bipol_metric.metric import equations
from bipol_metric.metric.cautions import about_the_texts
from bipol_metric.metric.resampling import DRAWS, SEED, TAIL
from bipol_metric.metric.signature import Detect
from bipol_metric.pipeline import prompted
from bipol_metric.pipeline.job import Job
from bipol_metric.pipeline.samples import Selector, recut
from bipol_metric.pipeline.settings import Settings
from bipol_metric.readers.corpus import Corpus
from bipol_metric.system import bundled
from bipol_metric.system.errors import BipolError
from bipol_metric.system.outputs import whole_folder
from bipol_metric.text.arrays import Floats, Mask
from bipol_metric.text.batch import Batch
from bipol_metric.text.packed import PackedTexts
from bipol_metric.text.prompts import read_after, turns

_FEWEST = 10  # distinct texts of each label
_BATCH_ROWS = 256


@dataclass(frozen=True)
class Adapted:
    """`gains` are in macro F1, over each built-in head. All figures are cross-validated."""

    labels: int
    positives: int
    head: Detect
    threshold: float
    before: dict[Detect, dict[str, float]]
    after: dict[str, float]
    gains: dict[Detect, dict[str, float]]
    beats_chance: bool
    warnings: list[str]

    def gains_over(self, head: Detect) -> bool:
        return self.beats_chance and self.gains[head]["low"] > 0


def adapt(corpus: Corpus, model: str, lang: str, out: Path) -> Adapted:
    base = bundled.MODELS.get(model) or Path(model).expanduser()
    if not (base / MANIFEST).is_file():
        raise BipolError(
            f"adapt starts from {', '.join(bundled.MODELS)} or a folder of their kind, not "
            f"{model!r}. To adapt further, start again with all the labels."
        )
    with whole_folder(out) as unfinished:
        batch, notes = _labelled(corpus, lang)
        labels = np.array(batch.columns["label"], bool)
        languages = np.array(batch.columns.get("lang") or [lang] * len(batch))
        _check_enough(labels, corpus.name)
        answers, before = _built_in_answers(BuiltInClassifier(base, model), batch, languages)
        examples = _examples(batch, labels, answers)
        _check_enough(examples.distinct()[0], corpus.name)
        flags, adaptation = fitting.cross_validated_flags(examples), fitting.fit(examples)
        # Copies of a text are no further evidence, so the tests count each once.
        once = np.unique(examples.hashes, return_index=True)[1]
        found = Adapted(
            len(labels),
            int(labels.sum()),
            adaptation.head,
            adaptation.threshold,
            {name: _quality(labels, old) for name, old in before.items()},
            _quality(labels, flags),
            {name: _gain(labels[once], old[once], flags[once]) for name, old in before.items()},
            _beats_chance(labels[once], flags[once]),
            notes + _language_notes(batch, lang),
        )
        adapted.save(
            unfinished,
            base,
            adaptation,
            dict.fromkeys(sorted({*languages.tolist()}), _measured(found)),
        )
    return found


def _labelled(corpus: Corpus, lang: str) -> tuple[Batch, list[str]]:
    parts, left_out, selector = [], 0, Selector("text", False, lang=lang)
    for batch in selector.samples(corpus.batches()):
        kept = [at for at, label in enumerate(batch.columns.get("label", ())) if label is not None]
        parts.append(batch.take(kept))
        left_out += len(batch) - len(kept)
    left_out += selector.left_out.skipped
    if not any(map(len, parts)):
        label = corpus.reading.columns.label
        raise BipolError(f"No text of {corpus.name} has a label in the column {label!r}.")
    notes = [f"Rows with no text or no label were left out: {left_out:,}."] if left_out else []
    if others := selector.left_out.other_languages().total():
        notes.append(f"Rows in other languages than English and Swedish were left out: {others:,}.")
    return Batch.join(parts), corpus.warnings() + notes


def _language_notes(batch: Batch, lang: str) -> list[str]:
    engine = Job(Settings(lang, model=None)).engine
    unflagged = Batch(batch.texts, batch.rows, {"probability": [0.0] * len(batch)})
    return list(about_the_texts(engine.score(unflagged, with_details=False)[0], lang))


def _check_enough(labels: Mask, name: str) -> None:
    if min(counts := np.bincount(labels, minlength=2).tolist()) < _FEWEST:
        raise BipolError(
            f"adapt needs at least {_FEWEST} distinct texts of each label, and {name} has "
            f"{counts[1]:,} with 1 and {counts[0]:,} with 0. A few hundred in all work best."
        )


def _built_in_answers(
    model: BuiltInClassifier, batch: Batch, languages: NDArray[np.str_]
) -> tuple[dict[Detect, Floats], dict[Detect, Mask]]:
    """Each head's probabilities and flags."""
    answers = {detect: np.zeros(len(batch)) for detect in model.detectors}
    flags = {detect: np.zeros(len(batch), bool) for detect in model.detectors}
    for lang in np.unique(languages).tolist():
        own = np.flatnonzero(languages == lang)
        for detect in model.detectors:
            head = model.for_detector(detect, lang)
            answers[detect][own] = _probabilities(head, batch.take(own.tolist()), lang)
            flags[detect][own] = answers[detect][own] >= head.info.threshold(lang)
    return answers, flags


def _probabilities(head: Classifier, batch: Batch, lang: str) -> Floats:
    request, found = Request(head.info.threshold(lang)), []
    for part in tqdm(list(recut([batch], _BATCH_ROWS)), unit=" batches", disable=None, leave=False):
        texts = PackedTexts(part.texts)
        if contexts := part.columns.get("prompt"):
            found.append(prompted.classify(head, texts, contexts, request))
        else:
            found.append(head.classify(texts, request))
    return np.concatenate([verdicts.probability for verdicts in found])


def _examples(batch: Batch, labels: Mask, answers: Mapping[Detect, Floats]) -> fitting.Examples:
    """With the words that the adapted model will be given: those of the completed sentence."""
    contexts = batch.columns.get("prompt") or [None] * len(batch)
    readings = [
        read_after(prompt, text)
        for whole, context in zip(batch.texts, contexts, strict=True)
        for _, text, prompt in turns(whole, context)
    ]
    prompts, texts, _ = zip(*readings, strict=True)
    return fitting.Examples.of(texts, labels, answers, prompts)


def _quality(labels: Mask, flags: Mask) -> dict[str, float]:
    tn, fp, fn, tp = np.bincount(2 * labels + flags, minlength=4).tolist()
    return {
        "macro_f1": equations.macro_f1(tp, fp, tn, fn),
        "precision": tp / (tp + fp) if tp else 0.0,
        "recall": tp / (tp + fn),
    }


def _redrawn(*columns: Mask) -> Any:
    """A Bayesian bootstrap of the table that counts each combination of the columns."""
    shape = (2,) * len(columns)
    counts = np.bincount(np.ravel_multi_index(np.array(columns, int), shape), None, 2 ** len(shape))
    drawn = np.random.default_rng(SEED).standard_gamma(counts, (DRAWS, len(counts)))
    return drawn.T.reshape(*shape, DRAWS)


def _gain(labels: Mask, old: Mask, new: Mask) -> dict[str, float]:
    def macro_f1(table: Any) -> Any:
        (tn, fp), (fn, tp) = table
        return sum(right / (2 * right + fp + fn) for right in (tp, tn))

    drawn = _redrawn(labels, old, new)
    low, high = np.quantile(macro_f1(drawn.sum(1)) - macro_f1(drawn.sum(2)), [TAIL, 1 - TAIL])
    gain = _quality(labels, new)["macro_f1"] - _quality(labels, old)["macro_f1"]
    return {"difference": gain, "low": float(low), "high": float(high)}


def _beats_chance(labels: Mask, flags: Mask) -> bool:
    """Flagging the right share of texts at random also raises macro F1."""
    (tn, fp), (fn, tp) = _redrawn(labels, flags)
    return bool(np.quantile(tp * tn - fp * fn, TAIL) > 0)


def _measured(found: Adapted) -> Mapping[str, Any]:
    return {
        "threshold": found.threshold,
        "macro_f1": round(found.after["macro_f1"], 6),
        "error_rate": round(1 - found.after["precision"], 6),
        "recall": round(found.after["recall"], 6),
        "measured_on": f"the {found.labels:,} labelled texts that it was adapted to, "
        f"cross-validated, {found.positives / found.labels:.0%} of them positive",
    }
