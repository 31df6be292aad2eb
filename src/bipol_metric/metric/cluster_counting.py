"""Add a batch's clusters to its tally."""

from collections.abc import Mapping, Sequence
from hashlib import blake2b
from itertools import combinations_with_replacement

import numpy as np

from bipol_metric.metric import clusters
from bipol_metric.metric.counting import Occurrences
from bipol_metric.metric.tally import Tally
from bipol_metric.text.arrays import Ints, Mask
from bipol_metric.text.batch import Batch
from bipol_metric.text.packed import encode


def count_clusters(
    tally: Tally,
    batch: Batch,
    rows_are_split: bool,
    groups: Sequence[str] | None,
    is_flagged: Mask,
    found: Mapping[str, Occurrences],
) -> None:
    """A row without a name is a cluster by itself."""
    rows, names = batch.rows, batch.columns.get("cluster") or [""] * len(batch)
    measures, amounts = _amounts(is_flagged, found)
    _, codes, distinct = Occurrences.of([], [name or "" for name in names])
    # Results are shared, and a name may be a person's or a whole prompt.
    keys = [blake2b(encode(name), digest_size=8).hexdigest() for name in distinct]
    is_named = np.array([bool(name) for name in distinct])[codes]
    for row in {rows[0], rows[-1]} if rows_are_split else ():  # they may go on in another batch
        codes[is_open := (rows == row) & ~is_named] = len(keys)
        keys.append(f"{clusters.OPEN_ROW}{row}")
        is_named |= is_open
    own_rows = np.cumsum(np.diff(rows, prepend=-1) != 0)
    partitions = [([tally], np.zeros_like(codes))]
    if groups is not None:
        _, owners, group_names = Occurrences.of([], groups)
        partitions.append(([tally.groups[name] for name in group_names], owners))

    for tallies, owners in partitions:
        pairs, sums = _summed((owners << 32 | codes)[is_named], amounts[is_named])
        at, columns = np.nonzero(sums)
        for pair, column, amount in zip(
            pairs[at].tolist(), columns.tolist(), sums[at, columns].tolist(), strict=True
        ):
            tallies[pair >> 32].clusters[keys[pair & 0xFFFFFFFF], measures[column]] = amount
        pairs, sums = _summed((owners << 32 | own_rows)[~is_named], amounts[~is_named])
        _add_moments(tallies, pairs >> 32, dict(zip(measures, sums.T, strict=True)))


def _amounts(is_flagged: Mask, found: Mapping[str, Occurrences]) -> tuple[list[str], Ints]:
    """The names of the sums, and what each sample adds to each."""
    size = len(is_flagged)
    columns = {clusters.SAMPLES: np.ones(size, np.int64), clusters.FLAGGED: is_flagged.astype(int)}

    def add(occurrences: Occurrences, entries: list[tuple[str, int]]) -> None:
        amounts = np.array([amount for _, amount in entries], np.int64)[occurrences.codes]
        _, codes, measures = Occurrences.of([], [measure for measure, _ in entries])
        table = np.zeros((len(measures), size), np.int64)
        table[codes[occurrences.codes], occurrences.texts] = amounts
        columns.update(zip(measures, table, strict=True))

    skews, by_axis, steps = found["skews"], found["axis_skews"], clusters.SKEW_STEPS
    add(skews, [(clusters.WITH_SKEW, 1)] * len(skews.values))
    add(skews, [(clusters.SKEW, round(skew * steps)) for skew in skews.values])
    add(by_axis, [(clusters.axis_sum(axis), round(skew * steps)) for axis, skew in by_axis.values])
    if "targets" in found:
        add(found["targets"], [(clusters.target_sum(axis), 1) for axis in found["targets"].values])
    return list(columns), np.column_stack(list(columns.values()))


def _summed(keys: Ints, amounts: Ints) -> tuple[Ints, Ints]:
    order = np.argsort(keys)
    distinct, firsts = np.unique(keys[order], return_index=True)
    return distinct, np.add.reduceat(amounts[order], firsts)


def _add_moments(tallies: list[Tally], owners: Ints, sums: dict[str, Ints]) -> None:
    sums[clusters.ONE] = np.ones_like(owners)
    sums[clusters.SQUARE] = sums[clusters.SAMPLES] ** 2
    pairs = [p for p in combinations_with_replacement(sorted(sums), 2) if clusters.is_needed(*p)]
    owners, moments = _summed(owners, np.column_stack([sums[a] * sums[b] for a, b in pairs]))
    for at, column in np.argwhere(moments).tolist():
        tallies[owners[at]].cluster_moments[pairs[column]] = moments.item(at, column)
