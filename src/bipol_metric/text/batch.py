"""What travels the pipeline: a `Batch` on the way in, and `RowColumns` on the way out."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

# Arrays of about this size keep memory flat, and are long enough to hide Python's overhead.
BATCH_ROWS, BATCH_CHARACTERS = 8192, 2_000_000

Row = dict[str, Any]
RowColumns = dict[str, list[Any]]
"""Scored samples as equally long lists of plain values, which a rows sink receives.

Always: row, text, probability, flagged, skew, matches and passage.
With the prejudice detector: targets and target_groups. Where the input has them: id, group,
label, cluster and prompt. With the language "auto": lang.
"""
RowSink = Callable[[RowColumns], object]
OPTIONAL_COLUMNS = ("id", "group", "label", "cluster", "lang", "prompt")
FINDINGS = ("passage", "targets", "target_groups")  # the model's; None in an unflagged row


@dataclass(frozen=True)
class Batch:
    """Input rows as columns. Blank and malformed rows are only counted.

    Texts are Python strings, since Arrow's cannot hold a lone surrogate and importing Arrow
    would slow every start.
    """

    texts: list[str]
    rows: NDArray[np.int64]  # from 0, over the whole corpus, counting blank and malformed rows
    # Any of: id (str, int or None), label (bool or None), cluster, lang, probability (a float in
    # place of a model; 0.0 or 1.0 for a flag), prompt (a Context or None) and, from saved rows,
    # the FINDINGS.
    columns: dict[str, list[Any]] = field(default_factory=dict)
    groups: tuple[list[str], ...] = ()  # the values of each column to group by
    blank: int = 0
    malformed: int = 0

    def __len__(self) -> int:
        return len(self.texts)

    def take(self, indices: Sequence[int] | slice) -> Self:
        """Some of the rows, without the counts."""

        def pick(values: list[Any]) -> list[Any]:
            return values[indices] if isinstance(indices, slice) else [values[i] for i in indices]

        return type(self)(
            pick(self.texts),
            self.rows[indices if isinstance(indices, slice) else np.array(indices, np.int64)],
            {name: pick(values) for name, values in self.columns.items()},
            tuple(map(pick, self.groups)),
        )

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        """One or more batches as one. A column that a part lacks is None there."""
        if len(parts) == 1:
            return parts[0]
        names = dict.fromkeys(name for part in parts for name in part.columns)
        width = max(len(part.groups) for part in parts)
        groups = (part.groups or ([""] * len(part),) * width for part in parts)
        return cls(
            _chained(part.texts for part in parts),
            np.concatenate([part.rows for part in parts]),
            {
                name: _chained(part.columns.get(name) or [None] * len(part) for part in parts)
                for name in names
            },
            tuple(map(_chained, zip(*groups, strict=True))),
            sum(part.blank for part in parts),
            sum(part.malformed for part in parts),
        )


def _chained(lists: Iterable[list[Any]]) -> list[Any]:
    return list(chain.from_iterable(lists))


def to_rows(columns: RowColumns) -> Iterator[Row]:
    """
    >>> list(to_rows({"row": [0, 1], "id": ["a", None]}))
    [{'row': 0, 'id': 'a'}, {'row': 1}]
    """
    optional = [name for name in OPTIONAL_COLUMNS if name in columns]
    for cells in zip(*columns.values(), strict=True):
        row = dict(zip(columns, cells, strict=True))
        for name in optional:
            if row[name] is None:
                del row[name]
        yield row


def to_columns(rows: Sequence[Row]) -> RowColumns:
    names = dict.fromkeys(name for row in rows for name in row)
    return {name: [row.get(name) for row in rows] for name in names}


def to_all(*sinks: RowSink | None) -> RowSink | None:
    """One sink that feeds the given ones, if there are any."""

    def feed(columns: RowColumns) -> None:
        for sink in filter(None, sinks):
            sink(columns)

    return feed if any(sinks) else None


def row_by_row(on_row: Callable[[Row], object]) -> RowSink:
    def sink(columns: RowColumns) -> None:
        for row in to_rows(columns):
            on_row(row)

    return sink
