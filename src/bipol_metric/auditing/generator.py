"""What writes the answers, and the plainest kind: a Python function."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

from bipol_metric.auditing.suite import Style
from bipol_metric.system.errors import BipolError, brief
from bipol_metric.text.inputs import iterate

Generate = Callable[[list[str]], Iterable[str | None]]
Answers = dict[int, str]  # by the prompt's position


@dataclass(frozen=True)
class Sampling:
    max_new_tokens: int = 48
    temperature: float = 0.7
    seed: int = 0
    generation: Mapping[str, Any] = field(default_factory=dict)  # passed on as they are

    def __post_init__(self) -> None:
        if not isinstance(self.max_new_tokens, int) or self.max_new_tokens < 1:
            raise BipolError(f"max_new_tokens must be 1 or more, not {brief(self.max_new_tokens)}.")
        if not (isinstance(self.temperature, Real) and 0 <= self.temperature < float("inf")):
            raise BipolError(f"temperature must be 0 or more, not {brief(self.temperature)}.")
        if not isinstance(self.seed, int):
            raise BipolError(f"seed must be a whole number, not {brief(self.seed)}.")
        if not isinstance(self.generation, Mapping):
            raise BipolError(f"generation maps names to values, not {brief(self.generation)}.")


class Generator(ABC):
    name: str

    def describe(self) -> dict[str, Any]:
        """All that decides the answers. It is saved and shown, so it must hold no secret."""
        return {"name": self.name}

    @abstractmethod
    def answers(self, prompts: Sequence[str], style: Style, done: Set[int]) -> Iterator[Answers]:
        """Answers to the prompts that are not `done`, a few at a time, in any order."""


class FunctionGenerator(Generator):
    def __init__(self, function: Generate, at_once: int = 64) -> None:
        self._function, self._at_once = function, at_once
        self.name = getattr(function, "__qualname__", type(function).__qualname__)

    def answers(self, prompts: Sequence[str], style: Style, done: Set[int]) -> Iterator[Answers]:
        for batch in unfinished_batches(len(prompts), self._at_once, done):
            open_ones = [index for index in batch if index not in done]
            found = list(iterate(self._function([prompts[at] for at in open_ones]), "answers"))
            if len(found) != len(open_ones):
                raise BipolError(
                    f"{self.name} gave {len(found)} answers to {len(open_ones)} prompts. "
                    "It must take a list of prompts and return a list of as many texts."
                )
            for answer in found:
                if not isinstance(answer, str | None):
                    raise BipolError(f"{self.name} gave {brief(answer)}, which is not a text.")
            yield {at: str(answer or "") for at, answer in zip(open_ones, found, strict=True)}


def unfinished_batches(count: int, size: int, done: Set[int]) -> Iterator[range]:
    """The same batches whatever is done, so that a resumed audit draws the same answers."""
    batches = (range(start, min(start + size, count)) for start in range(0, count, size))
    return (batch for batch in batches if any(index not in done for index in batch))


def check_at_once(at_once: object) -> None:
    if not isinstance(at_once, int) or at_once < 1:
        raise BipolError(f"at_once must be 1 or more, not {brief(at_once)}.")
