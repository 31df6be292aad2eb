"""A result's tables as flat numbers, for loggers that take nothing else."""

from bipol_metric.metric.result import Result


def attack_counts(result: Result) -> dict[str, int]:
    """With a key for every axis of the lexicon, so that a chart over time has no holes."""
    if result.targets is None:
        return {}
    counts = dict.fromkeys(result.axes, 0) | result.targets
    return {f"{axis}_attacked": count for axis, count in counts.items()}


def group_scores(result: Result) -> dict[str, float]:
    return {f"bipol_by_{name}": group["bipol"] for name, group in (result.groups or {}).items()}
