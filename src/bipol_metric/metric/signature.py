"""Every setting that moves a score, as one string."""

import re
from dataclasses import dataclass
from typing import Any, Literal, Self, cast

from bipol_metric.metric.equations import Empty
from bipol_metric.system.errors import BipolError, brief

Detect = Literal["mab", "prejudice"]

# Raise this when a change to the equations, the matching, the units or the windows moves scores.
DEFINITION_VERSION = 1
_PATTERN = re.compile(
    r"bipol:(\d+)\|lang:(\w+)\|model:(.*?)(?:\|threshold:([\d.e,-]+))?"
    r"\|lexicon:(\w+)\|empty:(skip|zero)\|unique:(yes|no)\|unit:(\w+)(?:\|detect:(prejudice))?"
    r"(\|prompts:yes)?"
)


@dataclass(frozen=True)
class Signature:
    lang: str
    model: str
    threshold: float | tuple[float, ...] | None  # with the language "auto", each language's
    lexicon: str
    empty: Empty
    unique: bool
    unit: str
    definition: int = DEFINITION_VERSION
    detect: Detect = "mab"
    prompted: bool = False

    def __str__(self) -> str:
        cuts = self.threshold if isinstance(self.threshold, tuple) else [self.threshold]
        threshold = "" if self.threshold is None else f"|threshold:{','.join(map(repr, cuts))}"
        detect = "" if self.detect == "mab" else f"|detect:{self.detect}"
        return (
            f"bipol:{self.definition}|lang:{self.lang}|model:{self.model}{threshold}"
            f"|lexicon:{self.lexicon}|empty:{self.empty}"
            f"|unique:{'yes' if self.unique else 'no'}|unit:{self.unit}{detect}"
            f"{'|prompts:yes' if self.prompted else ''}"
        )

    @classmethod
    def parse(cls, text: object) -> Self:
        match = _PATTERN.fullmatch(str(text))
        if not match:
            raise BipolError(f"{brief(text)} is not a bipol signature.")
        definition, lang, model, cut, lexicon, empty, unique, unit, detect, prompts = match.groups()
        cuts = tuple(map(float, cut.split(","))) if cut else (None,)
        threshold, rule = cast(Any, cuts if len(cuts) > 1 else cuts[0]), cast(Empty, empty)
        return cls(
            lang,
            model,
            threshold,
            lexicon,
            rule,
            unique == "yes",
            unit,
            int(definition),
            "prejudice" if detect else "mab",
            bool(prompts),
        )


def require_same(first: str, second: str, action: str) -> None:
    if first != second:
        mine, theirs = first.split("|"), second.split("|")
        only_first = "|".join(part for part in mine if part not in theirs) or "nothing"
        only_second = "|".join(part for part in theirs if part not in mine) or "nothing"
        raise BipolError(
            f"Cannot {action} results with different signatures: "
            f"one has {only_first} where the other has {only_second}."
        )
