"""The chart of a result's top terms."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from bipol_metric.metric.result import Result
from bipol_metric.present import wording
from bipol_metric.present.bars import Series, label, top_terms
from bipol_metric.present.group_chart import save_group_chart
from bipol_metric.system.errors import BipolError, brief
from bipol_metric.writers.figures import new_figure

_AXES_SHOWN, _FEWEST_BARS = 12, 4


def save_chart(
    result: Result, path: str | os.PathLike[str], axes: Sequence[str] | str | None = None
) -> None:
    """Draw the groups' scores or, without groups or given `axes`, each type's top five terms."""
    if result.groups and not axes:
        return save_group_chart(result, Path(path))
    names = [axes] if isinstance(axes, str) else axes
    if unknown := [name for name in names or () if name not in result.axes]:
        raise BipolError(f"The result has no axis {brief(unknown[0])}, only {list(result.axes)}.")
    names = names or [axis for axis, _ in wording.mentioned_axes(result)][:_AXES_SHOWN]
    panels = [(axis, top_terms(result.axes[axis])) for axis in names]
    columns = min(2, len(panels)) or 1
    lines = [panels[start : start + columns] for start in range(0, len(panels), columns)]
    bars = [
        max(_FEWEST_BARS, *(sum(len(part.terms) for part in series) for _, series in line))
        for line in lines
    ]
    heights = [0.4 + 0.22 * count for count in bars]
    with new_figure(Path(path), (5.2 * columns, 0.6 + max(1, sum(heights)))) as figure:
        low, high = wording.number(result.bipol_low), wording.number(result.bipol_high)
        score = f"bipol {wording.number(result.bipol)} (95% interval {low} to {high})"
        figure.suptitle(f"Top terms in the flagged texts\n{score}")
        if not panels:
            figure.text(0.5, 0.3, "No flagged text has a lexicon term.", ha="center")
            return
        grid = figure.add_gridspec(len(lines), columns, height_ratios=heights)
        for index, (axis, series) in enumerate(panels):
            plot = figure.add_subplot(grid[divmod(index, columns)])
            plot.set_title(label(axis), loc="left", fontweight="bold")
            _draw_terms(plot, series, bars[index // columns])


def _draw_terms(plot: Any, series: Sequence[Series], room: int) -> None:
    labels: list[str] = []
    for part in series:
        positions = range(len(labels), len(labels) + len(part.terms))
        counts = [hits for _, hits in part.terms]
        legend = f"{label(part.type)} ({part.total:,} in all)"
        plot.bar_label(plot.barh(positions, counts, color=part.colour, label=legend), padding=2)
        labels += [label(term) for term, _ in part.terms]
    plot.set_yticks(range(len(labels)), labels)
    plot.set_ylim(room - 0.4, -0.6)
    plot.set_xticks([])
    plot.margins(x=0.15)
    plot.spines[["top", "right", "bottom"]].set_visible(False)
    if series:
        handles = plot.containers  # named outright, or a label that starts with "_" is hidden
        names = [handle.get_label() for handle in handles]
        plot.legend(handles, names, frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
