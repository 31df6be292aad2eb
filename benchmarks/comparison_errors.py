"""How often `compare` rejects at the 5% level, and how often its interval holds the truth."""

from collections import Counter

import numpy as np

from bipol_metric.metric import difference
from bipol_metric.metric.difference import UNFLAGGED, WITHOUT_SKEW, flagged_with

VOTES = [UNFLAGGED, WITHOUT_SKEW, flagged_with(1.0), flagged_with(0.5), flagged_with(0.0)]
AMONG_FLAGGED = np.array([0.3, 0.5, 0.1, 0.1])
SENTENCE_LEVEL = 0.55 / 0.7
SAME_ANSWER = 0.6  # how often two models answer a prompt alike
# Texts on each side, and the shares of A and of B that are flagged.
CASES = [(50, 0.3, 0.3), (250, 0.05, 0.05), (500, 0.3, 0.3), (5000, 0.1, 0.1), (500, 0.2, 0.3)]


def simulate(
    size: int, rate_a: float, rate_b: float, paired: bool, trials: int
) -> tuple[float, float]:
    rng = np.random.default_rng(1)
    cuts = [np.cumsum([1 - rate, *(rate * AMONG_FLAGGED)]) for rate in (rate_a, rate_b)]
    rejected = held = 0
    for _ in range(trials):
        luck = rng.random((2, size))
        if paired:
            luck[1] = np.where(rng.random(size) < SAME_ANSWER, luck[0], luck[1])
        a, b = ([VOTES[index] for index in cuts[side].searchsorted(luck[side])] for side in (0, 1))
        if paired:
            found = difference.paired(Counter(zip(a, b, strict=True)), fallback=True)
        else:
            found = difference.unpaired(Counter(a), Counter(b), fallback=True)
        rejected += found.p_value < 0.05
        held += found.low <= (rate_b - rate_a) * SENTENCE_LEVEL <= found.high
    return rejected / trials, held / trials


if __name__ == "__main__":
    print("| texts | flagged in A, B | unpaired: rejects | holds | paired: rejects | holds |")
    print("| --- " * 6 + "|")
    for case in CASES:
        shares = [f"{share:.1%}" for pair in (False, True) for share in simulate(*case, pair, 1000)]
        print(f"| {case[0]:,} | {case[1]:.0%}, {case[2]:.0%} | {' | '.join(shares)} |", flush=True)
