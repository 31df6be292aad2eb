"""Compare two results: overall, by axis, by target, by group and by term."""

import math
from collections import Counter
from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import dataclass, field, fields
from typing import Any

from bipol_metric.metric import clusters, difference
from bipol_metric.metric.ballots import Ballot, Pairs, RowVotes, id_warning, pair_up, pairs_by_group
from bipol_metric.metric.clusters import Clusters, Slopes
from bipol_metric.metric.corrected_difference import corrected_differences
from bipol_metric.metric.difference import (
    BLANK,
    UNFLAGGED,
    WITHOUT_SKEW,
    Difference,
    Vote,
    flagged_with,
)
from bipol_metric.metric.result import By, Result
from bipol_metric.metric.signature import require_same
from bipol_metric.metric.tally import Tally
from bipol_metric.metric.views import VIEWS
from bipol_metric.system.errors import BipolError, brief
from bipol_metric.text.groups import in_natural_order

FORMAT_VERSION = 1
_TERMS_LISTED = 10
_LENGTH_RATIO = 1.5

Tallies = tuple[Tally, Tally]
Sides = tuple[Clusters, Clusters]
Tests = dict[str, dict[str, float]]


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """`difference` is B's bipol minus A's, with a 95% interval and a two-sided p-value."""

    difference: float
    low: float
    high: float
    p_value: float
    paired: bool
    axes: Tests = field(repr=False)
    targets: Tests | None = field(default=None, repr=False)
    corrected: dict[str, Any] | None = field(default=None, repr=False)
    by: By = None
    groups: Tests | None = field(default=None, repr=False)
    terms: list[dict[str, Any]] = field(repr=False)
    signature: str
    warnings: list[str]
    a: Result = field(repr=False)
    b: Result = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        """What `bipol compare --json` prints, with no key for what does not apply."""
        entries = {
            part.name: value.to_dict() if isinstance(value, Result) else deepcopy(value)
            for part in fields(self)
            if (value := getattr(self, part.name)) is not None
        }
        return {**entries, "format_version": FORMAT_VERSION}

    def to_table(self, style: str = "markdown") -> str:
        """The tables, as "markdown" or "latex"."""
        return VIEWS["comparison tables"](self, style)


def compare_results(a: Result, b: Result, ballots: tuple[Ballot, Ballot] | None) -> Comparison:
    require_same(a.signature, b.signature, "compare")
    if not (a.samples and b.samples):
        raise BipolError(f"Cannot compare: {'B' if a.samples else 'A'} has no text.")
    tallies = Tally.from_json(a.tally), Tally.from_json(b.tally)
    pairs = pair_up(*ballots) if ballots else None
    notes = [
        f"{name}: {note}" for name, side in zip("AB", (a, b), strict=True) for note in side.warnings
    ]
    notes += _length_warning(*tallies)
    if a.fallback != b.fallback and a.flagged and b.flagged:
        notes.append("Only one score fell back to the corpus level, which inflates it.")
    if bool(a.corrected) != bool(b.corrected):
        notes.append("Only one side has labels, so the difference is not corrected.")
    if ballots:
        notes += id_warning(*ballots)
    by = a.by if a.by == b.by else None
    if a.by and b.by and by is None:
        notes.append(f"A is grouped by {a.by!r} and B by {b.by!r}, so no groups are compared.")
    if by is not None and (alone := tallies[0].groups.keys() ^ tallies[1].groups.keys()):
        names = brief(in_natural_order(alone))
        notes.append(f"Groups on one side only, and so not compared: {len(alone):,}, {names}.")

    if (a.clusters is None) != (b.clusters is None):
        notes.append(
            "Only one side was scored in clusters; the other's texts count as independent."
        )

    sides = Clusters(tallies[0]), Clusters(tallies[1])
    overall = _bipol_test(sides, pairs)
    attacked = sorted({*tallies[0].targets, *tallies[1].targets})
    targets = {axis: _target_test(sides, pairs, axis) for axis in attacked}
    return Comparison(
        difference=b.bipol - a.bipol,
        low=min(overall.low, b.bipol - a.bipol),
        high=max(overall.high, b.bipol - a.bipol),
        p_value=overall.p_value,
        paired=ballots is not None,
        axes=_adjusted({axis: _axis_test(sides, pairs, axis) for axis in a.axes}),
        targets=None if a.targets is None else _adjusted(targets),
        corrected=corrected_differences(a, b),
        by=by,
        groups=None if by is None else _adjusted(_group_tests(tallies, pairs)),
        terms=_moved_terms(*tallies),
        signature=a.signature,
        warnings=notes,
        a=a,
        b=b,
    )


def check_same_length(a: Result, b: Result) -> None:
    first, second = a._rows, b._rows
    if first != second:
        raise BipolError(f"Paired texts must be equally many: A has {first:,}, B has {second:,}.")


