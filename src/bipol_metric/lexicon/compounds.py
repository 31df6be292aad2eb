"""Terms that count as the first or last part of a longer word, as Swedish needs."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bipol_metric.text.arrays import Ints, Mask, lengths_of
from bipol_metric.text.tokens import fold

WILDCARD = "*"
_SHORTEST_PART = _SHORTEST_REST = 3  # letters, so that an ending makes no compound
SHORTEST_COMPOUND = _SHORTEST_PART + _SHORTEST_REST
_SLOTS = 1 << 18
_GOES_ON, _IS_WHOLE = 1, 2


class Compounds:
    """A hash of a word's first and last letters picks the few words that need a closer look."""

    def __init__(self, codes: Mapping[str, int]) -> None:
        self._codes = {key: code for key, code in codes.items() if WILDCARD in key and key[1:]}
        self._lengths = sorted({len(key) - 1 for key in self._codes})
        self._slots = {step: np.zeros(_SLOTS, np.uint8) for step in (1, -1)}
        for key in self._codes:
            step, part = -1 if key.startswith(WILDCARD) else 1, key.strip(WILDCARD)
            slot = 0
            for letter in _bytes(part)[::step].tolist():
                slot = _next_slot(slot, letter)
                self._slots[step][slot] |= _GOES_ON
            self._slots[step][slot] |= _IS_WHOLE
        self._parts_of = lru_cache(maxsize=1 << 14)(self._parts)

    def __len__(self) -> int:
        return len(self._codes)

    def find(self, text: str, starts: Ints, ends: Ints, is_odd: Mask) -> tuple[Ints, Ints]:
        """Each word that has a part, with that part's code. An odd word may be spelt anyhow."""
        letters, likely = _bytes(text), is_odd.copy()
        for step, at in ((1, starts), (-1, ends - 1)):
            words, slots = np.arange(len(at)), np.zeros_like(at)
            for read in range(self._lengths[-1]):
                slots = _next_slot(slots, letters.take(at + step * read, mode="clip"))
                if read + 1 < _SHORTEST_PART:
                    continue
                states = self._slots[step].take(slots)
                going_on = np.flatnonzero(states != 0)
                words, slots, at = words[going_on], slots[going_on], at[going_on]
                likely[words[states[going_on] >= _IS_WHOLE]] = True
        words = np.flatnonzero(likely)
        spans = map(slice, starts[words].tolist(), ends[words].tolist())
        parts = list(map(self._parts_of, map(text.__getitem__, spans)))
        codes = np.array([code for own in parts for code in own], np.int64)
        return np.repeat(words, lengths_of(parts)), codes

    def _parts(self, word: str) -> tuple[int, ...]:
        key = fold(word)
        sizes = [size for size in self._lengths if size <= len(key) - _SHORTEST_REST]
        parts = [*(key[:n] + WILDCARD for n in sizes), *(WILDCARD + key[-n:] for n in sizes)]
        return tuple(filter(None, map(self._codes.get, parts)))


def _bytes(text: str) -> NDArray[np.uint8]:
    """One for each letter. Those beyond Latin-1 all look alike."""
    return np.frombuffer(text.encode("latin-1", "replace"), np.uint8)


def _next_slot(slot: Any, letter: Any) -> Any:
    return (slot * 1021 + (letter | 32)) & _SLOTS - 1  # that bit tells a letter's case
