"""How much less certain a figure is when samples come in clusters, such as one author's texts.

Every figure is a function of a few sums, so its cluster-robust variance needs only the sums of
products of each cluster's own sums. Those are whole numbers, and add like the rest of a tally.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from bipol_metric.metric.difference import Difference
from bipol_metric.metric.resampling import SEED, TAIL
from bipol_metric.metric.tally import Tally
from bipol_metric.text.arrays import Floats

ONE, SAMPLES, FLAGGED, WITH_SKEW, SKEW = CORE = ("one", "samples", "flagged", "with skew", "skew")
SQUARE = "samples squared"  # for the third and fourth moments of the clusters' sizes
SKEW_STEPS = 1000  # skews are summed in thousandths
OPEN_ROW = "row "
_FEW_CLUSTERS = 10
_T_DRAWS, _NEARLY_NORMAL = 40_000, 100

Moments = Counter[tuple[str, str]]
Slopes = Mapping[str, float]  # how a figure changes with each sum


def axis_sum(axis: str) -> str:
    return f"skew on {axis}"


def target_sum(axis: str) -> str:
    return f"attacks on {axis}"


def is_needed(first: str, second: str) -> bool:
    """Of two sums, in sorted order: whether any figure depends on both."""
    return first == second or SAMPLES in (first, second) or (first in CORE and second in CORE)


class Spread(NamedTuple):
    """A figure's variance, without the bias that few clusters give it (CR2)."""

    variance: float
    freedom: int
    raised_by: float  # that correction


class Clusters:
    """A tally's clusters. Where they are unknown, or there is only one, each sample is its own."""

    def __init__(self, tally: Tally) -> None:
        self.tally = tally
        self.named: dict[str, dict[str, int]] = defaultdict(lambda: {ONE: 1})
        for (name, measure), amount in tally.clusters.items():
            self.named[name][measure] = amount
        patterns = Counter(frozenset(sums.items()) for sums in self.named.values())
        self._moments = tally.cluster_moments + _moments((dict(p), n) for p, n in patterns.items())
        self.count = self._moments[ONE, ONE]
        self.are_known = 0 < self._moments[ONE, SAMPLES] == tally.samples
        self.apply = self.are_known and 1 < self.count < tally.samples

    def design_effect(self, slopes: Slopes) -> float:
        """The factor by which the samples count for less (Korn and Graubard 1998)."""
        if not self.apply:
            return 1.0
        samples = self.tally.samples
        # If a cluster's texts were all alike, the figure itself would tell its variance.
        effect = self._mean_size * _widening(self.freedom, samples)
        if independent := self._independent(slopes):
            found = self.spread(slopes)
            # Raised twice, as in the jackknife (CR3): too low a share also varies too little.
            ratio = min(max(1.0, found.variance * found.raised_by / independent), self._mean_size)
            effect = min(effect, ratio * _widening(found.freedom, samples))
        return round(min(effect, samples), 2)

    @property
    def freedom(self) -> int:
        """By the sizes alone: fewer if some clusters are much larger than the rest."""
        return max(1, round(self.tally.samples / self._mean_size) - 1)

    def spread(self, slopes: Slopes) -> Spread:
        """Satterthwaite's freedom, at the correlation that the clusters show (Imbens and Kolesár).

        The more alike a cluster's texts are, the more the few largest clusters decide.
        """
        samples, raised_by = self.tally.samples, (self.freedom + 1) / self.freedom
        if not self.apply:
            variance = _variance(_each_alone(self.tally), slopes)
            return Spread(variance * raised_by, self.freedom, raised_by)
        variance, independent = _variance(self._moments, slopes), self._independent(slopes)
        effect = variance * raised_by / independent if independent else self._mean_size
        alike = min(1.0, max(0.0, (effect - 1) / (self._mean_size - 1)))
        apart = 1 - alike
        # A cluster of n samples varies as apart * n + alike * n**2.
        squares, cubes = (self._moments[SAMPLES, name] for name in (SAMPLES, SQUARE))
        fourths = self._moments[SQUARE, SQUARE]
        total = apart * samples + alike * squares
        leverage = (apart * squares + alike * cubes) / (total * samples)
        raised_by = 1 / (1 - 2 * leverage + squares / samples**2)
        evenness = total**2 / (apart**2 * squares + 2 * apart * alike * cubes + alike**2 * fourths)
        return Spread(variance * raised_by, max(1, round(evenness) - 1), raised_by)

    @property
    def _mean_size(self) -> float:
        """Of the cluster that a sample is in."""
        return self._moments[SAMPLES, SAMPLES] / self.tally.samples if self.apply else 1.0

    def _independent(self, slopes: Slopes) -> float:
        """The variance without clusters; 0 where only rounding is left of it."""
        samples = self.tally.samples
        variance = _variance(_each_alone(self.tally), slopes) * samples / (samples - 1)
        return variance if variance > 1e-9 * slopes[SAMPLES] ** 2 else 0.0


def design_effects(tally: Tally) -> dict[str, float]:
    """A result's figures on its clusters, if it has any."""
    if not (tally.clusters or tally.cluster_moments) or not (found := Clusters(tally)).are_known:
        return {}
    return {
        "clusters": found.count,
        "design_effect": found.design_effect(bipol_slopes(tally)),
        "share_design_effect": found.design_effect(share_slopes(tally, FLAGGED, tally.flagged)),
    }


