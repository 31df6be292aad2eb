"""The chart of a result's groups: dots for categories, and a line for time."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from bipol_metric.metric.result import Result
from bipol_metric.present import wording
from bipol_metric.present.bars import COLOURS, label
from bipol_metric.present.groups import by_columns, groups_of
from bipol_metric.text.dates import as_dates
from bipol_metric.writers.figures import new_figure

Figures = Mapping[str, Any]
_DOTS_SHOWN, _LINES_SHOWN, _TICKS = 40, 8, 8
_TIME_NAME = re.compile(
    r"(\w*[ _])?(year|quarter|month|week|day|hour|time|step|epoch|år|kvartal|månad|vecka|dag)", re.I
)
_NUMBER = re.compile(r"\d{1,15}(\.\d+)?", re.ASCII)


def save_group_chart(result: Result, path: Path) -> None:
    """Of corrected scores, if the groups have them."""
    columns, groups = by_columns(result), groups_of(result)
    corrected = [(names, {**x, **x["corrected"]}) for names, x in groups if x.get("corrected")]
    title = f"{'Corrected bipol' if corrected else 'bipol'} by {label(wording.grouping(result.by))}"
    drawable = corrected or groups
    for place, column in enumerate(columns):
        if len(times := times_of(column, {values[place] for values, _ in drawable})) > 1:
            with new_figure(path, (7.5, 4.2)) as figure:
                plot = figure.add_subplot(xlabel=label(column), ylabel="bipol")
                shown = _draw_lines(plot, drawable, place, times)
                _finish(plot, title, shown, len(groups))
            return
    shown = min(len(drawable), _DOTS_SHOWN)
    with new_figure(path, (7.5, 1.4 + 0.25 * shown)) as figure:
        plot = figure.add_subplot(xlabel="bipol")
        _draw_dots(plot, drawable)
        _finish(plot, title, shown, len(groups))


def times_of(column: str, values: set[str]) -> dict[str, float]:
    """Each value's place on a time axis; nothing if the column is not one of times."""
    if dates := as_dates(values):
        return {value: (date - date.min).total_seconds() for value, date in dates.items()}
    given = values - {""}
    if _TIME_NAME.fullmatch(column) and all(map(_NUMBER.fullmatch, given)):
        return {value: float(value) for value in given}
    return {}


def series_over(
    groups: Sequence[tuple[list[str], Figures]], place: int, times: dict[str, float], limit: int
) -> dict[str, list[tuple[float, Figures]]]:
    """The largest, each named by its values in the other columns, and in order of time."""
    series: dict[str, list[tuple[float, Figures]]] = defaultdict(list)
    for values, figures in groups:
        if values[place] in times:
            others = (value or "(blank)" for at, value in enumerate(values) if at != place)
            series[" | ".join(others)].append((times[values[place]], figures))
    largest = sorted(series, key=lambda name: -sum(x["samples"] for _, x in series[name]))[:limit]
    return {name: sorted(series[name], key=lambda x: x[0]) for name in series if name in largest}


def _draw_lines(
    plot: Any, groups: Sequence[tuple[list[str], Figures]], place: int, times: dict[str, float]
) -> int:
    series = series_over(groups, place, times, _LINES_SHOWN)
    lines = []
    for index, points in enumerate(series.values()):
        at, (scores, lows, highs) = [time for time, _ in points], _scores([x for _, x in points])
        colour, dashes = COLOURS[index % len(COLOURS)], "-" if index < len(COLOURS) else "--"
        marker = "o" if len(points) <= _DOTS_SHOWN else ""
        lines += plot.plot(at, scores, color=colour, linestyle=dashes, marker=marker, markersize=4)
        plot.fill_between(at, lows, highs, color=colour, alpha=0.15, linewidth=len(points) == 1)
    if list(series) != [""]:
        plot.legend(lines, map(label, series), frameon=False, loc=2, bbox_to_anchor=(1, 1))
    ticks = _spread(times)
    plot.set_xticks([times[tick] for tick in ticks], map(label, ticks))
    if max(map(len, ticks)) > _TICKS:
        plot.tick_params("x", labelrotation=45)
    plot.set_ylim(bottom=0)
    return sum(map(len, series.values()))


def _spread(times: dict[str, float]) -> list[str]:
    """Values to label, far enough apart to be read."""
    first, *later = sorted(times, key=times.__getitem__)
    ticks, gap = [first], (times[later[-1]] - times[first]) / (1.5 * _TICKS)
    for value in later:
        if times[value] - times[ticks[-1]] >= gap:
            ticks.append(value)
    return ticks


def _draw_dots(plot: Any, groups: Sequence[tuple[list[str], Figures]]) -> None:
    largest = sorted(range(len(groups)), key=lambda index: -groups[index][1]["samples"])
    shown = [groups[index] for index in sorted(largest[:_DOTS_SHOWN])]
    scores, lows, highs = _scores([figures for _, figures in shown])
    plot.hlines(range(len(shown)), lows, highs, color=COLOURS[0])
    plot.plot(scores, range(len(shown)), "o", color=COLOURS[0], clip_on=False)
    names = (
        f"{label(' | '.join(v or '(blank)' for v in vs))} ({x['samples']:,})" for vs, x in shown
    )
    plot.set_yticks(range(len(shown)), names)
    plot.set_ylim(len(shown) - 0.4, -0.6)
    plot.set_xlim(left=0)


def _scores(groups: Sequence[Figures]) -> Any:
    return np.array([[x["bipol"], x["bipol_low"], x["bipol_high"]] for x in groups]).T


def _finish(plot: Any, title: str, shown: int, groups: int) -> None:
    some = f"\n{shown:,} of {groups:,} groups; the table has all" if shown < groups else ""
    plot.set_title(f"{title}, with 95% intervals{some}", loc="left")
    plot.spines[["top", "right"]].set_visible(False)
