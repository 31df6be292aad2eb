"""From what was found in each text of a batch to tallies, in arrays."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np

from bipol_metric.metric import equations
from bipol_metric.metric.tally import KEPT_HASHES, Tally
from bipol_metric.text.arrays import Ints

_LOW_BITS = 0xFFFFFFFF  # two numbers packed in one sort and compare as a pair


class Occurrences(NamedTuple):
    """Text `texts[i]` has `values[codes[i]]`. A text may have none or several."""

    texts: Ints
    codes: Ints
    values: Sequence[Any]

    @classmethod
    def of(cls, texts: Sequence[int] | Ints, values: Sequence[Any]) -> Self:
        numbers = {value: code for code, value in enumerate(dict.fromkeys(values))}
        codes = np.fromiter(map(numbers.__getitem__, values), np.int64, len(values))
        return cls(np.asarray(texts, np.int64), codes, list(numbers))

    def by_text(self, count: int) -> list[list[Any]]:
        lists: list[list[Any]] = [[] for _ in range(count)]
        for text, code in zip(self.texts.tolist(), self.codes.tolist(), strict=True):
            lists[text].append(self.values[code])
        return lists


class Skews(NamedTuple):
    by_axis: Occurrences  # (axis, skew)
    by_text: Occurrences  # of each flagged text that has one


def skews(
    mentions: Occurrences, axis_of_group: Ints, flagged: Ints, empty: equations.Empty
) -> Skews:
    """A mention is an (axis, type), and these are sorted by axis."""
    if not len(mentions.codes) and empty == "skip":
        return Skews(mentions._replace(values=()), mentions._replace(values=()))
    axes = list(dict.fromkeys(axis for axis, _ in mentions.values))
    texts, axis_codes, counts = _type_counts(mentions, axis_of_group)
    largest, second, total = counts.T
    _, examples, kinds = np.unique(
        (largest - second) << 32 | total, return_index=True, return_inverse=True
    )
    ratios = [_axis_skew(*example).as_integer_ratio() for example in counts[examples].tolist()]
    _, codes, distinct = Occurrences.of([], ratios)
    codes, fractions = codes[kinds], [Fraction(*ratio) for ratio in distinct]
    pairs, pair_codes = np.unique(axis_codes << 32 | codes, return_inverse=True)
    named = [(axes[pair >> 32], fractions[pair & _LOW_BITS]) for pair in pairs.tolist()]

    skewed = flagged if empty == "zero" else texts[np.diff(texts, prepend=-1) > 0]
    edges = [*np.searchsorted(texts, skewed).tolist(), len(texts)]
    in_order = tuple(codes[np.lexsort((codes, texts))].tolist())
    found = Occurrences.of(skewed, [in_order[start:end] for start, end in pairwise(edges)])
    patterns = (tuple(distinct[code] for code in pattern) for pattern in found.values)
    values = [_text_skew(pattern, len(axes), empty) for pattern in patterns]
    return Skews(Occurrences(texts, pair_codes, named), found._replace(values=values))


def _type_counts(mentions: Occurrences, axis_of_group: Ints) -> tuple[Ints, Ints, Ints]:
    """For each text's each axis, the hits of its first type, of its second, and of all."""
    pairs, hits = np.unique(mentions.texts << 32 | mentions.codes, return_counts=True)
    text_axes = pairs & ~_LOW_BITS | axis_of_group[pairs & _LOW_BITS]
    hits = np.append(hits[np.lexsort((-hits, text_axes))], 0)
    distinct, firsts, types = np.unique(text_axes, return_index=True, return_counts=True)
    counts = hits[firsts], np.where(types > 1, hits[firsts + 1], 0), np.add.reduceat(hits, firsts)
    return distinct >> 32, distinct & _LOW_BITS, np.column_stack(counts)


# Fractions are slow, and a few patterns of counts cover most texts.
_axis_skew = lru_cache(maxsize=4096)(equations.axis_skew)


@lru_cache(maxsize=4096)
def _text_skew(
    ratios: tuple[tuple[int, int], ...], axis_count: int, empty: equations.Empty
) -> Fraction | None:
    return equations.text_skew([Fraction(*ratio) for ratio in ratios], axis_count, empty)


class Findings(NamedTuple):
    """A batch's texts, by the names of a tally's fields."""

    amounts: Mapping[str, Any]  # one number a text, to be summed
    occurrences: Mapping[str, Occurrences]
    hashes: Ints  # of 32 bits

    def tally(self, groups: Sequence[str] | None) -> Tally:
        (total,) = self._tallies(np.zeros_like(self.hashes), 1)
        if groups is not None:
            _, codes, names = Occurrences.of([], groups)
            total.groups = dict(zip(names, self._tallies(codes, len(names)), strict=True))
        return total

    def _tallies(self, owners: Ints, count: int) -> list[Tally]:
        tallies = [Tally() for _ in range(count)]
        for name, amounts in self.amounts.items():
            sums = np.bincount(owners, amounts, count).astype(np.int64).tolist()
            for tally, amount in zip(tallies, sums, strict=True):
                setattr(tally, name, amount)
        for name, (texts, codes, values) in self.occurrences.items():
            if not len(codes):  # np.unique would be much of the time for one text
                continue
            counters = [getattr(tally, name) for tally in tallies]
            pairs, times = np.unique(owners[texts] << 32 | codes, return_counts=True)
            for pair, occurred in zip(pairs.tolist(), times.tolist(), strict=True):
                counter, value = counters[pair >> 32], values[pair & _LOW_BITS]
                counter[value] = counter.get(value, 0) + occurred
        ranked = np.unique(owners << 32 | self.hashes, return_counts=True)[0]
        edges = np.searchsorted(ranked >> 32, np.arange(count + 1)).tolist()
        ranked &= _LOW_BITS
        for tally, (start, end) in zip(tallies, pairwise(edges), strict=True):
            tally.lowest_hashes = ranked[start:end][:KEPT_HASHES].tolist()
        return tallies