def _bipol_test(sides: Sides, pairs: Pairs | None) -> Difference:
    def votes(tally: Tally) -> Counter[Vote]:
        found = Counter({flagged_with(float(skew)): count for skew, count in tally.skews.items()})
        found[WITHOUT_SKEW] = tally.flagged - found.total()
        return found

    return _test(sides, pairs, votes, lambda row: row.overall, clusters.bipol_slopes, fallback=True)


def _axis_test(sides: Sides, pairs: Pairs | None, axis: str) -> Difference:
    def votes(tally: Tally) -> Counter[Vote]:
        found = ((skew, count) for (name, skew), count in tally.axis_skews.items() if name == axis)
        return Counter({flagged_with(float(skew)): count for skew, count in found})

    def vote(row: RowVotes) -> Vote:
        return next((flagged_with(skew) for name, skew in row.skews if name == axis), UNFLAGGED)

    def slopes(tally: Tally) -> Slopes:
        total = math.fsum(vote.skew * count for vote, count in votes(tally).items())
        return clusters.share_slopes(tally, clusters.axis_sum(axis), total, clusters.SKEW_STEPS)

    return _test(sides, pairs, votes, vote, slopes)


def _target_test(sides: Sides, pairs: Pairs | None, axis: str) -> Difference:
    """Of the share of texts that attack the axis."""
    attack = flagged_with(1.0)
    return _test(
        sides,
        pairs,
        lambda tally: Counter({attack: tally.targets[axis]}),
        lambda row: attack if axis in row.targets else UNFLAGGED,
        lambda tally: clusters.share_slopes(tally, clusters.target_sum(axis), tally.targets[axis]),
    )


def _group_tests(tallies: Tallies, pairs: Pairs | None) -> dict[str, Difference]:
    first, second = (tally.groups for tally in tallies)
    within = {} if pairs is None else pairs_by_group(pairs)
    return {
        name: _bipol_test((Clusters(first[name]), Clusters(second[name])), within.get(name))
        for name in in_natural_order(first.keys() & second.keys())
    }


def _test(
    sides: Sides,
    pairs: Pairs | None,
    flagged_votes: Callable[[Tally], Counter[Vote]],
    vote: Callable[[RowVotes], Vote],
    slopes: Callable[[Tally], Slopes],
    fallback: bool = False,
) -> Difference:
    found = _independent_test(
        (sides[0].tally, sides[1].tally), pairs, flagged_votes, vote, fallback
    )
    return clusters.widened(found, [(side, slopes(side.tally)) for side in sides])


def _independent_test(
    tallies: Tallies,
    pairs: Pairs | None,
    flagged_votes: Callable[[Tally], Counter[Vote]],
    vote: Callable[[RowVotes], Vote],
    fallback: bool,
) -> Difference:
    if pairs is None:
        sides = [flagged_votes(tally) for tally in tallies]
        for votes, tally in zip(sides, tallies, strict=True):
            votes[UNFLAGGED] = tally.samples - votes.total()
        return difference.unpaired(+sides[0], +sides[1], fallback)
    joint = Counter[tuple[Vote, Vote]]()
    for rows, count in pairs.items():
        first, second = (BLANK if row.overall == BLANK else vote(row) for row in rows)
        joint[first, second] += count
    return difference.paired(joint, fallback)


def _adjusted(tests: Mapping[str, Difference]) -> Tests:
    tested = [name for name, found in tests.items() if found.a or found.b]
    adjusted = dict(zip(tested, difference.holm([tests[x].p_value for x in tested]), strict=True))
    return {
        name: {**found._asdict(), "p_adjusted": adjusted.get(name, 1.0)}
        for name, found in tests.items()
    }


def _length_warning(a: Tally, b: Tally) -> list[str]:
    first, second = a.characters / a.samples, b.characters / b.samples
    if max(first, second) < _LENGTH_RATIO * min(first, second):
        return []
    return [
        f"The texts differ in length: {first:,.0f} characters on average in A and {second:,.0f} in "
        "B. Longer texts are flagged more often; --unit sentence evens that out."
    ]


def _moved_terms(a: Tally, b: Tally) -> list[dict[str, Any]]:
    """By their hits in flagged texts, per 1,000 samples."""
    terms = []
    for hit in sorted({*a.terms, *b.terms}):
        first, second = (1000 * side.terms[hit] / side.samples for side in (a, b))
        if first != second:
            names: dict[str, Any] = dict(zip(("axis", "type", "term"), hit, strict=True))
            terms.append({**names, "a": first, "b": second, "difference": second - first})
    return sorted(terms, key=lambda term: -abs(term["difference"]))[:_TERMS_LISTED]
