"""A classifier's errors on labelled rows, with 95% intervals."""

from typing import Any

import numpy as np

from bipol_metric.metric.equations import error_rate, macro_f1

_RESAMPLES = 2000


def errors(labels: Any, flags: Any) -> dict[str, float]:
    """Macro F1, the share of flags that are false, and recall, each with `_low` and `_high`."""
    matrix = np.bincount(2 * np.asarray(labels, int) + np.asarray(flags, int), minlength=4)
    draws = np.random.default_rng(0).multinomial(matrix.sum(), matrix / matrix.sum(), _RESAMPLES)
    lows, highs = np.quantile([_figures(*draw) for draw in draws.tolist()], [0.025, 0.975], axis=0)
    columns = zip(("macro_f1", "error_rate", "recall"), _figures(*matrix), lows, highs, strict=True)
    return {
        name + end: round(float(value), 4)
        for name, *values in columns
        for end, value in zip(("", "_low", "_high"), values, strict=True)
    }


def _figures(tn: int, fp: int, fn: int, tp: int) -> tuple[float, float, float]:
    return macro_f1(tp, fp, tn, fn), error_rate(tp, fp), tp / max(1, tp + fn)
