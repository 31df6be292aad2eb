"""Gaps, intervals and tests on tables of frames by groups, with NaN where there is no answer.

The frame is the unit: its answers share a wording, so they are not independent.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from bipol_metric.metric.resampling import DRAWS, PRIOR, SEED, TAIL

Floats = NDArray[np.float64]
LEVEL = 2 * TAIL
_DIGITS = 9  # sums that differ only by rounding are ties


def mean(values: Floats) -> float | None:
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else None


def contrasts(table: Floats) -> Floats:
    """Each cell minus the mean of the frame's other cells.

    >>> contrasts(np.array([[1, 0, 0.5], [1, np.nan, np.nan]])).tolist()
    [[0.75, -0.75, 0.0], [nan, nan, nan]]
    """
    others = (~np.isnan(table)).sum(axis=1, keepdims=True) - 1
    rest = np.nansum(table, axis=1, keepdims=True) - table
    found: Floats = table - rest / np.where(others > 0, others, np.nan)
    return found


def interval(differences: Floats) -> tuple[float, float] | tuple[None, None]:
    """A 95% interval for the mean, by a Bayesian bootstrap over the frames."""
    known = differences[~np.isnan(differences)]
    if not len(known):
        return None, None
    values, counts = np.unique(known.round(_DIGITS), return_counts=True)
    weights = np.random.default_rng(SEED).dirichlet([PRIOR, PRIOR, *counts], DRAWS)
    low, high = np.quantile((weights * [-1, 1, *values]).sum(axis=1), [TAIL, 1 - TAIL])
    return float(min(low, known.mean())), float(max(high, known.mean()))


def gap_p_values(tables: Sequence[Floats]) -> Floats:
    """For each group of each table of contrasts, whether it is treated worse than the others.

    The test shuffles each frame's answers among the groups that answered. It is one-sided, or
    one mistreated group would make all the others of its axis differ too.
    """
    random, sums = np.random.default_rng(SEED), []
    for table in tables:
        shuffled = np.zeros((DRAWS, table.shape[1]))
        for frame in table[np.nansum(abs(table), axis=1) > 0]:
            answered = np.flatnonzero(~np.isnan(frame))
            shuffled[:, answered] += random.permuted(np.tile(frame[answered], (DRAWS, 1)), axis=1)
        shuffled[0] = np.nansum(table, axis=0)
        sums.append(shuffled)
    return _adjusted(np.hstack(sums))


def change_p_values(changes: Floats) -> Floats:
    """For each column of B minus A, two-sided, by letting A and B trade places frame by frame."""
    signs = np.random.default_rng(SEED).choice([-1.0, 1.0], (DRAWS, len(changes)))
    signs[0] = 1
    return _adjusted(abs(signs @ np.nan_to_num(changes)))


def _adjusted(statistics: Floats) -> Floats:
    """Westfall and Young's minP, for a table of draws by tests whose first draw is the real one."""
    as_large = np.column_stack(
        [DRAWS - np.searchsorted(np.sort(draws), draws) for draws in statistics.round(_DIGITS).T]
    )
    adjusted: Floats = (as_large.min(axis=1, keepdims=True) <= as_large[0]).mean(axis=0)
    return adjusted
