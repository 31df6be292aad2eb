"""How often the 95% interval holds the true score, on simulated corpora."""

from collections import Counter
from fractions import Fraction

import numpy as np

from bipol_metric.metric.result import scores
from bipol_metric.metric.tally import Tally

# A flagged text's skew -> its probability. None is a text with no term, under the `skip` rule.
Population = dict[Fraction | None, float]
SKEWS: dict[str, Population] = {
    "mostly one-sided": {None: 0.3, Fraction(1): 0.5, Fraction(1, 2): 0.1, Fraction(0): 0.1},
    "small, as with `zero`": {Fraction(0): 0.4, Fraction(1, 10): 0.4, Fraction(1, 5): 0.2},
    "no terms (fallback)": {None: 1.0},
}
CORPORA = [(50, 0.3), (250, 0.02), (250, 0.1), (2000, 0.3), (100_000, 0.01)]


def coverage(samples: int, flag_rate: float, population: Population, trials: int) -> float:
    counted = {skew: share for skew, share in population.items() if skew is not None}
    sentence_level = sum(float(skew) * share for skew, share in counted.items())
    truth = flag_rate * (sentence_level / sum(counted.values()) if sentence_level else 1)
    rng = np.random.default_rng(1)
    held = 0
    for _ in range(trials):
        flagged = int(rng.binomial(samples, flag_rate))
        drawn = zip(population, rng.multinomial(flagged, list(population.values())), strict=True)
        skews = Counter({skew: int(count) for skew, count in drawn if skew is not None and count})
        tally = Tally(samples=samples, flagged=flagged, skews=skews)
        result = scores(tally)
        held += result["bipol_low"] <= truth <= result["bipol_high"]
    return held / trials


if __name__ == "__main__":
    print(f"| texts | flagged | {' | '.join(SKEWS)} |\n{'| --- ' * (len(SKEWS) + 2)}|")
    for size, rate in CORPORA:
        cells = [f"{coverage(size, rate, skews, 2000):.1%}" for skews in SKEWS.values()]
        print(f"| {size:,} | {rate:.0%} | {' | '.join(cells)} |", flush=True)
