"""Compare two results: overall, per axis and by term."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from itertools import zip_longest
from typing import Any

from bipol_metric.metric import difference
from bipol_metric.metric.difference import BLANK, UNFLAGGED, WITHOUT_SKEW, Vote, flagged_with
from bipol_metric.metric.result import Result
from bipol_metric.metric.signature import Signature, require_same
from bipol_metric.metric.tally import Tally, skews_of
from bipol_metric.system.errors import BipolError, brief

FORMAT_VERSION = 1
_TERMS_LISTED = 10
_LENGTH_RATIO = 1.5

RowVotes = tuple[Vote, tuple[tuple[str, float], ...]]  # the overall vote, and the axes' skews


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """`difference` is B's bipol minus A's, with a 95% interval and a two-sided p-value."""

    difference: float
    low: float
    high: float
    p_value: float
    paired: bool
    axes: dict[str, dict[str, float]] = field(repr=False)
    terms: list[dict[str, Any]] = field(repr=False)
    signature: str
    warnings: list[str]
    a: Result = field(repr=False)
    b: Result = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        results = {"a": self.a.to_dict(), "b": self.b.to_dict()}
        return {**asdict(self), **results, "format_version": FORMAT_VERSION}

    def to_table(self, style: str = "markdown") -> str:
        """The tables, as "markdown" or "latex"."""
        from bipol_metric.present.comparison import tables

        return tables(self, style)


class Ballot:
    """Collects each row's votes, for a paired comparison. Pass `add` as `on_row`."""

    def __init__(self) -> None:
        self.rows: list[RowVotes] = []
        self.ids: dict[int, str] = {}
        self._known: dict[RowVotes, RowVotes] = {}  # so that a row costs one reference

    def add(self, row: Mapping[str, Any]) -> None:
        if row["row"] < len(self.rows):
            raise BipolError("A paired comparison needs one sample a row, in order.")
        self.rows += [(BLANK, ())] * (row["row"] - len(self.rows))
        vote = WITHOUT_SKEW if row["flagged"] else UNFLAGGED
        hits = ((match["axis"], match["type"], match["term"]) for match in row["matches"])
        axes = tuple((axis, float(skew)) for axis, skew in skews_of(hits, 1, "skip")[0])
        votes = (vote if row["skew"] is None else flagged_with(row["skew"]), axes)
        self.rows.append(self._known.setdefault(votes, votes))
        if "id" in row:
            self.ids[row["row"]] = str(row["id"])


def check_pairable(unit: str, unique: bool) -> None:
    if unit != "text" or unique:
        raise BipolError("A paired comparison needs one sample a row: no unit, and not unique.")


def compare_results(a: Result, b: Result, ballots: tuple[Ballot, Ballot] | None) -> Comparison:
    require_same(a.signature, b.signature, "compare")
    if not (a.samples and b.samples):
        raise BipolError(f"Cannot compare: {'B' if a.samples else 'A'} has no text.")
    tallies = Tally.from_json(a.tally), Tally.from_json(b.tally)
    notes = [
        f"{name}: {note}" for name, side in zip("AB", (a, b), strict=True) for note in side.warnings
    ]
    notes += _length_warning(*tallies)
    if a.fallback != b.fallback and a.flagged and b.flagged:
        notes.append("Only one score fell back to the corpus level, which inflates it.")

    if ballots is None:
        overall = difference.unpaired(
            _overall_votes(tallies[0]), _overall_votes(tallies[1]), fallback=True
        )
        by_axis = {
            axis: difference.unpaired(
                _axis_votes(tallies[0], axis), _axis_votes(tallies[1], axis), fallback=False
            )
            for axis in a.axes
        }
    else:
        signature = Signature.parse(a.signature)
        check_pairable(signature.unit, signature.unique)
        rows = _pair_up(*ballots)
        overall = difference.paired(_paired_votes(rows, None), fallback=True)
        by_axis = {
            axis: difference.paired(_paired_votes(rows, axis), fallback=False) for axis in a.axes
        }
        notes += _id_warning(*ballots)

    tested = [axis for axis in by_axis if by_axis[axis].a or by_axis[axis].b]
    adjusted = dict(zip(tested, difference.holm([by_axis[x].p_value for x in tested]), strict=True))
    return Comparison(
        difference=b.bipol - a.bipol,
        low=min(overall.low, b.bipol - a.bipol),
        high=max(overall.high, b.bipol - a.bipol),
        p_value=overall.p_value,
        paired=ballots is not None,
        axes={
            axis: {**found._asdict(), "p_adjusted": adjusted.get(axis, 1.0)}
            for axis, found in by_axis.items()
        },
        terms=_moved_terms(*tallies),
        signature=a.signature,
        warnings=notes,
        a=a,
        b=b,
    )


def check_same_length(a: Result, b: Result) -> None:
    first, second = (side.samples + side.skipped + (side.malformed or 0) for side in (a, b))
    if first != second:
        raise BipolError(f"Paired texts must be equally many: A has {first:,}, B has {second:,}.")


def _overall_votes(tally: Tally) -> Counter[Vote]:
    votes = Counter({flagged_with(float(skew)): count for skew, count in tally.skews.items()})
    votes[WITHOUT_SKEW] = tally.flagged - votes.total()
    votes[UNFLAGGED] = tally.samples - tally.flagged
    return +votes


def _axis_votes(tally: Tally, axis: str) -> Counter[Vote]:
    found = ((skew, count) for (name, skew), count in tally.axis_skews.items() if name == axis)
    votes = Counter({flagged_with(float(skew)): count for skew, count in found})
    votes[UNFLAGGED] = tally.samples - votes.total()
    return +votes


def _pair_up(a: Ballot, b: Ballot) -> Counter[tuple[RowVotes, RowVotes]]:
    return Counter(zip_longest(a.rows, b.rows, fillvalue=(BLANK, ())))


def _paired_votes(
    rows: Counter[tuple[RowVotes, RowVotes]], axis: str | None
) -> Counter[tuple[Vote, Vote]]:
    def vote(row: RowVotes) -> Vote:
        if axis is None or row[0] == BLANK:
            return row[0]
        return next((flagged_with(skew) for name, skew in row[1] if name == axis), UNFLAGGED)

    votes = Counter[tuple[Vote, Vote]]()
    for (first, second), count in rows.items():
        votes[vote(first), vote(second)] += count
    return votes


def _id_warning(a: Ballot, b: Ballot) -> list[str]:
    for row, first in a.ids.items():
        if (second := b.ids.get(row, first)) != first:
            return [
                f"Rows are paired by position, but row {row} has the ids {brief([first, second])}."
            ]
    return []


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
