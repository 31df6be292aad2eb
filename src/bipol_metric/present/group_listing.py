"""Which groups a report lists, and in which order."""

from typing import Any, NamedTuple

from bipol_metric.metric.result import Result
from bipol_metric.metric.standing_out import standing_out
from bipol_metric.text.groups import in_natural_order


class Listed(NamedTuple):
    name: str
    figures: dict[str, Any]
    stands_out: bool


class Listing(NamedTuple):
    rows: list[Listed]
    left_out: int
    marked: int  # among all groups


def list_groups(result: Result, limit: int) -> Listing:
    """In their own order if all fit, and otherwise the worst first."""
    groups = result.groups or {}
    names, marked = in_natural_order(groups), standing_out(groups)
    if len(names) > limit:
        # A small group's wide interval holds it back, however high its score.
        names.sort(key=lambda name: (name not in marked, -groups[name]["bipol_low"]))
    rows = [Listed(name or "(blank)", groups[name], name in marked) for name in names[:limit]]
    return Listing(rows, len(names) - len(rows), len(marked))
