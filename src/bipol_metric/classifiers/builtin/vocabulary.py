"""From words to a word table's rows."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bipol_metric.text.arrays import Ints
from bipol_metric.text.kernel.splitter import Parts, Splitter
from bipol_metric.text.packed import PackedTexts
from bipol_metric.text.words import QUOTE, split_words, word_rule

UNKNOWN = 0
_SHORTEST_PART, _LONGEST_PART = 4, 40  # bytes


class Vocabulary:
    """An unknown word stands in for the longest known word that it starts or ends with.

    That covers inflections and Swedish compounds. Of the two, the one with more `salience` wins.
    """

    def __init__(self, words: Sequence[bytes], salience: ArrayLike) -> None:
        self._words, self._salience = words, np.asarray(salience, np.float32)
        parts = Parts(self._salience, _SHORTEST_PART, _LONGEST_PART)
        self._splitter = Splitter(words, word_rule, trimmed=QUOTE, parts=parts)

    def __len__(self) -> int:
        return len(self._words)

    def __getitem__(self, word: bytes) -> int:
        known = self._known
        if word in known:
            return known[word]
        lengths = range(min(len(word) - 1, _LONGEST_PART), _SHORTEST_PART - 1, -1)
        start = next((known[word[:n]] for n in lengths if word[:n] in known), UNKNOWN)
        end = next((known[word[-n:]] for n in lengths if word[-n:] in known), UNKNOWN)
        return max(start, end, key=self._salience.item) if start and end else start or end

    def rows(self, texts: PackedTexts) -> tuple[NDArray[np.uint32], Ints, Ints]:
        """The rows of all texts' words, and each text's start and count. `UNKNOWN` follows each."""
        split = self._splitter.split(texts)
        starts, counts, more = split.firsts[:-1], np.diff(split.firsts) - 1, list[int]()
        for index in split.hard.tolist():
            rows = [self[word] for word in split_words(texts[index])]
            starts[index], counts[index] = len(split.places) + len(more), len(rows)
            more += *rows, UNKNOWN
        return np.append(split.places, np.array(more, np.uint32)), starts, counts

    @cached_property
    def _known(self) -> dict[bytes, int]:
        return {word: row for row, word in enumerate(self._words)}
