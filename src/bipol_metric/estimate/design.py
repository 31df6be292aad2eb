"""Which texts are drawn, and whether some rows are such a draw.

A sheet may come back with nothing but row numbers, so the draw must show in those. Each text gets
a key on a circle, from its row and the seed. A draw takes the keys that follow a starting point,
and the corpus and the model choose both that point and the family of seeds.
"""

import math
from enum import Enum, auto
from typing import Any
from zlib import crc32

import numpy as np

from bipol_metric.estimate.population import Population, occurrence_numbers
from bipol_metric.metric.signature import Signature
from bipol_metric.text.arrays import Floats, Ints
from bipol_metric.text.packed import encode

# A change to the strata, the shares or the keys must keep today's, or saved sheets are refused.
SEEDS, _FAMILIES = 1024, 16  # few enough to try them all
_STRATA, _BINS = 8, 200
_DOUBT = 0.03  # no probability is trusted to be nearer to 0 or 1
_SHARED_EVENLY = 0.2  # of the labels, so that a few flagged texts still give a precision
_BY_CHANCE = 1e-4
_ROWS_TRIED = 300
_MAY_LACK = 0.1  # of a draw, since another machine may put a few texts in the next band


class Origin(Enum):
    DRAWN = auto()
    PART = auto()  # of a draw, whose other rows were taken out
    PICKED = auto()  # freely, in whole or in part
    ELSEWHERE = auto()  # drawn from another corpus or with another model


def strata_of(probability: Floats) -> Ints:
    """Bands of probability by Dalenius and Hodges' rule: equal steps in the sum of root counts."""
    bins = np.minimum(probability * _BINS, _BINS - 1).astype(np.int64)
    roots = np.sqrt(np.bincount(bins, minlength=_BINS))
    bands = ((np.cumsum(roots) - roots / 2) / roots.sum() * _STRATA).astype(np.int64)
    strata: Ints = np.searchsorted(np.unique(bands[roots > 0]), bands)[bins]
    return strata


class Design:
    def __init__(self, probability: Floats, ids: Ints, fingerprint: int) -> None:
        self.strata, self._ids, self._start = strata_of(probability), ids, fingerprint / 2**32
        self._seeds = np.arange(SEEDS) * _FAMILIES + fingerprint % _FAMILIES
        sizes = np.bincount(self.strata)
        mean = np.clip(np.bincount(self.strata, probability) / sizes, _DOUBT, 1 - _DOUBT)
        spread = sizes * np.sqrt(mean * (1 - mean))  # Neyman's allocation
        self._shares = (1 - _SHARED_EVENLY) * spread / spread.sum() + _SHARED_EVENLY / len(sizes)

    @classmethod
    def of(cls, population: Population, signature: Signature) -> "Design":
        """The threshold and the lexicon play no part, so they may change after labelling."""
        model = encode(f"{signature.model}|{signature.detect}" + "|prompts" * signature.prompted)
        return cls(population.probability, population.ids, crc32(model, population.checksum))

    def draw(self, size: int, seed: int) -> Ints:
        """Positions in the population, shuffled. A larger draw holds every smaller one."""
        drawn = self._order(seed % SEEDS)[:size]
        return drawn[np.argsort(_keys(self._ids[drawn], SEEDS * _FAMILIES + seed % SEEDS))]

    def origin(self, positions: Ints) -> Origin:
        count, total = len(positions), len(self._ids)
        keys = _keys(self._ids[positions[:_ROWS_TRIED]], self._seeds[:, None])
        nearest = int(((keys - self._start) % 1).mean(axis=1).argmin())
        seeds, leading = {0, nearest}, 0  # a very small sheet does not give its seed away
        if count < total < 2 * count:  # a very large one does so by the rows that it leaves
            keys = _keys(np.delete(self._ids, positions)[:_ROWS_TRIED], self._seeds[:, None])
            seeds.add(int(((keys - self._start) % 1).mean(axis=1).argmax()))
        for seed in seeds:
            places = np.flatnonzero(np.isin(self._order(seed), positions))
            if places[-1] == count - 1 or _is_part_of_a_draw(places, total):
                return Origin.PART if count < (1 - _MAY_LACK) * (places[-1] + 1) else Origin.DRAWN
            leading = max(leading, int((places == np.arange(count)).sum()))
        if not _is_some_draw(self._ids[positions]) or leading >= count / 2:
            return Origin.PICKED
        return Origin.ELSEWHERE

    def _order(self, seed: int) -> Ints:
        """All texts, in the order in which ever larger draws take them."""
        by_key = np.argsort((_keys(self._ids, self._seeds[seed]) - self._start) % 1)
        strata = self.strata[by_key]
        turns = (occurrence_numbers(strata) + 0.5) / self._shares[strata]
        return by_key[np.lexsort((strata, turns))]


def _is_some_draw(ids: Ints) -> bool:
    """Whether some seed gathers the rows' keys anywhere on the circle, by Rayleigh's test."""
    for seeds in np.arange(SEEDS * _FAMILIES).reshape(-1, SEEDS, 1):
        angles = 2 * np.pi * _keys(ids[:_ROWS_TRIED], seeds).astype(np.float32)
        gathering = (np.cos(angles).sum(axis=1) ** 2 + np.sin(angles).sum(axis=1) ** 2).max()
        if gathering / angles.shape[1] > math.log(SEEDS * _FAMILIES / _BY_CHANCE):
            return True
    return False


def _is_part_of_a_draw(places: Ints, total: int) -> bool:
    """Rows that are left of a draw lie early in its order, and evenly from the very start."""
    count, reach = len(places), int(places[-1]) + 1
    earlier = np.arange(count)
    log_as_early = np.log((reach - earlier) / (total - earlier)).sum()
    log_as_late_a_start = count * math.log1p(-places[0] / reach)
    unevenness = np.abs(places / reach - earlier / count).max()  # Kolmogorov's statistic
    log_as_uneven = -2 * count * unevenness**2
    is_even = min(log_as_late_a_start, log_as_uneven) > math.log(_BY_CHANCE)
    return bool(is_even and log_as_early < math.log(_BY_CHANCE / SEEDS))


def _keys(ids: Ints, seeds: Any) -> Floats:
    """From 0 to 1. NumPy's generators may change between versions; this hash cannot."""
    keys: Floats = (_mix(_mix(ids) + _mix(np.atleast_1d(seeds) + 1)) >> np.uint64(11)) / 2.0**53
    return keys


def _mix(numbers: Any) -> Any:
    """SplitMix64."""
    mixed = numbers.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed = (mixed ^ mixed >> np.uint64(shift)) * np.uint64(factor)
    return mixed ^ mixed >> np.uint64(31)
