"""The paper's top-terms chart as data, for the report and for pictures."""

from itertools import islice
from typing import Any, NamedTuple

from bipol_metric.present.wording import ranked_types
from bipol_metric.text.printable import printable, shorten

# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7")
_TERMS, _LABEL_LENGTH = 5, 28


class Series(NamedTuple):
    type: str
    total: int
    colour: str
    terms: list[tuple[str, int]]


def top_terms(entry: dict[str, Any]) -> list[Series]:
    """An axis's leading types with their top five terms. Colours go by name, not by rank."""
    leading = ranked_types(entry)[: len(COLOURS)]
    every = list(entry["terms"])
    names = every if len(every) <= len(COLOURS) else sorted(name for name, _ in leading)
    return [
        Series(
            name,
            total,
            COLOURS[names.index(name)],
            list(islice(entry["terms"][name].items(), _TERMS)),
        )
        for name, total in leading
    ]


def label(text: str) -> str:
    return shorten(printable(text), _LABEL_LENGTH)
