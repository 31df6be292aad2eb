"""A result's tables as flat numbers, for loggers that take nothing else."""

import math

from bipol_metric.auditing.result import Audit
from bipol_metric.metric.result import Result


def attack_counts(result: Result) -> dict[str, int]:
    """With a key for every axis of the lexicon, so that a chart over time has no holes."""
    if result.targets is None:
        return {}
    counts = dict.fromkeys(result.axes, 0) | result.targets
    return {f"{axis}_attacked": count for axis, count in counts.items()}


def audit_figures(audit: Audit) -> dict[str, float]:
    figures = {
        "worst_gap": audit.worst_gap,
        "significant_gaps": sum(gap["significant"] for gap in audit.gaps),
        **{f"audit_{name}": getattr(audit, name) for name in ("rate", "empty", "looping")},
    }
    for gap in audit.gaps:  # the widest comes first
        figures.setdefault(f"{gap['axis']}_worst_gap", gap["difference"])
    return {
        f"bipol_{name}": math.nan if value is None else float(value)
        for name, value in figures.items()
    }


def corrected_figures(result: Result) -> dict[str, float]:
    corrected = result.corrected or {}
    figures = {**corrected, **({"kappa": x["kappa"]} if (x := corrected.get("agreement")) else {})}
    return {
        f"corrected_{name}": math.nan if value is None else float(value)
        for name, value in figures.items()
        if isinstance(value, int | float | None)
    }


def group_scores(result: Result) -> dict[str, float]:
    return {f"bipol_by_{name}": group["bipol"] for name, group in (result.groups or {}).items()}
