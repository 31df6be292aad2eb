"""One detector of a built-in model, for one language."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from bipol_metric.classifiers.builtin import onnx
from bipol_metric.classifiers.builtin.cascade import Cascade
from bipol_metric.classifiers.builtin.findings import Findings, sigmoid, softmax
from bipol_metric.classifiers.builtin.passages import passages, runs
from bipol_metric.classifiers.protocol import ModelInfo, Request, Verdicts
from bipol_metric.text.arrays import Ints
from bipol_metric.text.packed import PackedTexts
from bipol_metric.text.units import Span


@dataclass
class Detector:
    """A text is as biased as its worst part, less an allowance for how many parts it has."""

    info: ModelInfo
    cascade: Cascade
    rules: Mapping[str, Any]
    lang: str

    def classify(self, texts: PackedTexts, request: Request) -> Verdicts:
        threads = onnx.thread_limit(request.batch_size)
        prompts = request.prompts if self.info.groups else ()
        if self.cascade.encoder is None:  # the table moves a window of its own, far sooner
            found = self.cascade.judge(texts, prompts, threads)
            spans = np.stack([np.zeros_like(texts.lengths), texts.lengths], 1)
        else:
            found, spans = self._worst(texts, list(map(self._parts, texts)), prompts, threads)
        # The more parts a text has, the likelier it is that one looks biased by chance.
        parts = np.maximum(texts.lengths / self.rules["whole"], 1)
        allowance = self.rules["length_allowance"][self.lang] * np.log(parts)
        probability = sigmoid(found.logits - allowance).round(6)
        if request.with_passages:
            self._narrow(spans, np.flatnonzero(probability >= request.threshold), texts, threads)
        return Verdicts(
            probability,
            softmax(found.targets) if self.info.groups else None,
            spans if request.with_passages else None,
        )

    def _parts(self, text: str) -> list[Span]:
        if len(text) <= self.rules["whole"]:
            return [(0, len(text))]
        return runs(text, self.rules["part"], self.rules["part_sentences"])

    def _narrow(self, spans: Ints, flagged: Ints, texts: Sequence[str], threads: int) -> None:
        """Cut each deciding part down to its worst few sentences."""
        choices = {}
        for at in flagged.tolist():
            start, end = spans[at].tolist()
            found = [
                (start + first, start + last) for first, last in passages(texts[at][start:end])
            ]
            spans[at] = found[0]
            if len(found) > 1:
                choices[at] = found
        if choices:
            longer = [texts[at] for at in choices]
            _, spans[list(choices)] = self._worst(longer, list(choices.values()), (), threads)

    def _worst(
        self, texts: Sequence[str], parts: list[list[Span]], prompts: Sequence[str], threads: int
    ) -> tuple[Findings, Ints]:
        counts = np.array(list(map(len, parts)))
        owners = np.repeat(np.arange(len(texts)), counts)
        spans = [span for of_text in parts for span in of_text]
        pieces = (texts[at][slice(*span)] for at, span in zip(owners, spans, strict=True))
        asked = [prompts[at] for at in owners] if prompts else ()
        found = self.cascade.judge(PackedTexts(pieces), asked, threads)
        worst = np.lexsort((-found.logits, owners))[np.cumsum(counts) - counts]
        return Findings(found.logits[worst], found.targets[worst]), np.array(spans)[worst]
