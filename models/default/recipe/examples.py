"""One training example, and one pass over many."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Example:
    """A text with a target for each head; None where its source does not tell."""

    text: str
    lang: str = "en"
    prompt: str = ""
    prejudice: float | None = None
    attacked: tuple[int, ...] = ()  # the target is among these groups
    weight: float = 1.0  # of prejudice
    biased: float | None = None  # MAB's rule: at least a tenth of the raters objected
    severity: float | None = None  # the share of raters who did
    mab_weight: float = 1.0
    twin: "Example | None" = None  # should score alike: another language, group or spelling


@dataclass(frozen=True)
class Stage:
    examples: list[Example]
    rates: tuple[float, float]  # shares of the learning rate, at the start and at the end
    swap_weight: float = 1.0  # of a gap between a row and its twin with another group
