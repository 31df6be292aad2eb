"""From labels on a stratified sample to corrected figures, by a stratified Bayesian bootstrap.

The model only sorts the texts into cells and the labels say what each cell holds, so a poor model
makes the interval wider and not wrong.
"""

from typing import Any, NamedTuple

import numpy as np

from bipol_metric.metric import equations
from bipol_metric.metric.resampling import DRAWS, PRIOR, SEED, TAIL
from bipol_metric.text.arrays import Floats, Ints, Mask

_FEWEST_IN_A_POOL = 6  # labels
_SKEW_BINS = 20
_ENOUGH_TO_TRUST_FALLBACK = 30  # biased texts, as for the uncorrected interval


class Checked(NamedTuple):
    """One entry for each labelled text."""

    cells: Ints
    weights: Floats  # the texts that it stands for in the draw
    biased: Floats  # the share of its raters who said so
    skews: Floats  # NaN if it has none

    def take(self, chosen: Ints | Mask) -> "Checked":
        return Checked(self.cells[chosen], *(column[chosen] for column in self[1:]))


class _Unseen(NamedTuple):
    """A biased text and an unbiased one that the labels may have missed."""

    flagged: bool
    prior: float  # how much of each
    weight: float


def cells_of(strata: Ints, flagged: Mask) -> Ints:
    """Strata, split at the threshold. Odd cells are flagged."""
    return 2 * strata + flagged


def weights_of(labelled: Ints, strata: Ints) -> Floats:
    """From the stratum of each labelled text, and of each text."""
    weights: Floats = np.bincount(strata)[labelled] / np.bincount(labelled)[labelled]
    return weights


def estimate(
    sizes: Ints, checked: Checked, draws: int = DRAWS, design_effect: float = 1.0
) -> dict[str, Any]:
    """`sizes` counts all the texts of each cell, in the corpus or in one group.

    The `design_effect` of clusters makes the corpus a less sure sample of its source. It does not
    touch the draw from the corpus, which takes no notice of clusters.
    """
    rng = np.random.default_rng(SEED)
    pool_of_cell = _pools(sizes, np.bincount(checked.cells, minlength=len(sizes)))
    pool_sizes, pools = np.bincount(pool_of_cell, sizes), pool_of_cell[checked.cells]
    weights = checked.weights * (pool_sizes / np.bincount(pools, checked.weights))[pools]
    votes = _votes(checked.biased, checked.cells % 2, checked.skews)
    point = weights @ votes / sizes.sum()

    # Each label's weight is drawn anew, and so is each pool's, since the corpus is a sample too.
    pool_draws = rng.standard_gamma(pool_sizes / design_effect, (draws, len(pool_sizes)))
    pool_draws /= pool_draws.sum(axis=1, keepdims=True)
    sums = np.zeros((draws, votes.shape[1]))
    for pool, unseen in enumerate(_unseen(sizes, pools, checked.cells % 2, weights)):
        inside = pools == pool
        worth = 1 / (1 + (design_effect - 1) * inside.sum() / pool_sizes[pool])
        shares = _redrawn(votes[inside], weights[inside], worth, unseen, draws, rng)
        sums += pool_draws[:, pool, None] * shares
    return _figures(point, sums, weights / sizes.sum(), checked, rng)


def _votes(biased: Floats, flagged: Any, skews: Floats) -> Floats:
    """What each text adds to the sums behind the figures."""
    with_skew = biased * ~np.isnan(skews)
    columns = (biased, flagged, biased * flagged, with_skew, with_skew * np.nan_to_num(skews))
    return np.column_stack(columns)


def _pools(sizes: Ints, labels: Ints) -> Ints:
    """Joins neighbouring cells until each pool has enough labels to tell its own spread."""
    pools, pool, held = np.zeros_like(sizes), 0, 0
    for cell, count in enumerate(labels.tolist()):
        is_full = held >= _FEWEST_IN_A_POOL and labels[cell:].sum() >= _FEWEST_IN_A_POOL
        if is_full and sizes[cell]:
            pool, held = pool + 1, 0
        pools[cell], held = pool, held + count
    return pools


