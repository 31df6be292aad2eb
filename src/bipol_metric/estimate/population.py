"""The scored texts that a sheet is drawn from, kept as a few numbers each."""

import io
import pickle
import tempfile
import weakref
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from typing import IO, Any, Self
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from bipol_metric.text.arrays import Floats, Ints, Mask
from bipol_metric.text.batch import Row, RowColumns
from bipol_metric.text.packed import encode

PART_BITS = 24
_IN_MEMORY = 32_000_000  # bytes of text


def sample_id(row: Any, part: Any) -> Any:
    """One number for a row, or for one of its sentences or paragraphs."""
    return row << PART_BITS | part


class Collector:
    """A rows sink. It keeps the texts of the `wanted` rows; by default all, in a nameless file."""

    def __init__(self, wanted: Iterable[int] | None = None) -> None:
        self._wanted = None if wanted is None else np.fromiter(wanted, np.int64)
        self._file: IO[bytes] = io.BytesIO()
        if wanted is None:
            self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
            weakref.finalize(self, self._file.close)
        self._batches: list[tuple[NDArray[Any], ...]] = []
        self._group_codes: dict[str, int] = {}
        self._count = self._checksum = 0

    def copy(self) -> Self:
        """Of one with `wanted` rows. What is added to it does not reach this one."""
        twin = copy(self)
        twin._file, twin._batches, twin._group_codes = (
            copy(self._file),
            list(self._batches),
            dict(self._group_codes),
        )
        return twin

    def add(self, scored: RowColumns) -> None:
        rows, texts = np.array(scored["row"], np.int64), scored["text"]
        codes = self._group_codes
        groups = [codes.setdefault(name or "", len(codes)) for name in scored.get("group", ())]
        self._batches.append(
            (
                rows,
                np.array(scored["probability"], np.float64),
                np.array(scored["flagged"], bool),
                np.array(groups, np.int32),
            )
        )
        # Without white space, which differs between two exports of one corpus.
        self._checksum = crc32(encode("".join(texts)).translate(None, b" \t\r\n"), self._checksum)
        is_kept = np.ones_like(rows) if self._wanted is None else np.isin(rows, self._wanted)
        shown = {name: scored[name] for name in ("prompt", "text") if name in scored}
        kept = {
            self._count + at: {name: cells[at] for name, cells in shown.items()}
            for at in np.flatnonzero(is_kept).tolist()
        }
        pickle.dump(kept, self._file)
        self._count += len(rows)

    def population(self) -> "Population":
        rows, probability, flagged, groups = map(np.concatenate, zip(*self._batches, strict=True))
        return Population(
            sample_id(rows, occurrence_numbers(rows)),
            probability,
            flagged,
            groups,
            list(self._group_codes),
            self._checksum,
            self,
        )

    def texts(self, positions: Sequence[int]) -> list[str]:
        return [row["text"] for row in self.shown(positions)]

    def shown(self, positions: Sequence[int]) -> list[Row]:
        """What a rater needs: `text` and, if the texts have one, `prompt`."""
        wanted, found = set(positions), dict[int, Row]()
        self._file.seek(0)
        for _ in self._batches:
            kept: Mapping[int, Row] = pickle.load(self._file)
            found |= {at: kept[at] for at in wanted.intersection(kept)}
        return [found[at] for at in positions]


@dataclass(frozen=True)
class Population:
    ids: Ints
    probability: Floats
    flagged: Mask
    groups: Ints  # into `group_names`; empty without groups
    group_names: list[str]
    checksum: int  # of the texts, in order
    store: Collector


def occurrence_numbers(values: Ints) -> Ints:
    """How many equal values come before each.

    >>> occurrence_numbers(np.array([7, 3, 7, 7])).tolist()
    [0, 0, 1, 2]
    """
    order = np.argsort(values, kind="stable")
    numbers = np.empty(len(values), np.int64)
    numbers[order] = np.arange(len(values)) - np.searchsorted(values[order], values[order])
    return numbers
