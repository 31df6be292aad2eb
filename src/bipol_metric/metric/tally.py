"""Counts that add, so that batches and processes give the same result as one pass."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from typing import Any, Self
from zlib import crc32

from bipol_metric.metric import equations

Hit = tuple[str, str, str]  # axis, type, term

_COUNTS = ("samples", "flagged", "skipped", "duplicates", "malformed", "covered", "characters")
_COUNTERS = ("skews", "axis_skews", "terms", "confusion", "traits")
_KEPT_HASHES = 16


@dataclass
class Tally:
    samples: int = 0
    flagged: int = 0
    skipped: int = 0
    duplicates: int = 0
    malformed: int = 0
    covered: int = 0  # flagged texts with a lexicon hit
    characters: int = 0
    skews: Counter[Fraction] = field(default_factory=Counter)
    axis_skews: Counter[tuple[str, Fraction]] = field(default_factory=Counter)
    terms: Counter[Hit] = field(default_factory=Counter)
    confusion: Counter[str] = field(default_factory=Counter)
    traits: Counter[str] = field(default_factory=Counter)  # what the warnings are drawn from
    lowest_hashes: list[int] = field(default_factory=list)  # they tell how many texts are distinct
    groups: dict[str, "Tally"] = field(default_factory=dict)

    def add_texts(self, texts: list[str]) -> None:
        self.samples += len(texts)
        self.characters += sum(map(len, texts))
        self._keep_lowest(crc32(text.encode(errors="surrogatepass")) for text in texts)

    def add_flagged(
        self, hits: list[Hit], axis_count: int, empty: equations.Empty
    ) -> Fraction | None:
        """Count one flagged text's terms, and return its skew."""
        by_axis, skew = skews_of(hits, axis_count, empty)
        self.flagged += 1
        if hits:
            self.covered += 1
            self.terms.update(hits)
            self.axis_skews.update(by_axis)
        if skew is not None:
            self.skews[skew] += 1
        return skew

    def add_label(self, label: bool, flagged: bool) -> None:
        self.confusion[("t" if label == flagged else "f") + ("p" if flagged else "n")] += 1

    def distinct_texts(self) -> float:
        """Exact for a few; otherwise an estimate that is good to a quarter or so."""
        if len(self.lowest_hashes) < _KEPT_HASHES:
            return len(self.lowest_hashes)
        return (_KEPT_HASHES - 1) * 2**32 / self.lowest_hashes[-1]

    def __iadd__(self, other: "Tally") -> Self:
        for name in _COUNTS:
            setattr(self, name, getattr(self, name) + getattr(other, name))
        for name in _COUNTERS:
            getattr(self, name).update(getattr(other, name))
        self._keep_lowest(other.lowest_hashes)
        for name, part in other.groups.items():
            group = self.groups.setdefault(name, Tally())
            group += part
        return self

    def to_json(self) -> dict[str, Any]:
        """Sorted throughout, so that equal tallies give equal files."""
        return {
            **{name: getattr(self, name) for name in _COUNTS},
            "skews": _nest({(skew,): count for skew, count in self.skews.items()}),
            "axis_skews": _nest(self.axis_skews),
            "terms": _nest(self.terms),
            "confusion": dict(sorted((+self.confusion).items())),
            "traits": dict(sorted((+self.traits).items())),
            "lowest_hashes": list(self.lowest_hashes),
            "groups": {name: self.groups[name].to_json() for name in sorted(self.groups)},
        }

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        counts: dict[str, Any] = {name: int(data[name]) for name in _COUNTS}
        axis_skews = _flatten(data["axis_skews"]).items()
        return cls(
            **counts,
            skews=Counter({Fraction(skew): int(n) for skew, n in data["skews"].items()}),
            axis_skews=Counter({(axis, Fraction(skew)): n for (axis, skew), n in axis_skews}),
            terms=Counter(_flatten(data["terms"])),
            confusion=Counter(data["confusion"]),
            traits=Counter(data["traits"]),
            lowest_hashes=list(data["lowest_hashes"]),
            groups={name: cls.from_json(part) for name, part in data["groups"].items()},
        )

    def _keep_lowest(self, hashes: Iterable[int]) -> None:
        self.lowest_hashes = heapq.nsmallest(_KEPT_HASHES, {*self.lowest_hashes, *hashes})


Skews = tuple[tuple[tuple[str, Fraction], ...], Fraction | None]


def skews_of(hits: Iterable[Hit], axis_count: int, empty: equations.Empty) -> Skews:
    """A flagged text's skew on each axis with a hit, and its own skew."""
    counts: dict[tuple[str, str], int] = {}
    for hit in hits:
        counts[hit[:2]] = counts.get(hit[:2], 0) + 1
    return _skews(frozenset(counts.items()), axis_count, empty)


@lru_cache(maxsize=4096)  # fractions are slow, and a few patterns of counts cover most texts
def _skews(
    counts: frozenset[tuple[tuple[str, str], int]], axis_count: int, empty: equations.Empty
) -> Skews:
    types_by_axis = defaultdict(list)
    for (axis, _), count in counts:
        types_by_axis[axis].append(count)
    by_axis = {axis: equations.axis_skew(types_by_axis[axis]) for axis in sorted(types_by_axis)}
    skew = equations.text_skew(by_axis.values(), axis_count, empty)
    return tuple(map(_shared, by_axis.items())), _shared(skew)


@lru_cache(maxsize=4096)
def _shared(key: Any) -> Any:
    """One object for equal keys, which a counter then finds without comparing fractions."""
    return key


def _nest(counts: Mapping[Any, int]) -> dict[str, Any]:
    nested: dict[str, Any] = {}
    for (*path, last), count in sorted(counts.items()):
        level = nested
        for key in path:
            level = level.setdefault(key, {})
        level[str(last)] = count
    return nested


def _flatten(nested: Any) -> dict[Any, int]:
    if not isinstance(nested, Mapping):
        return {(): int(nested)}
    return {(key, *rest): n for key in nested for rest, n in _flatten(nested[key]).items()}
