import pytest
from interval_coverage import SKEWS, coverage

from bipol_metric import score


@pytest.mark.parametrize("population", SKEWS)
def test_covers_the_truth_about_95_times_in_100(population):
    assert 0.92 <= coverage(1000, 0.2, SKEWS[population], trials=400) <= 0.98


@pytest.mark.parametrize("population", SKEWS)
def test_is_not_too_narrow_with_a_handful_of_flags(population):
    assert coverage(250, 0.02, SKEWS[population], trials=300) >= 0.92


def test_with_nothing_flagged_the_upper_end_is_the_exact_binomial_bound():
    result = score(["x"] * 100, flags=[0] * 100)
    assert (result.bipol_low, round(result.bipol_high, 4)) == (0, 0.0362)


def test_a_hundred_times_the_texts_narrow_it_tenfold():
    def width(copies):
        result = score(["she", "she he", "x", "x"] * copies, flags=[1, 1, 1, 0] * copies)
        return result.bipol_high - result.bipol_low

    assert width(25) / width(2500) == pytest.approx(10, rel=0.1)