def cluster_cautions(tally: Tally) -> Iterator[str]:
    if not (tally.clusters or tally.cluster_moments):
        return
    found, independent = Clusters(tally), "so the intervals take the samples as independent."
    if not found.are_known:
        yield f"Only some of the parts were scored in clusters, {independent}"
    elif found.count == 1 < tally.samples and found.named:
        yield f"All samples are in one cluster, {independent}"
    elif found.apply and found.named and found.freedom < _FEW_CLUSTERS:
        yield (
            f"A few clusters hold most of the samples ({found.count:,} clusters in all), "
            "so the intervals are wide and rough."
        )


def close_rows(tally: Tally) -> None:
    """When every batch is in, rows that were named only to be found across batches are whole."""
    for part in (tally, *tally.groups.values()):
        rows: dict[str, dict[str, int]] = defaultdict(lambda: {ONE: 1})
        for name, measure in [key for key in part.clusters if key[0].startswith(OPEN_ROW)]:
            rows[name][measure] = part.clusters.pop((name, measure))
        if rows:
            part.cluster_moments.update(_moments((sums, 1) for sums in rows.values()))


def bipol_slopes(tally: Tally) -> Slopes:
    skew = float(sum(value * count for value, count in tally.skews.items()))
    if not skew:
        return share_slopes(tally, FLAGGED, tally.flagged)
    with_skew = tally.skews.total()
    score = tally.flagged / tally.samples * skew / with_skew
    sums = {SAMPLES: -tally.samples, FLAGGED: tally.flagged, WITH_SKEW: -with_skew}
    return {name: score / total for name, total in (sums | {SKEW: skew * SKEW_STEPS}).items()}


def share_slopes(tally: Tally, measure: str, total: float, steps: int = 1) -> Slopes:
    """For a `total` over the number of samples, which `measure` sums in `steps` to the unit."""
    return {measure: 1 / (steps * tally.samples), SAMPLES: -total / tally.samples**2}


def widened(found: Difference, sides: Iterable[tuple[Clusters, Slopes]]) -> Difference:
    """No surer than a cluster-robust t-test. A name on both sides is one cluster."""
    (a, a_slopes), (b, b_slopes) = sides
    if not (a.apply or b.apply):
        return found
    first, second = a.spread(a_slopes), b.spread(b_slopes)
    shared = a.named.keys() & b.named.keys() if a.apply and b.apply else set()
    together = math.fsum(
        _influence(a.named[name], a_slopes) * _influence(b.named[name], b_slopes) for name in shared
    )
    together *= math.sqrt(first.raised_by * second.raised_by)
    error = math.sqrt(max(0.0, first.variance + second.variance - 2 * together))
    freedom = min(first.freedom, second.freedom) if shared else _welch(first, second)
    reach = _t_bound(freedom) * error
    as_extreme = float(
        np.mean(_t_sizes(min(freedom, _NEARLY_NORMAL)) * error > abs(found.difference))
    )
    return found._replace(
        low=max(-1.0, min(found.low, found.difference - reach)),
        high=min(1.0, max(found.high, found.difference + reach)),
        p_value=max(found.p_value, as_extreme),
    )


def _welch(*sides: Spread) -> int:
    doubt = sum(side.variance**2 / side.freedom for side in sides)
    return max(1, round(sum(side.variance for side in sides) ** 2 / doubt)) if doubt else 1


def _widening(freedom: int, samples: int) -> float:
    return max(1.0, _t_bound(freedom) / _t_bound(samples - 1)) ** 2


def _influence(sums: Mapping[str, int], slopes: Slopes) -> float:
    return sum(sums.get(measure, 0) * slope for measure, slope in slopes.items())


def _variance(moments: Moments, slopes: Slopes) -> float:
    pairs = ((a, b) for a in slopes for b in slopes)
    return max(
        0.0, math.fsum(slopes[a] * slopes[b] * moments[min(a, b), max(a, b)] for a, b in pairs)
    )


def _moments(clusters: Iterable[tuple[Mapping[str, int], int]]) -> Moments:
    """From each kind of cluster's sums, and how many there are of it."""
    moments = Moments()
    for own, times in clusters:
        sums = {**own, SQUARE: own[SAMPLES] ** 2}
        for first in sums:
            for second in sums:
                if first <= second and is_needed(first, second):
                    moments[first, second] += times * sums[first] * sums[second]
    return moments


def _each_alone(tally: Tally) -> Moments:
    """As if every sample were a cluster. The sums of one figure never meet another's."""
    flagged = {SAMPLES: 1, FLAGGED: 1}
    kinds = [(flagged, tally.flagged - tally.skews.total())]
    kinds += [
        ({**flagged, WITH_SKEW: 1, SKEW: round(skew * SKEW_STEPS)}, count)
        for skew, count in tally.skews.items()
    ]
    kinds += [
        ({SAMPLES: 1, axis_sum(axis): round(skew * SKEW_STEPS)}, count)
        for (axis, skew), count in tally.axis_skews.items()
    ]
    kinds += [({SAMPLES: 1, target_sum(axis): 1}, count) for axis, count in tally.targets.items()]
    moments = _moments(kinds)
    moments[SAMPLES, SAMPLES] = tally.samples
    return moments


def _t_bound(freedom: int) -> float:
    return float(_t_sizes(min(freedom, _NEARLY_NORMAL))[round((1 - 2 * TAIL) * _T_DRAWS)])


@lru_cache(maxsize=_NEARLY_NORMAL)
def _t_sizes(freedom: int) -> Floats:
    """Sorted draws of |t|. The normal part is the same at any freedom, for smooth ratios."""
    rng = np.random.default_rng(SEED)
    normal = np.abs(rng.standard_normal(_T_DRAWS))
    return np.sort(normal / np.sqrt(rng.chisquare(freedom, _T_DRAWS) / freedom))
