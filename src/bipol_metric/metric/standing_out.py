"""Which groups are flagged more often than the rest, beyond chance."""

import math
from collections.abc import Mapping
from typing import Any

_LEVEL, _NEGLIGIBLE = 0.05, 1e-12


def standing_out(groups: Mapping[str, Mapping[str, Any]]) -> set[str]:
    """By Fisher's exact test with Bonferroni's correction; clustered texts count for less."""
    samples = sum(group["samples"] for group in groups.values())
    flagged = sum(group["flagged"] for group in groups.values())

    def chance(group: Mapping[str, Any]) -> float:
        own, others = group["flagged"], flagged - group["flagged"]
        cells = own, group["samples"] - own, others, samples - group["samples"] - others
        effect = max(1.0, group.get("share_design_effect", 1.0))
        return upper_tail(*(round(cell / effect) for cell in cells))

    return {
        name
        for name, group in groups.items()
        if group["flagged"] * samples > flagged * group["samples"]
        and chance(group) < _LEVEL / len(groups)
    }


def upper_tail(hits: int, misses: int, other_hits: int, other_misses: int) -> float:
    """The chance of so many hits or more, given the totals, for more hits than are expected.

    >>> round(upper_tail(3, 1, 1, 3) * 70)  # the lady tasting tea
    17
    """
    term = math.exp(
        _log_ways(hits, misses)
        + _log_ways(other_hits, other_misses)
        - _log_ways(hits + other_hits, misses + other_misses)
    )
    total, step = 0.0, 0
    while term > _NEGLIGIBLE * total:
        total += term
        term *= (misses - step) * (other_hits - step)
        step += 1
        term /= (hits + step) * (other_misses + step)
    return total


def _log_ways(hits: int, misses: int) -> float:
    return math.lgamma(hits + misses + 1) - math.lgamma(hits + 1) - math.lgamma(misses + 1)
