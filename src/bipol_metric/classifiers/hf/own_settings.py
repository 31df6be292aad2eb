"""What `bipol train` notes in a checkpoint's config, so that scoring needs no options."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from bipol_metric.classifiers.protocol import ModelOptions
from bipol_metric.system.errors import BipolError

FORMAT_VERSION = 1
CONFIG_KEY = "bipol"


def describe(options: ModelOptions, measured: dict[str, Any]) -> dict[str, Any]:
    return {
        "format_version": FORMAT_VERSION,
        "prompt": options.prompt,
        "clean": options.clean,
        "positive_label": list(options.positive_label),
        "negative_label": options.negative_label,
        "measured": measured,
    }


def apply(folder: Path, given: ModelOptions) -> tuple[ModelOptions, dict[str, Any]]:
    """The options to run with, and the measured errors if they still hold under those."""
    own = json.loads((folder / "config.json").read_bytes()).get(CONFIG_KEY)
    if own is None:
        return given, {}
    if own["format_version"] != FORMAT_VERSION:
        raise BipolError(f"Its settings' format {own['format_version']} needs a newer bipol.")
    noted = ModelOptions(
        given.device,
        tuple(own["positive_label"]),
        own["negative_label"],
        own["prompt"],
        own["clean"],
    )
    chosen = {name: value for name, value in vars(given).items() if value not in (None, ())}
    options = replace(noted, **chosen)
    return options, own["measured"] if options == noted else {}
