"""How often the 95% interval holds the truth, and the test errs, when texts come in clusters."""

import argparse
from collections import Counter
from fractions import Fraction

import numpy as np

from bipol_metric.metric import clusters
from bipol_metric.metric.difference import Difference
from bipol_metric.metric.result import scores
from bipol_metric.metric.tally import Tally
from bipol_metric.text.tables import table

SKEWED = 0.8  # of the flagged texts have a skew of 1, and the rest 0
# The share flagged, the clusters, the spread of their sizes' logarithm, and the correlation in one.
DESIGNS = [
    *((0.2, count, spread, 0.3) for count in (10, 30) for spread in (0.0, 1.0)),
    (0.2, 200, 1.0, 0.3),
    (0.2, 200, 1.0, 0.001),
    (0.05, 30, 1.0, 0.3),
]


def corpus(
    rng: np.random.Generator, share: float, count: int, spread: float, correlation: float
) -> Tally:
    sizes = np.ceil(rng.lognormal(np.log(20), spread, count)).astype(int)
    weight = 1 / correlation - 1
    flagged = rng.binomial(sizes, rng.beta(share * weight, (1 - share) * weight, count))
    skewed = rng.binomial(flagged, SKEWED)
    skews = Counter({Fraction(1): int(skewed.sum()), Fraction(0): int((flagged - skewed).sum())})
    tally = Tally(samples=int(sizes.sum()), flagged=int(flagged.sum()), skews=+skews)
    names = rng.integers(2**62, size=count).astype(str).tolist()
    sums = sizes, flagged, flagged, skewed * clusters.SKEW_STEPS
    for measure, amounts in zip(clusters.CORE[1:], sums, strict=True):
        tally.clusters.update({(x, measure): int(n) for x, n in zip(names, amounts, strict=True)})
    return tally


def trial(a: Tally, b: Tally, share: float) -> list[bool]:
    """The test shown is the t-test alone. The product's also takes the permutation test's p."""
    first, second = scores(a), scores(b)
    ignoring = scores(Tally(samples=a.samples, flagged=a.flagged, skews=a.skews))
    held = [x["bipol_low"] <= share * SKEWED <= x["bipol_high"] for x in (ignoring, first)]
    gap = second["bipol"] - first["bipol"]
    sides = [(clusters.Clusters(side), clusters.bipol_slopes(side)) for side in (a, b)]
    found = clusters.widened(Difference(first["bipol"], second["bipol"], gap, gap, gap, 0), sides)
    return [*held, found.p_value < 0.05]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000)
    trials, rng = parser.parse_args().trials, np.random.default_rng(1)
    rows = [["flagged", "clusters", "sizes", "correlation"]]
    rows[0] += ["holds, ignoring", "holds", "false differences"]
    for design in DESIGNS:
        share, count, spread, correlation = design
        found = [trial(corpus(rng, *design), corpus(rng, *design), share) for _ in range(trials)]
        about = [f"{share:.0%}", str(count), "uneven" if spread else "equal", f"{correlation:.1f}"]
        rows.append([*about, *(f"{rate:.1%}" for rate in np.mean(found, axis=0))])
    print(table(rows, "markdown", text_columns=4))


if __name__ == "__main__":
    main()
