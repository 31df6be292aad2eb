"""Equations 1a to 1c of Adewumi et al. 2023, in exact fractions."""

from collections.abc import Collection, Mapping
from fractions import Fraction
from typing import Any, Literal, TypeVar

from numpy.typing import NDArray

Empty = Literal["skip", "zero"]
Level = TypeVar("Level", Fraction, NDArray[Any])


def axis_skew(largest: int, second_largest: int, total: int) -> Fraction:
    """From the numbers of hits of an axis's types, for an axis with at least one hit.

    >>> axis_skew(3, 1, 5)
    Fraction(2, 5)
    """
    return Fraction(largest - second_largest, total)


def text_skew(hit_axes: Collection[Fraction], axis_count: int, empty: Empty) -> Fraction | None:
    """The mean over a text's axes; None if the text is left out of the sentence level.

    >>> skews = [Fraction(1), Fraction(1, 2)]
    >>> text_skew(skews, 3, "skip"), text_skew(skews, 3, "zero"), text_skew([], 3, "skip")
    (Fraction(3, 4), Fraction(1, 2), None)
    """
    divisor = len(hit_axes) if empty == "skip" else axis_count
    return sum(hit_axes, Fraction(0)) / divisor if divisor else None


def mean_skew(histogram: Mapping[Fraction, int], texts: int) -> Fraction:
    """Equation 1c's outer mean, from skew -> number of texts. With no text it is 0.

    >>> mean_skew({Fraction(1): 2, Fraction(1, 2): 2}, 4)
    Fraction(3, 4)
    """
    total = sum((skew * count for skew, count in histogram.items()), Fraction(0))
    return total / texts if texts else Fraction(0)


def bipol(corpus_level: Level, sentence_level: Level) -> Level:
    """Equation 1a: b_c * b_s if b_s > 0, else b_c. It also takes arrays of draws.

    >>> bipol(Fraction(1, 5), Fraction(1, 2)), bipol(Fraction(1, 5), Fraction(0))
    (Fraction(1, 10), Fraction(1, 5))
    """
    score: Level = corpus_level * (sentence_level + (sentence_level == 0))
    return score


def error_rate(tp: int, fp: int) -> float:
    """The paper's error rate, fp / (fp + tp): the share of flags that are false.

    >>> round(error_rate(tp=19_557, fp=7_960), 4)
    0.2893
    """
    return fp / (fp + tp) if fp else 0.0


def macro_f1(tp: int, fp: int, tn: int, fn: int) -> float:
    """The mean F1 of the classes that occur among the labels or the flags.

    >>> macro_f1(tp=1, fp=1, tn=1, fn=1)
    0.5
    """
    scores = [2 * right / (2 * right + fp + fn) for right in (tp, tn) if right + fp + fn]
    return sum(scores) / len(scores)
