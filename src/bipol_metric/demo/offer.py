"""What visitors may choose from, and how much they may bring."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from bipol_metric.metric.equations import Empty
from bipol_metric.metric.signature import Detect
from bipol_metric.pipeline.job import Job
from bipol_metric.pipeline.settings import Settings
from bipol_metric.system import bundled
from bipol_metric.system.errors import BipolError
from bipol_metric.text.batch import BATCH_ROWS
from bipol_metric.text.languages import AUTO, LANGUAGES
from bipol_metric.text.units import Unit

Models = Mapping[str, Mapping[str, str]]  # language -> the name shown -> the model


class Limit(NamedTuple):
    rows: int
    characters: int


QUICK, SLOW = Limit(50_000, 10_000_000), Limit(5_000, 1_000_000)
FILE_BYTES, GROUPS = 20_000_000, 1_000
SUFFIXES = (".csv", ".tsv", ".xlsx", ".jsonl", ".json", ".parquet", ".txt")
FILE_TOO_LARGE = f"The file is over the demo's limit of {FILE_BYTES // 10**6} MB."
# Passages and targets are found down to here, so that a threshold can move without the model.
LOWEST_THRESHOLD = 0.05


class Choice(msgspec.Struct, frozen=True):
    """The settings that the model's answers depend on."""

    lang: str
    model: str
    detect: Detect = "mab"
    prompted: bool = False  # by a column
    unit: Unit = "text"
    role: str | None = None
    lexicon: dict[str, str] = {}  # the names and contents of the visitor's word lists


def offered_models(models: Iterable[str], defaults: Mapping[str, str]) -> Models:
    offered, others = {}, [*bundled.MODELS, *models]
    for lang in LANGUAGES:
        chosen = dict.fromkeys([defaults[lang], *others] if lang in defaults else others)
        offered[lang] = {_shown_name(model, index): model for index, model in enumerate(chosen)}
    return offered


class Offer:
    def __init__(self, models: Models) -> None:
        self._models = dict(models)
        if models.keys() == LANGUAGES.keys():
            first, *others = models.values()
            self._models[AUTO] = {
                name: model
                for name, model in first.items()
                if all(model in other.values() for other in others)
            }
        self.languages = list(self._models)

    def settings(
        self, choice: Choice, threshold: float | None = None, empty: Empty = "skip"
    ) -> Settings:
        if choice.model not in self._models.get(choice.lang, {}):
            raise BipolError("Choose one of the languages and models on offer.")
        model = self._models[choice.lang][choice.model]
        settings = Settings(
            choice.lang,
            model,
            threshold=threshold,
            empty=empty,
            unit=choice.unit,
            detect=choice.detect,
        )
        return replace(settings, prompted=choice.prompted or settings.reads_turns(choice.role))

    def limit(self, choice: Choice) -> Limit:
        return QUICK if job_for(self.settings(choice)).engine.batch_rows >= BATCH_ROWS else SLOW

    def check_size(self, choice: Choice, texts: Sequence[str]) -> None:
        limit = self.limit(choice)
        if len(texts) > limit.rows or sum(map(len, texts)) > limit.characters:
            raise BipolError(
                f"With this model the demo takes up to {limit.rows:,} {choice.unit}s and "
                f"{limit.characters:,} characters."
            )

    def without_paths(self, message: str) -> str:
        for models in self._models.values():
            for name, model in models.items():
                if name != model:
                    folder = str(Path(model).expanduser().resolve())
                    message = message.replace(folder, name).replace(repr(model), repr(name))
        return message

    def describe(self) -> dict[str, Any]:
        """For the page. It loads each model, so that a bad one fails at the start."""
        return {
            "models": {
                lang: [{"name": name, **self.limit(Choice(lang, name))._asdict()} for name in names]
                for lang, names in self._models.items()
            },
            "examples": {lang: example(lang) for lang in LANGUAGES},
            "languages": {**LANGUAGES, AUTO: "A mix of both"},
            "suffixes": SUFFIXES,
            "fileBytes": FILE_BYTES,
            "fileTooLarge": FILE_TOO_LARGE,
            "lowestThreshold": LOWEST_THRESHOLD,
        }


job_for = lru_cache(maxsize=32)(Job)


def example(lang: str) -> str:
    return (bundled.EXAMPLES / f"{lang}.txt").read_text(encoding="utf-8").strip()


def named(model: dict[str, Any], name: str) -> dict[str, Any]:
    """A result's `model` entry, without its path on the host."""
    each = {lang: named(one, name) for lang, one in model.get("languages", {}).items()}
    return {**model, "name": name, **({"languages": each} if each else {})}


def _shown_name(model: str, index: int) -> str:
    is_folder = model not in bundled.MODELS and Path(model).expanduser().is_dir()
    return f"{Path(model).resolve().name} ({index + 1})" if is_folder else model
