"""What every back end provides, and what they share."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Protocol

from bipol_metric.system.errors import BipolError, brief


@dataclass(frozen=True)
class ModelInfo:
    name: str
    revision: str | None
    identity: str  # the model's part of the signature
    thresholds: Mapping[str, float] = field(default_factory=dict)  # by language
    measured: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # by language
    is_quick: bool = False  # so quick that reading the texts is a notable share of the time


class Classifier(Protocol):
    info: ModelInfo

    def probabilities(self, texts: Sequence[str], batch_size: int | None) -> Iterable[float]: ...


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
