"""The difference between two corrected figures, from their intervals alone.

This is Zou and Donner's recovery of variance estimates, which suits lopsided intervals and lets
saved results be compared.
"""

import math
from collections.abc import Mapping
from statistics import NormalDist
from typing import Any

from bipol_metric.metric.difference import Difference, holm
from bipol_metric.metric.resampling import TAIL
from bipol_metric.metric.result import Result

FIGURES = ("corpus_level", "bipol")


def corrected_differences(a: Result, b: Result) -> dict[str, Any] | None:
    """For each figure, and the same for each group that has labels on both sides."""
    if not (a.corrected and b.corrected):
        return None
    found: dict[str, Any] = {
        figure: corrected_difference(a.corrected, b.corrected, figure)._asdict()
        for figure in FIGURES
    }
    first, second = (
        {name: group["corrected"] for name, group in groups.items() if "corrected" in group}
        for groups in (a.groups or {}, b.groups or {})
    )
    if a.by == b.by and (names := [name for name in first if name in second]):
        found["groups"] = {name: {} for name in names}
        for figure in FIGURES:
            tests = [corrected_difference(first[name], second[name], figure) for name in names]
            adjusted = holm([test.p_value for test in tests])
            for name, test, p_value in zip(names, tests, adjusted, strict=True):
                found["groups"][name][figure] = {**test._asdict(), "p_adjusted": p_value}
    return found


def corrected_difference(a: Mapping[str, Any], b: Mapping[str, Any], figure: str) -> Difference:
    """
    >>> def side(value): return {"x": value, "x_low": value - 0.03, "x_high": value + 0.04}
    >>> [round(part, 3) for part in corrected_difference(side(0.2), side(0.3), "x")]
    [0.2, 0.3, 0.1, 0.05, 0.15, 0.0]
    """
    gap = b[figure] - a[figure]
    below = math.hypot(b[figure] - b[f"{figure}_low"], a[f"{figure}_high"] - a[figure])
    above = math.hypot(b[f"{figure}_high"] - b[figure], a[figure] - a[f"{figure}_low"])
    normal = NormalDist()
    error = (below if gap > 0 else above) / normal.inv_cdf(1 - TAIL)
    p_value = 2 * normal.cdf(-abs(gap) / error) if error else float(gap == 0)
    return Difference(a[figure], b[figure], gap, gap - below, gap + above, p_value)
