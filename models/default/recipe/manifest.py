"""The rules by which each detector reads a text, as a model folder's manifest holds them."""

import json
from pathlib import Path
from typing import Any

from bipol_metric.classifiers.builtin.classifier import FORMAT_VERSION, MANIFEST
from bipol_metric.system.outputs import write_whole
from bipol_metric.text.languages import LANGUAGES

from . import groups

# A text of up to `whole` characters is judged whole, as the rated ones were, and a longer one in
# parts. Only the prejudice encoder gains by reading neighbouring sentences together, and only up
# to the length of a `document`.
BY_SENTENCE = {"whole": 1000, "part": 260, "part_sentences": 1}
WITH_NEIGHBOURS = {"whole": 400, "part": 260, "part_sentences": 3, "document": 1000}
READING: dict[str, dict[str, Any]] = {
    "mab": {"table_window": 150, "groups": []},
    "prejudice": {"table_window": 40, "groups": groups.NAMES},
}
# The encoder joins in between these probabilities, and for texts of up to `short` characters.
CASCADES = {
    "mab": {"low": 0.42, "high": 0.73, "short": 100, "encoder_weight": 0.6, "short_weight": 0.7},
    "prejudice": {
        "low": 0.12,
        "high": 1,
        "short": 120,
        "encoder_weight": 0.55,
        "short_weight": 0.85,
    },
}
# In Swedish the encoder errs more, so the table counts for more. MAB's threshold is lower, too.
IN_SWEDISH = {
    "mab": {"low": 0.35, "high": 0.65, "encoder_weight": 0.45},
    "prejudice": {"short_weight": 0.7},
}


def uncalibrated(encoder: dict[str, Any] | None) -> dict[str, Any]:
    detectors = {
        detect: {
            **(WITH_NEIGHBOURS if encoder and detect == "prejudice" else BY_SENTENCE),
            **rules,
            "length_allowance": dict.fromkeys(LANGUAGES, 0.5),
            **({"cascade": CASCADES[detect], "sv_cascade": IN_SWEDISH[detect]} if encoder else {}),
        }
        for detect, rules in READING.items()
    }
    return {
        "format_version": FORMAT_VERSION,
        "calibration": {detect: {"thresholds": {}, "measured": {}} for detect in READING},
        "parts": {"detectors": detectors, **({"encoder": encoder} if encoder else {})},
    }


def write(folder: Path, manifest: dict[str, Any]) -> None:
    write_whole(folder / MANIFEST, json.dumps(manifest, indent=2) + "\n")
