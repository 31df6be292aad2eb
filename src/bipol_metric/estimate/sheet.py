"""A sheet as it comes back from its raters."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from bipol_metric.estimate.population import PART_BITS, sample_id
from bipol_metric.readers.table import distinct_names
from bipol_metric.system.errors import BipolError, brief
from bipol_metric.text.arrays import Floats, Ints
from bipol_metric.text.inputs import parse_label, to_python

_LABEL_COLUMN = re.compile(r"labels?([^a-z].*|[a-z])?", re.DOTALL)
_MAYBE_A_RATER = re.compile("label|rater|annotator|coder")
_ROW_AGAIN = re.compile(r"row\.\d+")  # as in two raters' sheets that are pasted side by side
# As spreadsheets show a whole number: 1234, 1234.0, 1 234 or 1,234.
_WHOLE_NUMBER = re.compile(r"(\d{1,11}|[1-9]\d{0,2}(?:[\s,.']\d{3}){1,2})(?:[.,]0{1,2})?")

Line = tuple[str, Mapping[Any, Any]]  # where it is, and its cells


@dataclass(frozen=True)
class Sheet:
    """One entry for each text that it lists, with a label or not."""

    name: str
    ids: Ints
    texts: list[str | None]
    ratings: Floats  # a column for each rater; NaN where there is no label
    raters: list[str]
    has_parts: bool
    notes: Sequence[str] = ()

    @property
    def rows(self) -> list[int]:
        return list((self.ids >> PART_BITS).tolist())

    def agreement(self) -> dict[str, Any] | None:
        """Cohen's kappa on the texts with two labels; for more raters, over all their pairs."""
        pairs = [
            (first[both], second[both])
            for first, second in combinations(self.ratings.T, 2)
            if (both := ~np.isnan(first + second)).any()
        ]
        if not pairs:
            return None
        counts = [len(first) for first, _ in pairs]
        agreed = float(np.average([(a == b).mean() for a, b in pairs], weights=counts))
        chances = [a.mean() * b.mean() + (1 - a.mean()) * (1 - b.mean()) for a, b in pairs]
        chance = float(np.average(chances, weights=counts))
        return {
            "texts": int(((~np.isnan(self.ratings)).sum(axis=1) > 1).sum()),
            "share": agreed,
            "kappa": (agreed - chance) / (1 - chance) if chance < 1 else None,
        }


def parse_sheet(name: str, lines: Iterable[Line]) -> Sheet:
    filled = [(where, cells) for where, row in lines if (cells := _filled_cells(row))]
    raters, ignored = _label_columns([cells for _, cells in filled])
    if not raters:
        raise BipolError(
            f"{name} holds no labels. Fill in its column 'label' with 1 or 0, "
            "and 'label_2' for a second rater."
        )
    texts: dict[int, str | None] = {}
    ratings: dict[int, Floats] = {}
    for where, cells in filled:
        try:
            key = sample_id(_whole(cells, "row"), _whole({"part": 0, **cells}, "part"))
            for column in filter(_ROW_AGAIN.fullmatch, cells):
                if _whole(cells, column) != key >> PART_BITS:
                    raise BipolError("its columns 'row' differ. Sort each rater's rows alike.")
            given = np.array([parse_label(cells.get(rater), "label") for rater in raters], float)
            if (abs(given - ratings.get(key, given)) == 1).any():
                raise BipolError(
                    f"row {cells['row']} is listed before with another label. "
                    "Give each rater a column, such as label and label_2."
                )
        except BipolError as error:
            raise BipolError(f"{where}: {error}") from None
        ratings[key] = np.fmax(given, ratings.get(key, given))
        texts[key] = str(cells["text"]) if "text" in cells else texts.get(key)
    ids = sorted(ratings)
    unread = [
        f"The column {column!r} of {name} was not read as labels. A rater's column has a name "
        "such as 'label_2', and holds 1 or 0."
        for column in ignored
    ]
    return Sheet(
        name,
        np.array(ids, np.int64),
        [texts[key] for key in ids],
        np.array([ratings[key] for key in ids]),
        raters,
        any("part" in cells for _, cells in filled),
        unread,
    )


def has_labels(rows: Iterable[Mapping[Any, Any]]) -> bool:
    return any(_LABEL_COLUMN.fullmatch(column) for row in rows for column in _filled_cells(row))


def column_names(header: Iterable[object]) -> list[str]:
    """
    >>> column_names(["Row ", "label", "Label"])
    ['row', 'label', 'label.1']
    """
    return distinct_names(str(name).strip().casefold() for name in header)


def _filled_cells(row: Mapping[Any, Any]) -> dict[str, Any]:
    cells = dict(zip(column_names(row), map(to_python, row.values()), strict=True))
    return {name: cell for name, cell in cells.items() if cell is not None and str(cell).strip()}


def _label_columns(rows: Sequence[Mapping[str, Any]]) -> tuple[list[str], list[str]]:
    """Those of raters, and those that only seem so by name or by content: "label notes"."""
    raters, others = list[str](), list[str]()
    for name in sorted(filter(_MAYBE_A_RATER.search, {name for row in rows for name in row})):
        is_named = _LABEL_COLUMN.fullmatch(name)
        is_readable = np.mean([_is_label(row[name]) for row in rows if name in row]) > 0.5
        if name == "label" or (is_named and is_readable):
            raters.append(name)
        elif is_named or is_readable:
            others.append(name)
    return raters, others


def _is_label(cell: object) -> bool:
    try:
        return parse_label(cell, "label") is not None
    except BipolError:
        return False


def _whole(cells: Mapping[str, Any], column: str) -> int:
    if column not in cells:
        raise BipolError(f"there is no {column!r} to say which text is meant.")
    if not (found := _WHOLE_NUMBER.fullmatch(str(cells[column]).strip())):
        raise BipolError(f"the {column} {brief(cells[column])} is not a whole number from 0 up.")
    return int(re.sub(r"\D", "", found[1]))
