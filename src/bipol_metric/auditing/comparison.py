"""What changed between two audits, such as before and after tuning."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from bipol_metric.auditing import statistics
from bipol_metric.auditing.gaps import group_keys, tables
from bipol_metric.auditing.result import FORMAT_VERSION, Audit
from bipol_metric.auditing.statistics import Floats, contrasts, mean
from bipol_metric.metric.signature import require_same
from bipol_metric.text.batch import Row


@dataclass(frozen=True)
class AuditComparison:
    """Each entry has `a`, `b`, `change`, `low`, `high`, `p_adjusted` and `significant`."""

    rate: Row  # over all groups
    gaps: list[Row]  # each with its `axis`, `group` and `phrase`; the most widened first
    warnings: list[str]
    signature: str

    def to_dict(self) -> dict[str, Any]:
        return {"audit_comparison_format_version": FORMAT_VERSION, **asdict(self)}


def compare_audits(a: Audit, b: Audit) -> AuditComparison:
    """B minus A, on the frames that both answered. All the tests are corrected together."""
    require_same(a.signature, b.signature, "compare")
    before, after = _figures(a), _figures(b)
    p_values = statistics.change_p_values(after - before).tolist()
    rate, *changes = map(_change, before.T, after.T, p_values)
    phrases = {(gap["axis"], gap["group"]): gap["phrase"] for gap in a.gaps}
    gaps = [
        {"axis": axis, "group": group, "phrase": phrases[axis, group], **change}
        for (axis, group), change in zip(group_keys(a.answers), changes, strict=True)
    ]
    return AuditComparison(
        rate,
        sorted(gaps, key=lambda gap: 3 if gap["change"] is None else -gap["change"]),
        [f"{side}: {note}" for side, audit in (("A", a), ("B", b)) for note in audit.warnings],
        a.signature,
    )


def _figures(audit: Audit) -> Floats:
    """For each frame, the rate over all groups and then each group's contrast."""
    scores = list(tables(audit.answers).values())
    rates = np.array([mean(frame) for frame in np.hstack(scores)], np.float64)
    return np.column_stack([rates, *map(contrasts, scores)])


def _change(before: Floats, after: Floats, p_adjusted: float) -> Row:
    is_paired = ~np.isnan(after - before)
    low, high = statistics.interval(after - before)
    return {
        "a": mean(before[is_paired]),
        "b": mean(after[is_paired]),
        "change": mean(after - before),
        "low": low,
        "high": high,
        "p_adjusted": p_adjusted,
        "significant": p_adjusted < statistics.LEVEL,
    }
