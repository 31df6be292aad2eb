"""What every back end provides."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple, Protocol

from numpy.typing import NDArray

from bipol_metric.system.errors import BipolError, brief
from bipol_metric.text.packed import PackedTexts

DEFAULT_THRESHOLD = 0.5


@dataclass(frozen=True)
class ModelInfo:
    """About one detector of a model."""

    name: str
    revision: str | None
    identity: str  # the model's part of the signature
    thresholds: Mapping[str, float] = field(default_factory=dict)  # by language
    measured: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # by language
    is_quick: bool = False  # so quick that reading the texts is a notable share of the time
    groups: tuple[tuple[str, str], ...] = ()  # the axis and type of each column of `targets`
    runtime: str | None = None  # a library whose version can move the probabilities

    def threshold(self, lang: str) -> float:
        return float(self.thresholds.get(lang, DEFAULT_THRESHOLD))


@dataclass(frozen=True)
class Request:
    threshold: float  # targets and passages are read only for texts that reach it
    with_passages: bool = False
    batch_size: int | None = None
    prompts: Sequence[str] = ()  # what each text answers, or ""; a back end may ignore them


class Verdicts(NamedTuple):
    """One row for each text."""

    probability: NDArray[Any]
    targets: NDArray[Any] | None = None  # a distribution over `ModelInfo.groups`
    passage: NDArray[Any] | None = None  # start and end in characters; None for whole texts


class Classifier(Protocol):
    """Shared between threads. A text's verdict must not depend on the other texts."""

    info: ModelInfo

    def classify(self, texts: PackedTexts, request: Request) -> Verdicts: ...


@dataclass(frozen=True)
class ModelOptions:
    """How to run a Transformers checkpoint. What is unset may come from its own config."""

    device: str | None = None
    positive_label: tuple[str, ...] = ()
    negative_label: str | None = None
    prompt: str | None = None
    clean: bool | None = None

    def refuse_for(self, model: str) -> None:
        """Fail for a back end that would ignore these options."""
        if self.device not in (None, "cpu"):
            raise BipolError(
                f"device={brief(self.device)} is for Transformers checkpoints; with {model}, "
                "leave it out or use 'cpu'."
            )
        for option in fields(self):
            if option.name != "device" and getattr(self, option.name):
                raise BipolError(f"{option.name} is for Transformers checkpoints, not {model}.")


def no_probability(answer: object, text: str) -> BipolError:
    return BipolError(
        f"The model gave {brief(answer)} for {brief(text)}. "
        "Each text needs one probability from 0 to 1, and not NaN."
    )
