"""The settings under which saved rows are scored again."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from bipol_metric.metric.signature import Signature
from bipol_metric.pipeline.settings import Settings
from bipol_metric.readers.saved_rows import signature_of
from bipol_metric.readers.table import Table
from bipol_metric.system.errors import BipolError


def settings_for(tables: Sequence[Table], given: dict[str, Any]) -> Settings:
    """The rows' own settings, but for the threshold, lexicon and `empty` rule that are given."""
    saved = Signature.parse(signature_of(tables))
    for name in ("lang", "detect"):
        if given.get(name) == getattr(saved, name):
            del given[name]
    if others := sorted(given.keys() - {"threshold", "lexicon", "empty", "baselines"}):
        flag = others[0].replace("_", "-")
        raise BipolError(f"--rescore keeps the model's answers, so --{flag} cannot change.")
    settings = Settings(
        lang=saved.lang,
        model=None,
        threshold=saved.threshold,
        empty=saved.empty,
        unique=saved.unique,
        unit=saved.unit,  # type: ignore[arg-type]
        detect=saved.detect,
        prompted=saved.prompted,
        saved_model=None if saved.threshold is None else saved.model,
    )
    return replace(settings, **given)
