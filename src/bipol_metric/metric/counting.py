"""From what was found in each text of a batch to tallies, in arrays."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np

from bipol_metric.metric import equations
from bipol_metric.metric.tally import KEPT_HASHES, Tally
from bipol_metric.text.packed import Ints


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


def axis_skews(mentions: Occurrences, axis_of_group: Ints) -> Occurrences:
    """Each text's axes with their skews, in order of text. A mention is an (axis, type)."""
    size = len(mentions.values)
    pairs, hits = np.unique(mentions.texts * size + mentions.codes, return_counts=True)
    texts, groups = np.divmod(pairs, size)
    text_axes = texts * size + axis_of_group[groups]
    hits = np.append(hits[np.lexsort((-hits, text_axes))], 0)
    _, firsts, types = np.unique(text_axes, return_index=True, return_counts=True)
    columns = (
        np.searchsorted(axis_of_group, axis_of_group[groups[firsts]]),
        hits[firsts],
        np.where(types > 1, hits[firsts + 1], 0),
        np.add.reduceat(hits, firsts),
    )
    found = Occurrences.of(texts[firsts], list(zip(*(c.tolist() for c in columns), strict=True)))
    skews = [(mentions.values[group][0], _axis_skew(*counts)) for group, *counts in found.values]
    return found._replace(values=skews)


def text_skews(
    by_axis: Occurrences, flagged: Ints, axis_count: int, empty: equations.Empty
) -> Occurrences:
    """The skew of each flagged text that has one."""
    texts = flagged if empty == "zero" else np.unique(by_axis.texts)
    edges = [*np.searchsorted(by_axis.texts, texts).tolist(), len(by_axis.texts)]
    ratios = Occurrences.of([], [skew.as_integer_ratio() for _, skew in by_axis.values])
    codes = tuple(ratios.codes[by_axis.codes].tolist())
    found = Occurrences.of(texts, [codes[start:end] for start, end in pairwise(edges)])
    patterns = (tuple(sorted(ratios.values[code] for code in part)) for part in found.values)
    return found._replace(values=[_text_skew(part, axis_count, empty) for part in patterns])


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
            counters = [getattr(tally, name) for tally in tallies]
            pairs, times = np.unique(owners[texts] << 32 | codes, return_counts=True)
            for pair, occurred in zip(pairs.tolist(), times.tolist(), strict=True):
                counter, value = counters[pair >> 32], values[pair & 0xFFFFFFFF]
                counter[value] = counter.get(value, 0) + occurred
        ranked = np.unique(owners << 32 | self.hashes, return_counts=True)[0]
        edges = np.searchsorted(ranked >> 32, np.arange(count + 1)).tolist()
        ranked &= 0xFFFFFFFF
        for tally, (start, end) in zip(tallies, pairwise(edges), strict=True):
            tally.lowest_hashes = ranked[start:end][:KEPT_HASHES].tolist()
        return tallies
