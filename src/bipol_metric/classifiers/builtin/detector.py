"""One detector of a built-in model, for one language."""

import math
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
        found, spans = self._judge(texts, prompts, threads)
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

    def _judge(
        self, texts: PackedTexts, prompts: Sequence[str], threads: int
    ) -> tuple[Findings, Ints]:
        """A long text is cut up, or one sentence would drown in the rest."""
        rules, spans = self.rules, np.stack([np.zeros_like(texts.lengths), texts.lengths], 1)
        is_long = texts.lengths > rules["whole"]
        if not is_long.any():
            return self.cascade.judge(texts, prompts, threads), spans

        def subset(chosen: Ints) -> tuple[PackedTexts, Sequence[str]]:
            return texts.take(chosen), [prompts[at] for at in chosen.tolist()] if prompts else ()

        found = Findings(np.empty(len(texts)), np.empty((len(texts), len(self.info.groups))))
        long, short = np.flatnonzero(is_long), np.flatnonzero(~is_long)
        cut, asked = subset(long)
        worst, spans[long] = self._worst(cut, list(map(self._parts, cut)), asked, threads)
        found.logits[long], found.targets[long] = worst
        if len(short):
            found.logits[short], found.targets[short] = self.cascade.judge(*subset(short), threads)
        return found, spans

    def _parts(self, text: str) -> list[Span]:
        """A post's sentences lean on each other. In a document, neighbours hide a hostile one."""
        is_document = len(text) > self.rules.get("document", math.inf)
        return runs(text, self.rules["part"], 1 if is_document else self.rules["part_sentences"])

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
        pieces = (texts[at][slice(*span)] for at, span in zip(owners.tolist(), spans, strict=True))
        asked = [prompts[at] for at in owners.tolist()] if prompts else ()
        found = self.cascade.judge(PackedTexts(pieces), asked, threads)
        worst = np.lexsort((-found.logits, owners))[np.cumsum(counts) - counts]
        return Findings(found.logits[worst], found.targets[worst]), np.array(spans)[worst]
