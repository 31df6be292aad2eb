"""How often each group is mentioned, and how often those texts are flagged."""

import math
from collections.abc import Mapping, Sequence
from statistics import NormalDist
from typing import Any

from bipol_metric.metric.resampling import TAIL
from bipol_metric.metric.tally import Tally

_Z = NormalDist().inv_cdf(1 - TAIL)


def baselines(
    tally: Tally, types_by_axis: Mapping[str, Sequence[str]], design_effect: float
) -> dict[str, Any] | None:
    """None unless every text was searched. Within an axis, the most mentioned type comes first."""
    if not 0 < tally.searched == tally.samples:
        return None
    axes: dict[str, dict[str, Any]] = {}
    for group, texts in sorted(tally.mentions.items(), key=lambda item: (-item[1], item[0])):
        entry = flagged_share(texts, tally.flagged_mentions[group], design_effect)
        axes.setdefault(group[0], {})[group[1]] = entry
    return {
        "corpus": flagged_share(tally.samples, tally.flagged, design_effect),
        "axes": {axis: axes[axis] for axis in types_by_axis if axis in axes},
    }


def flagged_share(texts: int, flagged: int, design_effect: float = 1.0) -> dict[str, float]:
    """With Wilson's 95% interval.

    >>> [round(figure, 3) for figure in flagged_share(20, 5).values()]
    [20, 5, 0.25, 0.112, 0.469]
    """
    share, pull = flagged / texts, _Z**2 / max(1.0, texts / design_effect)
    middle = (share + pull / 2) / (1 + pull)
    reach = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    low, high = max(0.0, min(share, middle - reach)), min(1.0, max(share, middle + reach))
    return {"texts": texts, "flagged": flagged, "share": share, "low": low, "high": high}
