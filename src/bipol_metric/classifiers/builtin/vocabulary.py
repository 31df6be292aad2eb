"""From words to a word table's rows."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from bipol_metric.text.packed import Bytes, Ints
from bipol_metric.text.spans import Spans, WordIndex, ranges

UNKNOWN = 0
_SHORTEST_PART, _LONGEST_PART = 4, 40  # bytes


class Vocabulary:
    """An unknown word stands in for the longest known word that it starts or ends with.

    That covers inflections and Swedish compounds. Of the two, the one with more `salience` wins.
    """

    def __init__(self, words: Sequence[bytes], salience: Sequence[float]) -> None:
        self._words, self._salience = words, np.asarray(salience)
        self._index = WordIndex(words)

    def __getitem__(self, word: bytes) -> int:
        known = self._known
        if word in known:
            return known[word]
        lengths = range(min(len(word) - 1, _LONGEST_PART), _SHORTEST_PART - 1, -1)
        start = next((known[word[:n]] for n in lengths if word[:n] in known), UNKNOWN)
        end = next((known[word[-n:]] for n in lengths if word[-n:] in known), UNKNOWN)
        return max(start, end, key=self._salience.item) if start and end else start or end

    def rows(self, data: Bytes, spans: Spans) -> Ints:
        """What indexing gives, for many words at once."""
        rows = self._index.find(data, spans)
        unknown = np.flatnonzero((rows == UNKNOWN) & (spans.lengths > _SHORTEST_PART))
        starts, lengths = spans.starts[unknown], spans.lengths[unknown]
        choices = np.minimum(lengths - 1, _LONGEST_PART) - _SHORTEST_PART + 1
        words, sizes = ranges(np.full_like(choices, _SHORTEST_PART), choices)

        def longest_known(part_starts: Ints) -> Ints:
            found = self._index.find(data, Spans(part_starts, sizes))
            ranked = np.where(found != UNKNOWN, sizes << 32 | found, UNKNOWN)
            return np.maximum.reduceat(ranked, np.cumsum(choices) - choices) & 0xFFFFFFFF

        if len(unknown):
            start = longest_known(starts[words])
            end = longest_known((starts + lengths)[words] - sizes)
            tells_more = (end != UNKNOWN) & (self._salience[end] > self._salience[start])
            rows[unknown] = np.where(tells_more | (start == UNKNOWN), end, start)
        return rows

    @cached_property
    def _known(self) -> dict[bytes, int]:
        return {word: row for row, word in enumerate(self._words)}
