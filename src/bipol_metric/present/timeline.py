"""Groups over time as lines with their intervals, in coordinates from 0 to 100."""

from typing import NamedTuple

from bipol_metric.metric.result import Result
from bipol_metric.present.bars import COLOURS
from bipol_metric.present.group_chart import series_over, times_of
from bipol_metric.present.groups import by_columns, groups_of

_POINTS, _DOTTED, _TICK_GAP = 1000, 40, 8


class Line(NamedTuple):
    name: str
    colour: str
    points: list[str]
    band: list[str]
    has_dots: bool


class Timeline(NamedTuple):
    lines: list[Line]
    top: float
    ticks: list[tuple[str, float]]
    left_out: int  # groups


def timeline(result: Result) -> Timeline | None:
    """None unless a column holds times."""
    groups = groups_of(result)
    for place, column in enumerate(by_columns(result) if groups else ()):
        times = times_of(column, {values[place] for values, _ in groups})
        if len(set(times.values())) > 1:
            break
    else:
        return None
    series = {
        name: points[-_POINTS:]
        for name, points in series_over(groups, place, times, len(COLOURS)).items()
    }
    drawn = [point for points in series.values() for point in points]
    start, end = min(time for time, _ in drawn), max(time for time, _ in drawn)
    top = max(figures["bipol_high"] for _, figures in drawn)

    def across(time: float) -> float:
        return 100 * (time - start) / (end - start or 1)

    lines = []
    for (name, points), colour in zip(series.items(), COLOURS, strict=False):
        scores, lows, highs = (
            [f"{across(time):.1f},{100 - 100 * figures[key] / top:.1f}" for time, figures in points]
            for key in ("bipol", "bipol_low", "bipol_high")
        )
        lines.append(Line(name, colour, scores, lows + highs[::-1], len(points) <= _DOTTED))
    ticks: list[tuple[str, float]] = []
    gap = max(_TICK_GAP, min(45, 3.5 * max(map(len, times))))  # room on a phone
    for value in sorted(times, key=times.__getitem__):
        at = across(times[value])
        if 0 <= at <= 100 and (not ticks or at - ticks[-1][1] >= gap):
            ticks.append((value, at))
    return Timeline(lines, top, ticks, len(groups) - len(drawn))
