"""The word table reads every text, and the encoder those that it leaves in doubt."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from bipol_metric.classifiers.builtin.encoder import Encoder
from bipol_metric.classifiers.builtin.findings import Findings, logit, sigmoid
from bipol_metric.classifiers.builtin.word_table import WordTable
from bipol_metric.text.packed import PackedTexts

# The outputs of a table that names targets: the verdict, assent, and then the groups.
_ASSENT, _FIRST_GROUP = 1, 2


@dataclass(frozen=True)
class Cascade:
    table: WordTable
    names_targets: bool
    encoder: Encoder | None
    bounds: Mapping[str, float]

    def judge(self, texts: PackedTexts, prompts: Sequence[str], threads: int) -> Findings:
        """`prompts` is empty, or has a prompt or "" for each text."""
        found = self._ask_table(texts, prompts)
        if self.encoder is None:
            return found
        # A short text gives the table little to go on, and costs the encoder little.
        is_short = texts.lengths <= self.bounds["short"]
        probability = sigmoid(found.logits)
        in_doubt = (self.bounds["low"] <= probability) & (probability <= self.bounds["high"])
        if doubtful := np.flatnonzero(is_short | in_doubt).tolist():
            asked = [prompts[at] if prompts else "" for at in doubtful]
            closer_look = self.encoder.judge([texts[at] for at in doubtful], asked, threads)
            usual = self.bounds["encoder_weight"]
            weights = np.where(is_short[doubtful], self.bounds.get("short_weight", usual), usual)
            for first, second in zip(found, closer_look, strict=True):
                first[doubtful] += (weights * (second - first[doubtful]).T).T
        return found

    def _ask_table(self, texts: PackedTexts, prompts: Sequence[str]) -> Findings:
        reading = self.table.read(texts)
        if not self.names_targets:
            return Findings(reading.logits, np.empty((len(texts), 0)))
        outputs = self.table.outputs(reading.hidden)
        found = Findings(reading.logits, outputs[:, _FIRST_GROUP:])
        if prompts:
            # An answer that goes along with a prejudiced prompt takes over its verdict.
            asked = self._ask_table(PackedTexts(prompts), ())
            shared = logit(sigmoid(asked.logits) * sigmoid(outputs[:, _ASSENT]))
            assents = np.array(list(map(bool, prompts))) & (shared > found.logits)
            found.logits[assents], found.targets[assents] = shared[assents], asked.targets[assents]
        return found
