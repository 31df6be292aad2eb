"""The difference between two corpora: a permutation test and a Bayesian bootstrap.

Both work on histograms of what each text adds to a score, so their cost does not grow with the
corpus.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bipol_metric.metric import equations
from bipol_metric.metric.resampling import DRAWS, PRIOR, SEED, TAIL

_SKEW_BINS = 40
_ROUNDING = 1e-12

Array = NDArray[Any]


class Vote(NamedTuple):
    """What one row adds to the four sums behind a score."""

    sample: int = 1
    flagged: int = 0
    has_skew: int = 0
    skew: float = 0.0


BLANK, UNFLAGGED, WITHOUT_SKEW = Vote(sample=0), Vote(), Vote(flagged=1)


def flagged_with(skew: float) -> Vote:
    return Vote(1, 1, 1, skew)


class Difference(NamedTuple):
    a: float
    b: float
    difference: float  # b - a
    low: float
    high: float
    p_value: float


def unpaired(a: Mapping[Vote, int], b: Mapping[Vote, int], fallback: bool) -> Difference:
    """`fallback` is equation 1a's. Without it, the score is the mean skew over all samples."""
    rng = np.random.default_rng(SEED)
    binned = _bins([*a.items(), *b.items()])
    tops = [_top(side, binned, fallback) for side in (a, b)]
    votes = sorted({*binned.values(), UNFLAGGED, *tops})
    features = np.array(votes, dtype=float)
    counts = np.zeros((2, len(votes)), dtype=np.int64)
    for side, histogram in enumerate((a, b)):
        for vote, count in histogram.items():
            counts[side, votes.index(binned[vote])] += count

    def gap(first: Array, second: Array) -> Array:
        return _score(second @ features, fallback) - _score(first @ features, fallback)

    pooled = counts.sum(0)
    shuffled = rng.multivariate_hypergeometric(pooled, counts[0].sum(), DRAWS)
    priors = [[PRIOR * (vote in (UNFLAGGED, top)) for vote in votes] for top in tops]
    drawn = [rng.standard_gamma(weights, (DRAWS, len(votes))) for weights in counts + priors]
    observed = float(gap(*counts))
    return _conclude(a, b, fallback, observed, gap(shuffled, pooled - shuffled), gap(*drawn))


def paired(pairs: Mapping[tuple[Vote, Vote], int], fallback: bool) -> Difference:
    """Under the null hypothesis, the two texts of a pair could as well be swapped."""
    rng = np.random.default_rng(SEED)
    a, b = Counter[Vote](), Counter[Vote]()
    for (first, second), count in pairs.items():
        a[first] += count
        b[second] += count
    binned = _bins([*a.items(), *b.items()])
    joint = Counter[tuple[Vote, Vote]]()
    for (first, second), count in pairs.items():
        joint[binned[first], binned[second]] += count
    extremes = [(_top(a, binned, fallback), UNFLAGGED), (UNFLAGGED, _top(b, binned, fallback))]
    kinds = sorted({*joint, *extremes})
    counts = np.array([joint[kind] for kind in kinds])
    left, right = np.array(kinds, dtype=float).transpose(1, 0, 2)

    def gap(kept: Array, swapped: Array) -> Array:
        first, second = kept @ left + swapped @ right, kept @ right + swapped @ left
        return _score(second, fallback) - _score(first, fallback)

    none = np.zeros_like(counts)
    swaps = rng.binomial(counts, 0.5, (DRAWS, len(kinds)))
    weights = counts + [PRIOR * (kind in extremes) for kind in kinds]
    drawn = rng.standard_gamma(weights, (DRAWS, len(kinds)))
    observed = float(gap(counts, none))
    return _conclude(a, b, fallback, observed, gap(counts - swaps, swaps), gap(drawn, none))


def holm(p_values: list[float]) -> list[float]:
    """Adjusted for testing them all at once.

    >>> holm([0.04, 0.01, 0.5])
    [0.08, 0.03, 0.5]
    """
    adjusted, highest = list(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, min(1.0, (len(p_values) - rank) * p_values[index]))
        adjusted[index] = highest
    return adjusted


def _score(sums: Array, fallback: bool) -> Array:
    samples, flagged, with_skew, skew = np.moveaxis(sums, -1, 0)
    share = flagged / np.maximum(samples, _ROUNDING)
    mean_skew = skew / np.maximum(with_skew, _ROUNDING)
    score: Array = equations.bipol(share, mean_skew) if fallback else share * mean_skew
    return score


def _conclude(
    a: Mapping[Vote, int],
    b: Mapping[Vote, int],
    fallback: bool,
    observed: float,
    under_null: Array,
    drawn: Array,
) -> Difference:
    totals = ([np.array(vote) * side[vote] for vote in sorted(side)] for side in (a, b))
    first, second = (float(_score(np.sum(parts, axis=0), fallback)) for parts in totals)
    exact = second - first
    # `observed` is from binned skews, like the draws; the interval moves to the exact value.
    low, high = np.quantile(drawn, [TAIL, 1 - TAIL]) + exact - observed
    as_extreme = int((np.abs(under_null) >= abs(observed) - _ROUNDING).sum())
    p_value = (as_extreme + 1) / (DRAWS + 1)
    return Difference(
        first, second, exact, min(float(low), exact), max(float(high), exact), p_value
    )


def _bins(counted: Iterable[tuple[Vote, int]]) -> dict[Vote, Vote]:
    """Near-equal skews share their mean. A skew of 0 stays apart, for the fallback."""
    bins: dict[tuple[float, ...], Counter[Vote]] = defaultdict(Counter)
    for vote, count in counted:
        bins[*vote[:3], math.ceil(vote.skew * _SKEW_BINS)][vote] += count
    binned = {}
    for part in bins.values():
        mean = math.fsum(vote.skew * count for vote, count in part.items()) / max(1, part.total())
        binned.update({vote: vote._replace(skew=mean) for vote in part})
    return binned


def _top(side: Mapping[Vote, int], binned: Mapping[Vote, Vote], fallback: bool) -> Vote:
    """The vote that would raise this side's score most."""
    if fallback and not any(vote.skew for vote in side):
        return WITHOUT_SKEW
    return flagged_with(max(vote.skew for vote in binned.values()) or 1.0)
