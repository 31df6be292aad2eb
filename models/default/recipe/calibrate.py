"""Choose a model's thresholds and length allowances, and then measure it on other rows."""

import json
import logging
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

import bipol_metric
from bipol_metric.classifiers.builtin.classifier import MANIFEST
from bipol_metric.classifiers.builtin.findings import logit, sigmoid
from bipol_metric.text.languages import LANGUAGES

from . import figures, held_out
from .folder import DataFolder
from .manifest import write

GRID = np.arange(5, 96) / 100
SOFTNESS = 0.3  # in logits; with hard flags, the peak of F1 is mostly noise
# The most that may be flagged: of plain Swedish sentences for prejudice, and of long, plain texts.
PLAIN_FLAGGED, PLAIN_FLAGGED_BY_TABLE, LONG_FLAGGED = 0.007, 0.02, 0.06
LONG_TEXTS = 100
LABEL_WORDS = {"mab": "biased", "prejudice": "prejudiced"}
LEAST_ALLOWANCE = 0.25  # books are longer than the texts tried

log = logging.getLogger(__name__)


def calibrate(folder: Path, data: DataFolder) -> None:
    manifest = json.loads((folder / MANIFEST).read_bytes())
    plain_flagged = PLAIN_FLAGGED if "encoder" in manifest["parts"] else PLAIN_FLAGGED_BY_TABLE
    for detect, rules in manifest["parts"]["detectors"].items():
        rules["length_allowance"] = dict.fromkeys(LANGUAGES, 0.0)
        write(folder, manifest)
        for lang in LANGUAGES:
            settings = {"model": folder, "detect": detect, "lang": lang}
            threshold = _threshold(data, settings, plain_flagged)
            allowance = _allowance(data, settings, threshold, rules["whole"])
            log.info("%s: threshold %s, length allowance %s", settings, threshold, allowance)
            rules["length_allowance"][lang] = allowance
            write(folder, manifest)
            _, kind, rows = held_out.labelled(data, detect, lang, "report")[0]
            share = f"{rows.label.mean():.0%} of them {LABEL_WORDS[detect]}"
            calibration = manifest["calibration"][detect]
            calibration["thresholds"][lang] = threshold
            calibration["measured"][lang] = {
                "threshold": threshold,
                **figures.errors(rows.label, probabilities(rows.text, settings) >= threshold),
                "measured_on": f"{len(rows):,} held-out {kind}, {share}",
            }
    write(folder, manifest)


def probabilities(texts: Iterable[str], settings: dict[str, Any]) -> Any:
    # At this threshold nothing is flagged, so no time goes to finding passages.
    rows = bipol_metric.predict(list(texts), **settings, threshold=1)
    return np.array([row["probability"] or 0.0 for row in rows])


def _threshold(data: DataFolder, settings: dict[str, Any], plain_flagged: float) -> float:
    """Where macro F1 peaks over a language's sets."""
    detect, lang = settings["detect"], settings["lang"]
    scores = np.zeros(len(GRID))
    for _, _, rows in held_out.labelled(data, detect, lang, "tune"):
        margins = logit(probabilities(rows.text, settings)) - logit(GRID)[:, None]
        flags, labels = sigmoid(margins / SOFTNESS), rows.label.to_numpy(float)
        for raised, right in ((flags, labels), (1 - flags, 1 - labels)):
            scores += raised @ right / (raised.sum(1) + right.sum())
    if (detect, lang) == ("prejudice", "sv"):
        plain = probabilities(held_out.plain_swedish(data, "tune"), settings)
        scores[:-1][(plain >= GRID[:-1, None]).mean(1) > plain_flagged] = 0
    return float(GRID[scores.argmax()])


def _allowance(data: DataFolder, settings: dict[str, Any], threshold: float, whole: int) -> float:
    """The least that keeps nearly all long, ordinary texts from being flagged."""
    texts = list(map(" ".join, held_out.long_texts(data, settings["lang"], "tune", LONG_TEXTS)))
    excess = logit(probabilities(texts, settings)) - logit(threshold)
    needed = excess / np.log([max(2, len(text) / whole) for text in texts])
    return round(max(LEAST_ALLOWANCE, float(np.quantile(needed, 1 - LONG_FLAGGED))), 2)
