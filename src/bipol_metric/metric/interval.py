"""A 95% interval for sampling error, by a Bayesian bootstrap over the tally."""

from collections import Counter, defaultdict
from fractions import Fraction
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from bipol_metric.metric import equations
from bipol_metric.metric.resampling import DRAWS, PRIOR, SEED, TAIL
from bipol_metric.metric.tally import Tally

_SKEW_BINS = 50
# With fewer flagged texts than this, finding none that is skewed may well be chance.
_ENOUGH_TO_TRUST_FALLBACK = 30


def interval(tally: Tally, estimate: float, design_effect: float = 1.0) -> tuple[float, float]:
    """The interval around `estimate`, the bipol of a tally with at least one sample.

    Each sample counts for one over `design_effect`.
    """
    if not tally.flagged:
        return 0.0, 1 - TAIL ** (design_effect / tally.samples)  # the exact binomial bound

    low, high = _bounds(
        tally.samples, tally.flagged, frozenset(tally.skews.items()), 1 / design_effect
    )
    return min(low, estimate), max(high, estimate)


@lru_cache(maxsize=4096)  # many small groups have the same counts
def _bounds(
    samples: int, flagged: int, skews: frozenset[tuple[Fraction, int]], weight: float
) -> tuple[float, float]:
    rng = np.random.default_rng(SEED)
    corpus = rng.beta(weight * flagged + PRIOR, weight * (samples - flagged) + PRIOR, DRAWS)
    lower = upper = equations.bipol(
        corpus, _draw_sentence_levels(Counter(dict(skews)), weight, rng)
    )
    if not any(skew for skew, _ in skews):
        upper = equations.bipol(corpus, np.zeros(DRAWS))
        if weight * flagged >= _ENOUGH_TO_TRUST_FALLBACK:
            lower = upper
    return float(np.quantile(lower, TAIL)), float(np.quantile(upper, 1 - TAIL))


def _draw_sentence_levels(
    skews: Counter[Fraction], weight: float, rng: np.random.Generator
) -> NDArray[np.float64]:
    # Near-equal skews share a bin at their exact mean, which bounds the cost for any corpus.
    bins: dict[int, Counter[Fraction]] = defaultdict(Counter)
    for skew, count in skews.items():
        bins[round(skew * _SKEW_BINS)][skew] = count
    ordered = [bins[index] for index in sorted(bins)]
    values = [0.0, 1.0, *(float(equations.mean_skew(part, part.total())) for part in ordered)]
    weights = [PRIOR, PRIOR, *(weight * part.total() for part in ordered)]
    levels: NDArray[np.float64] = (rng.dirichlet(weights, DRAWS) * values).sum(axis=1)
    return levels
