"""The words that must stand beside an ambiguous term for it to count."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bipol_metric.text.arrays import Ints, Mask, ranges

Slots = tuple[frozenset[str], ...]  # tokens in a row, each one of a set
Context = frozenset[Slots]  # any one of them will do
ANYWHERE: Context = frozenset({()})


def context_keys(contexts: Iterable[Context]) -> set[str]:
    return set().union(*{slot for context in set(contexts) for slots in context for slot in slots})


def spelled(context: Context) -> list[list[list[str]]]:
    """In one fixed order, for a digest."""
    return sorted([sorted(slot) for slot in slots] for slots in context)


class Neighbours:
    """One context for each claim, to the left (`step` -1) or to the right (1) of its term."""

    def __init__(self, contexts: Sequence[Context], codes: Mapping[str, int], step: int) -> None:
        self._step = step
        rows: list[list[int]] = []
        slot_numbers: dict[frozenset[str], int] = {frozenset(): 0}  # 0 follows a row's last slot
        places = {ANYWHERE: (0, 0)}
        for context in set(contexts) - {ANYWHERE}:
            places[context] = len(rows), len(context)
            for slots in context:
                rows.append([slot_numbers.setdefault(s, len(slot_numbers)) for s in slots[::step]])
        self._rows_of_claim = np.array([places[context] for context in contexts]).T.copy()
        self._slots = np.zeros((max(map(len, rows), default=0) + 1, len(rows)), np.int64)
        for number, row in enumerate(rows):
            self._slots[: len(row), number] = row
        self._holds = np.zeros((len(slot_numbers), len(codes) + 1), bool)
        for slot, number in slot_numbers.items():
            self._holds[number, [codes[key] for key in slot]] = True

    def fit(self, claims: Ints, edges: Ints, codes: NDArray[Any]) -> Mask:
        """Whether each claim has its context beyond the token at `edges`."""
        firsts, counts = self._rows_of_claim.take(claims, axis=1)
        fits: Mask = counts == 0
        owners, rows = ranges(firsts, counts)
        for distance, slots_of_row in enumerate(self._slots, 1):
            if not len(rows):
                break
            slots = slots_of_row[rows]
            fits[owners[slots == 0]] = True
            # The stream ends in an END, which so also stands before the first text.
            neighbours = codes.take(edges[owners] + self._step * distance, mode="wrap")
            going_on = np.flatnonzero(self._holds[slots, neighbours])
            owners, rows = owners[going_on], rows[going_on]
        return fits
