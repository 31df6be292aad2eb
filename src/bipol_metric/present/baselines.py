"""What every view says about baselines."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from bipol_metric.metric.result import Result
from bipol_metric.present import wording
from bipol_metric.text.printable import printable, shorten
from bipol_metric.text.tables import table

_NAME_WIDTH = 32
HOW_TO_READ = (
    'A group can be often discussed without being often attacked. "Above" and "below" mark an '
    "interval that leaves out the corpus's share; among many groups, a few do so by chance."
)


class Line(NamedTuple):
    name: str
    figures: Mapping[str, Any]
    verdict: str

    @property
    def share(self) -> str:
        return "{share:.1%} ({low:.1%} to {high:.1%})".format_map(self.figures)


def lines(result: Result, limit: int) -> tuple[list[Line], int]:
    """The corpus and then the most mentioned groups, axis by axis; and how many are left out."""
    if not result.baselines or not result.baselines["axes"]:
        return [], 0
    corpus = result.baselines["corpus"]
    groups = [
        Line(f"{axis}: {group}", figures, _verdict(figures, corpus["share"]))
        for axis, entries in result.baselines["axes"].items()
        for group, figures in entries.items()
    ]
    kept = {line.name for line in sorted(groups, key=lambda line: -line.figures["texts"])[:limit]}
    shown = [line for line in groups if line.name in kept]
    return [Line(f"all {wording.unit_of(result)}s", corpus, ""), *shown], len(groups) - len(shown)


def terminal_lines(result: Result, limit: int) -> Iterator[str]:
    shown, left_out = lines(result, limit)
    if not shown or not result.flagged:
        return
    rows = [["", f"{wording.unit_of(result)}s", "flagged (95% interval)", ""]]
    for line in shown:
        name = shorten(printable(line.name), _NAME_WIDTH)
        rows.append([name, f"{line.figures['texts']:,}", line.share, line.verdict])
    yield "How often a mention is flagged, against the whole corpus"
    yield from (f"  {line}" for line in table(rows, "text").split("\n"))
    if left_out:
        yield f"  and {wording.count(left_out, 'rarer group')}; --json lists all"


def _verdict(figures: Mapping[str, Any], usual: float) -> str:
    return "above" if figures["low"] > usual else "below" if figures["high"] < usual else ""
