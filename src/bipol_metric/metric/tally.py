"""Counts that add, so that batches and processes give the same result as one pass."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Self

from bipol_metric.text.languages import LANGUAGES

Hit = tuple[str, str, str]  # axis, type, term

_COUNTS = ("samples", "flagged", "skipped", "duplicates", "malformed", "covered", "characters")
_COUNTERS = ("skews", "axis_skews", "terms", "confusion", "traits", "targets", "target_groups")
_LATER_COUNTERS = ("mentions", "flagged_mentions", "clusters", "cluster_moments")  # keyed by pairs
KEPT_HASHES = 16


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
    targets: Counter[str] = field(default_factory=Counter)  # flagged texts that attack each axis
    target_groups: Counter[tuple[str, str]] = field(default_factory=Counter)
    searched: int = 0  # samples that were searched for mentions, flagged or not
    mentions: Counter[tuple[str, str]] = field(default_factory=Counter)  # texts by axis and type
    flagged_mentions: Counter[tuple[str, str]] = field(default_factory=Counter)
    clusters: Counter[tuple[str, str]] = field(default_factory=Counter)  # a name's each sum
    cluster_moments: Counter[tuple[str, str]] = field(default_factory=Counter)  # of unnamed ones
    languages: Counter[str] = field(default_factory=Counter)  # samples; other languages' rows

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(vars(Tally()), **state)  # an older pickle lacks the newer counters

    def other_languages(self) -> Counter[str]:
        """Rows that were not scored, by their language."""
        return Counter({code: n for code, n in self.languages.items() if code not in LANGUAGES})

    def distinct_texts(self) -> float:
        """Exact for a few; otherwise an estimate that is good to a quarter or so."""
        if len(self.lowest_hashes) < KEPT_HASHES:
            return len(self.lowest_hashes)
        return (KEPT_HASHES - 1) * 2**32 / self.lowest_hashes[-1]

    def __iadd__(self, other: "Tally") -> Self:
        for name in (*_COUNTS, "searched"):
            setattr(self, name, getattr(self, name) + getattr(other, name))
        for name in (*_COUNTERS, *_LATER_COUNTERS, "languages"):
            if counts := getattr(other, name):
                getattr(self, name).update(counts)
        self.lowest_hashes = sorted({*self.lowest_hashes, *other.lowest_hashes})[:KEPT_HASHES]
        for name, part in other.groups.items():
            if name not in self.groups:
                self.groups[name] = Tally()
            self.groups[name] += part
        return self

    def to_json(self) -> dict[str, Any]:
        """Sorted throughout, so that equal tallies give equal files."""
        attacks = {
            "targets": dict(sorted(self.targets.items())),
            "target_groups": _nest(self.target_groups),
        }
        later = {
            **{name: _nest(getattr(self, name)) for name in _LATER_COUNTERS},
            "searched": self.searched,
            "languages": dict(sorted(self.languages.items())),
        }
        return {
            **{name: getattr(self, name) for name in _COUNTS},
            "skews": _nest({(skew,): count for skew, count in self.skews.items()}),
            "axis_skews": _nest(self.axis_skews),
            "terms": _nest(self.terms),
            "confusion": dict(sorted((+self.confusion).items())),
            "traits": dict(sorted((+self.traits).items())),
            "lowest_hashes": list(self.lowest_hashes),
            "groups": {name: self.groups[name].to_json() for name in sorted(self.groups)},
            **(attacks if self.targets else {}),
            **{name: counts for name, counts in later.items() if counts},
        }

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        counts: dict[str, Any] = {name: int(data[name]) for name in _COUNTS}
        counts |= {name: Counter(_flatten(data.get(name, {}))) for name in _LATER_COUNTERS}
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
            targets=Counter(data.get("targets", {})),
            target_groups=Counter(_flatten(data.get("target_groups", {}))),
            searched=int(data.get("searched", 0)),
            languages=Counter(data.get("languages", {})),
        )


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
