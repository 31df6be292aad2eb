"""A 95% interval for sampling error, by a Bayesian bootstrap over the tally."""

from collections import Counter, defaultdict
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from bipol_metric.metric import equations
from bipol_metric.metric.tally import Tally

_SEED = 0
_DRAWS = 10_000
_TAIL = 0.025
_SKEW_BINS = 50
# Half a text at either extreme (Jeffreys' prior) keeps small, uniform samples from looking sure.
_PRIOR = 0.5
# With fewer flagged texts than this, finding none that is skewed may well be chance.
_ENOUGH_TO_TRUST_FALLBACK = 30


def interval(tally: Tally, estimate: float) -> tuple[float, float]:
    """The interval around `estimate`, the bipol of a tally with at least one sample."""
    if not tally.flagged:
        return 0.0, 1 - _TAIL ** (1 / tally.samples)  # the exact binomial bound

    rng = np.random.default_rng(_SEED)
    corpus = rng.beta(tally.flagged + _PRIOR, tally.samples - tally.flagged + _PRIOR, _DRAWS)
    lower = upper = corpus * _draw_sentence_levels(tally.skews, rng)
    if not any(tally.skews):  # no skew above 0, so equation 1a falls back to the corpus level
        upper = corpus
        if tally.flagged >= _ENOUGH_TO_TRUST_FALLBACK:
            lower = corpus
    low, high = float(np.quantile(lower, _TAIL)), float(np.quantile(upper, 1 - _TAIL))
    return min(low, estimate), max(high, estimate)


def _draw_sentence_levels(
    skews: Counter[Fraction], rng: np.random.Generator
) -> NDArray[np.float64]:
    # Near-equal skews share a bin at their exact mean, which bounds the cost for any corpus.
    bins: dict[int, Counter[Fraction]] = defaultdict(Counter)
    for skew, count in skews.items():
        bins[round(skew * _SKEW_BINS)][skew] = count
    ordered = [bins[index] for index in sorted(bins)]
    values = [0.0, 1.0, *(float(equations.mean_skew(part, part.total())) for part in ordered)]
    weights = [_PRIOR, _PRIOR, *(part.total() for part in ordered)]
    levels: NDArray[np.float64] = (rng.dirichlet(weights, _DRAWS) * values).sum(axis=1)
    return levels
