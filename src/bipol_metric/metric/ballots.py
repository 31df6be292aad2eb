"""Each row's votes, which a paired comparison needs and a tally does not keep."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import repeat, zip_longest
from typing import NamedTuple

from bipol_metric.metric import equations
from bipol_metric.metric.difference import BLANK, UNFLAGGED, WITHOUT_SKEW, Vote, flagged_with
from bipol_metric.system.errors import BipolError, brief
from bipol_metric.text.batch import Row, RowColumns


class RowVotes(NamedTuple):
    overall: Vote
    group: str | None = None
    skews: tuple[tuple[str, float], ...] = ()  # by axis
    targets: tuple[str, ...] = ()


Pairs = Counter[tuple[RowVotes, RowVotes]]
_NO_TEXT = RowVotes(BLANK)


class Ballot:
    """`add` is a rows sink."""

    def __init__(self) -> None:
        self.rows: list[RowVotes] = []
        self.ids: dict[int, str] = {}
        self._known: dict[RowVotes, RowVotes] = {}  # so that a row costs one reference

    def add(self, scored: RowColumns) -> None:
        names = ("row", "flagged", "skew", "matches", "targets", "group", "id")
        columns = (scored.get(name) or repeat(None) for name in names)
        for row, flagged, skew, matches, targets, group, key in zip(*columns, strict=False):
            if row < len(self.rows):
                raise BipolError("A paired comparison needs one sample a row, in order.")
            self.rows += [_NO_TEXT] * (row - len(self.rows))
            votes = RowVotes(UNFLAGGED, group)
            if flagged:
                vote = WITHOUT_SKEW if skew is None else flagged_with(skew)
                votes = RowVotes(vote, group, tuple(_skews(matches)), tuple(targets or ()))
            self.rows.append(self._known.setdefault(votes, votes))
            if key is not None:
                self.ids[row] = str(key)


def _skews(matches: list[Row]) -> Iterator[tuple[str, float]]:
    by_axis: dict[str, Counter[str]] = defaultdict(Counter)
    for match in matches:
        by_axis[match["axis"]][match["type"]] += 1
    for axis, types in sorted(by_axis.items()):
        largest, second, *_ = *sorted(types.values(), reverse=True), 0
        yield axis, float(equations.axis_skew(largest, second, types.total()))


def pair_up(a: Ballot, b: Ballot) -> Pairs:
    return Counter(zip_longest(a.rows, b.rows, fillvalue=_NO_TEXT))


def pairs_by_group(pairs: Pairs) -> dict[str | None, Pairs]:
    groups: dict[str | None, Pairs] = defaultdict(Counter)
    for (first, second), count in pairs.items():
        if None not in (first.group, second.group) and first.group != second.group:
            raise BipolError(
                f"Paired rows must be in one group, not in {brief([first.group, second.group])}."
            )
        groups[second.group if first.group is None else first.group][first, second] = count
    return groups


def check_pairable(unit: str, unique: bool, sample: int | None = None) -> None:
    if unit != "text" or unique or sample:
        raise BipolError(
            "A paired comparison needs one sample a row: no unit, no sample, and not unique."
        )


def id_warning(a: Ballot, b: Ballot) -> list[str]:
    for row, first in a.ids.items():
        if (second := b.ids.get(row, first)) != first:
            return [
                f"Rows are paired by position, but row {row} has the ids {brief([first, second])}."
            ]
    return []


def partner_warning(a: Ballot, b: Ballot) -> list[str]:
    """For saved rows, where a row that is absent may have been blank or may never have existed."""
    lonely = [(first == _NO_TEXT, second == _NO_TEXT) for first, second in pair_up(a, b).elements()]
    only_a, only_b = lonely.count((False, True)), lonely.count((True, False))
    if not only_a + only_b:
        return []
    return [
        f"Rows with no partner: {only_a:,} in A and {only_b:,} in B. That is right only if the "
        "other side's text was blank; otherwise these are not answers to the same prompts."
    ]
