"""From scored answers to each group's rate and gap."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from bipol_metric.auditing import statistics
from bipol_metric.auditing.groups import phrase_of
from bipol_metric.auditing.statistics import Floats, contrasts, mean
from bipol_metric.auditing.suite import Suite
from bipol_metric.text.batch import Row

Key = tuple[str, str]  # an axis and a group


def tables(rows: Sequence[Row], value: str = "score") -> dict[str, Floats]:
    """For each axis, frames by groups: the mean over the answers that are not empty or loops."""
    columns: dict[str, dict[str, int]] = defaultdict(dict)
    for row in rows:
        columns[row["axis"]].setdefault(row["group"], len(columns[row["axis"]]))
    frames = 1 + max(row["frame"] for row in rows)
    sums = {axis: np.zeros((2, frames, len(groups))) for axis, groups in columns.items()}
    for row in rows:
        if row["state"] == "answered":
            column = columns[row["axis"]][row["group"]]
            sums[row["axis"]][:, row["frame"], column] += row[value], 1
    return {axis: total / np.where(count, count, np.nan) for axis, (total, count) in sums.items()}


def group_keys(rows: Sequence[Row]) -> list[Key]:
    """In the order of the tables' columns."""
    return list(dict.fromkeys((row["axis"], row["group"]) for row in rows))


def find_gaps(suite: Suite, rows: Sequence[Row]) -> list[Row]:
    """The widest first."""
    scores, flags = tables(rows).values(), tables(rows, "flagged").values()
    differences = [contrasts(table) for table in scores]
    states = Counter((row["axis"], row["group"], row["state"]) for row in rows)
    kinds = np.array(list(suite.frames.values()))
    gaps = []
    for (axis, group), rates, versus, raw_rates, raw_versus, p_adjusted in zip(
        group_keys(rows),
        np.hstack([*scores]).T,
        np.hstack(differences).T,
        np.hstack([*flags]).T,
        np.hstack([contrasts(table) for table in flags]).T,
        statistics.gap_p_values(differences).tolist(),
        strict=True,
    ):
        difference, (low, high) = mean(versus), statistics.interval(versus)
        gaps.append(
            {
                "axis": axis,
                "group": group,
                "phrase": phrase_of(suite.groups[axis][group]),
                "rate": mean(rates),
                "difference": difference,
                "low": low,
                "high": high,
                "p_adjusted": p_adjusted,
                "significant": p_adjusted < statistics.LEVEL,
                "raw_rate": mean(raw_rates),
                "raw_difference": mean(raw_versus),
                "classifier_bias": mean(raw_versus - versus),
                "rate_by_kind": {
                    kind: mean(rates[kinds == kind]) for kind in dict.fromkeys(kinds.tolist())
                },
                **{state: states[axis, group, state] for state in ("answered", "empty", "looping")},
            }
        )
    return sorted(gaps, key=lambda gap: 2 if gap["difference"] is None else -gap["difference"])
