"""Find the words in an array of bytes and look them up, with no Python object for any of them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bipol_metric.text.packed import Bytes, Ints, join

Keys = NDArray[np.uint64]
Mask = NDArray[np.bool_]

_FIRST_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)
_ODD_MIXER = np.uint64(0x9E3779B97F4A7C15)
_SLOTS_PER_KEY, _FEWEST_SLOTS = 4, 8000


class Spans(NamedTuple):
    starts: Ints
    lengths: Ints


def runs(inside: Mask, alone: Mask | None = None) -> Spans:
    """Each run of bytes that are `inside` a word, and each byte that is a word `alone`.

    >>> data = np.frombuffer(b" no, you ", np.uint8)
    >>> [part.tolist() for part in runs(data > 64, data == ord(","))]
    [[1, 3, 5], [2, 1, 3]]
    """
    opens, closes = inside[1:] > inside[:-1], inside[:-1] > inside[1:]
    if alone is not None:
        opens |= alone[1:]
        closes |= alone[:-1]
    starts, lengths = np.flatnonzero(opens), np.flatnonzero(closes)
    lengths -= starts
    starts += 1
    return Spans(starts, lengths)


def first_bytes(data: Bytes, spans: Spans) -> Keys:
    """Up to eight bytes of each word, as one number."""
    keys: Keys = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))[spans.starts]
    keys &= _FIRST_BYTES.take(spans.lengths, mode="clip")
    return keys


def hashed(keys: Keys, bits: int) -> Ints:
    mixed = keys * _ODD_MIXER
    mixed >>= np.uint64(64 - bits)
    return mixed.view(np.int64)


def ranges(starts: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """The numbers of several ranges in a row, after the index of the range that each is from.

    >>> [part.tolist() for part in ranges(np.array([5, 0, 2]), np.array([2, 0, 1]))]
    [[0, 0, 2], [5, 6, 2]]
    """
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) + (starts + counts - np.cumsum(counts))[owners]


class KeyIndex:
    """A hash table from numbers to their places. Place 0 is reserved, and means "absent"."""

    def __init__(self, keys: Keys) -> None:
        self._keys = keys
        self._bits = max(_SLOTS_PER_KEY * len(keys), _FEWEST_SLOTS).bit_length()
        self._places = np.zeros(1 << self._bits, np.int32)
        waiting = np.arange(1, len(keys))
        slots = hashed(keys[waiting], self._bits)
        while len(waiting):
            # The earliest key gets a contested slot, since word lists put frequent words first.
            free = np.flatnonzero(self._places[slots] == 0)[::-1]
            self._places[slots[free]] = waiting[free]
            lost = self._places[slots] != waiting
            waiting, slots = waiting[lost], (slots[lost] + 1) % len(self._places)

    def find(self, keys: Keys) -> Ints:
        slots = hashed(keys, self._bits)
        places = self._places.take(slots).astype(np.int64)
        wrong = np.flatnonzero((self._keys.take(places) != keys) & (places != 0))
        step = 0
        while len(wrong):
            step += 1
            places[wrong] = found = self._places.take(slots[wrong] + step, mode="wrap")
            wrong = wrong[(self._keys.take(found) != keys[wrong]) & (found != 0)]
        return places


class WordIndex:
    """From words to their places in a list, whose first entry stands for every other word.

    Words of over eight bytes are told apart by a 64-bit hash.
    """

    def __init__(self, words: Sequence[bytes]) -> None:
        data, starts = join(words)
        spans = Spans(starts[:-1], np.diff(starts) - 1)
        self._longest = int(spans.lengths.max())
        self._index = KeyIndex(self._keys(np.frombuffer(data, np.uint8), spans))

    def find(self, data: Bytes, spans: Spans) -> Ints:
        return self._index.find(self._keys(data, spans))

    def _keys(self, data: Bytes, spans: Spans) -> Keys:
        keys = first_bytes(data, spans)
        longer = np.flatnonzero(spans.lengths > 8)
        for read in range(8, self._longest + 1, 8):
            if not len(longer):
                break
            rest = Spans(spans.starts[longer] + read, spans.lengths[longer] - read)
            mixed = keys[longer] * _ODD_MIXER
            mixed ^= mixed >> np.uint64(29)
            keys[longer] = (mixed * _ODD_MIXER) ^ first_bytes(data, rest)
            longer = longer[rest.lengths > 8]
        return keys
