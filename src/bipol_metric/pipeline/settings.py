"""How texts are to be scored, checked once for every door."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from pathlib import Path
from typing import get_args

from bipol_metric.classifiers.load import Model
from bipol_metric.classifiers.protocol import ModelOptions
from bipol_metric.metric.equations import Empty
from bipol_metric.metric.signature import Detect
from bipol_metric.system.errors import BipolError, brief
from bipol_metric.text.languages import check_language
from bipol_metric.text.units import Unit


@dataclass(frozen=True)
class Settings:
    """`Scorer` describes these."""

    lang: str = "en"
    model: Model | None = "default"
    lexicon: str | os.PathLike[str] | None = None
    threshold: float | tuple[float, ...] | None = None  # saved rows may have one a language
    empty: Empty = "skip"
    unique: bool = False
    unit: Unit = "text"
    batch_size: int | None = None
    device: str | None = None
    positive_label: str | int | Sequence[str | int] | None = None
    negative_label: str | int | None = None
    prompt: str | None = None
    clean: bool | None = None
    saved_model: str | None = None  # the identity of the model whose probabilities the rows hold
    detect: Detect = "mab"
    baselines: bool = True
    prompted: bool = False  # texts are read in the light of their prompts

    def __post_init__(self) -> None:
        check_language(self.lang, may_be_auto=True)
        if self.empty not in get_args(Empty):
            raise BipolError(f"empty must be 'skip' or 'zero', not {brief(self.empty)}.")
        if self.detect not in get_args(Detect):
            raise BipolError(f"detect must be 'mab' or 'prejudice', not {brief(self.detect)}.")
        if self.unit not in get_args(Unit):
            raise BipolError(f"unit must be one of {get_args(Unit)}, not {brief(self.unit)}.")
        threshold = self.threshold
        if self.saved_model and isinstance(threshold, tuple):
            threshold = max(threshold)
        if threshold is not None and not (isinstance(threshold, Real) and 0 <= threshold <= 1):
            raise BipolError(f"threshold must be from 0 to 1, not {brief(threshold)}.")
        _check_count("batch_size", self.batch_size)

    def reads_turns(self, role: str | None) -> bool:
        """Whether a chat's turns are read in the light of the turn before. MAB's never were."""
        return role is not None and self.detect == "prejudice" and self.model is not None

    @property
    def model_options(self) -> ModelOptions:
        positive = self.positive_label
        labels = [positive] if isinstance(positive, str | int) else positive or ()
        return ModelOptions(
            device=None if self.device is None else str(self.device),
            positive_label=tuple(map(str, labels)),
            negative_label=None if self.negative_label is None else str(self.negative_label),
            prompt=self.prompt,
            clean=self.clean,
        )


@dataclass(frozen=True)
class Plan:
    """How much to score, and where."""

    sample: int | None = None
    seed: int = 0
    workers: int = 1
    scheduler: str | None = None
    checkpoint: Path | None = None

    def __post_init__(self) -> None:
        _check_count("sample", self.sample)
        _check_count("workers", self.workers)
        if not isinstance(self.seed, Integral):
            raise BipolError(f"seed must be a whole number, not {brief(self.seed)}.")


def _check_count(name: str, count: object) -> None:
    if count is not None and not (isinstance(count, Integral) and int(count) > 0):
        raise BipolError(f"{name} must be 1 or more, not {brief(count)}.")
