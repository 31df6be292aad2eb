from math import comb

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bipol_metric.metric.standing_out import standing_out, upper_tail


@given(*[st.integers(0, 40)] * 4)
def test_the_tail_is_the_hypergeometric_one(a, b, c, d):
    ways = sum(comb(a + b, k) * comb(c + d, a + c - k) for k in range(a, a + c + 1))
    assert upper_tail(a, b, c, d) == pytest.approx(ways / comb(a + b + c + d, a + c))


def test_equal_groups_are_seldom_marked():
    random, sizes, marked = np.random.default_rng(0), [1, 3, 20, 500] * 20, 0
    for flagged in random.binomial(sizes, 0.05, (200, len(sizes))).tolist():
        pairs = enumerate(zip(sizes, flagged, strict=True))
        marked += bool(standing_out({at: {"samples": n, "flagged": k} for at, (n, k) in pairs}))
    assert marked <= 10


def test_clustered_texts_count_for_less():
    usual, high = {"samples": 1000, "flagged": 50}, {"samples": 40, "flagged": 10}
    assert standing_out({"usual": usual, "high": high}) == {"high"}
    assert not standing_out({"usual": usual, "high": high | {"share_design_effect": 10}})
