"""Array types, and the helpers that several layers need."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Keys = NDArray[np.uint64]
Mask = NDArray[np.bool_]


def ranges(starts: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """The numbers of several ranges in a row, after the index of the range that each is from.

    >>> [part.tolist() for part in ranges(np.array([5, 0, 2]), np.array([2, 0, 1]))]
    [[0, 0, 2], [5, 6, 2]]
    """
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) + (starts + counts - np.cumsum(counts))[owners]


def lengths_of(items: Any) -> Ints:
    return np.fromiter(map(len, items), np.int64, len(items))