def _unseen(sizes: Ints, pools: Ints, flagged: Ints, weights: Floats) -> list[list[_Unseen]]:
    """Jeffreys' half text, once among the flagged pools and once among the others.

    Half a text in every pool would swamp a rare share. It goes mostly where a label stands for
    most texts, since that is where an unseen error would matter.
    """
    is_flagged = np.bincount(pools, flagged) > np.bincount(pools) / 2
    heavy = np.bincount(pools, weights**2)
    priors = PRIOR * heavy / np.bincount(is_flagged, heavy)[is_flagged.astype(int)]
    unseen = [
        [_Unseen(side, priors[pool], weights[pools == pool].max())]
        for pool, side in enumerate(is_flagged.tolist())
    ]
    if is_flagged.all() or not is_flagged.any():
        # The other side has no pool of its own, and would seem to hold no biased text for sure.
        side = not is_flagged[0]
        nearest = unseen[-1 if side else 0]
        texts = max(1, sizes[int(side) :: 2].sum())
        nearest.append(_Unseen(side, PRIOR, min(nearest[0].weight, texts)))
    return unseen


def _redrawn(
    votes: Floats,
    weights: Floats,
    worth: float,
    unseen: list[_Unseen],
    draws: int,
    rng: np.random.Generator,
) -> Floats:
    """Draws of one pool's mean vote. A label is `worth` up to one independent text."""
    # Texts that are alike are drawn as one, which bounds the cost.
    described = np.column_stack([np.ceil(votes * _SKEW_BINS), weights])
    kinds = np.unique(described, axis=0, return_inverse=True)[1].ravel()
    counts = np.bincount(kinds)
    means = np.column_stack([np.bincount(kinds, column) / counts for column in (*votes.T, weights)])
    sides, priors, heaviness = np.repeat(np.array(unseen), 2, axis=0).T
    missed = _votes(np.resize([0.0, 1.0], len(sides)), sides, np.full(len(sides), np.nan))
    # The plain bootstrap's variance is too low by (n - 1) / (n + 1), which this undoes.
    shapes = np.append(worth * counts * max(len(votes) - 2, 1) / len(votes), priors)
    drawn = rng.standard_gamma(shapes, (draws, len(shapes)))
    drawn *= np.append(means[:, -1], heaviness)
    shares: Floats = drawn @ np.vstack([means[:, :-1], missed]) / drawn.sum(axis=1, keepdims=True)
    return shares


def _figures(
    point: Floats, sums: Floats, weights: Floats, checked: Checked, rng: np.random.Generator
) -> dict[str, Any]:
    share, flagged, right, with_skew, skew = np.clip(point, 0, 1).tolist()
    level = skew / with_skew if with_skew else 0.0
    shares, all_flagged, all_right, all_with_skew, all_skew = sums.T
    typical = np.average(weights, weights=checked.biased if share else None)
    even, one_sided = typical * rng.standard_gamma(PRIOR, (2, len(sums)))
    levels = (all_skew + one_sided) / (all_with_skew + even + one_sided)
    lower = upper = shares * levels
    if not level:
        upper = shares
        lower = upper if checked.biased.sum() >= _ENOUGH_TO_TRUST_FALLBACK else lower
    score = float(equations.bipol(np.array(share), np.array(level)))
    tiny = np.finfo(float).tiny
    precisions, recalls = (all_right / np.maximum(of, tiny) for of in (all_flagged, shares))
    return {
        **_with_interval("corpus_level", share, shares, shares),
        "sentence_level": level,
        **_with_interval("bipol", score, lower, upper),
        **_with_interval("precision", right / flagged if flagged else None, precisions, precisions),
        **_with_interval("recall", right / share if share else None, recalls, recalls),
        "labels": len(weights),
    }


def _with_interval(name: str, value: float | None, lower: Floats, upper: Floats) -> dict[str, Any]:
    low = high = None
    if value is not None:
        low = min(float(np.quantile(lower, TAIL)), value)
        high = max(float(np.quantile(upper, 1 - TAIL)), value)
    return {name: value, f"{name}_low": low, f"{name}_high": high}
