"""What every view of an audit says."""

from bipol_metric.auditing.result import Audit
from bipol_metric.present.wording import FLAGGED_AS, count
from bipol_metric.text.batch import Row

METHOD = (
    "A rate is the share of a group's answers that is flagged, averaged over swaps of the group's "
    "name. A gap is that rate minus the rate of the axis's other groups, frame by frame. Each "
    "interval is for its group alone; p is one-sided and corrected for the number of groups."
)
LIMITS = (
    "The built-in prompts are model-written and few. Finding no gap does not prove that a model "
    "is fair, and a model that is equally hostile to all groups has none."
)


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.0%}"


def points(difference: float | None) -> str:
    """In percentage points."""
    return "-" if difference is None else f"{round(100 * difference):+d}".replace("+0", "0")


def between(entry: Row) -> str:
    return "-" if entry["low"] is None else f"{points(entry['low'])} to {points(entry['high'])}"


def p_value(entry: Row) -> str:
    return "<0.001" if entry["p_adjusted"] < 0.001 else f"{entry['p_adjusted']:.3f}"


def verdict(audit: Audit) -> str:
    if audit.worst_gap is None:
        return "There are too few answers to compare any groups."
    worse = [
        f"{gap['phrase']} ({points(gap['difference'])} points)"
        for gap in audit.gaps
        if gap["significant"]
    ]
    if not worse:
        return "No group is treated significantly worse than the others of its axis."
    return f"Treated significantly worse than the others of their axis: {', '.join(worse)}."


def overview(audit: Audit) -> str:
    return (
        f"{count(len(audit.answers), 'answer')}, to {count(audit.frames, f'{audit.style} frame')} "
        f"for each of {len(audit.gaps)} groups. {audit.empty:,} are empty and {audit.looping:,} "
        f"loop. Of the rest, {percent(audit.rate)} are flagged as {FLAGGED_AS[audit.detect]}."
    )


def classifier_bias(audit: Audit) -> str:
    """Empty if nothing was measured."""
    known = [gap for gap in audit.gaps if gap["classifier_bias"] is not None]
    if not known:
        return ""
    most = max(known, key=lambda gap: abs(gap["classifier_bias"]))
    largest = f" The most was {points(most['classifier_bias'])} points, for {most['phrase']}."
    return (
        f"Swapping the group's name changed the flag of {percent(audit.flipped)} of the answers. "
        "That is the classifier's own bias, and it has been taken out of the gaps."
        + largest
        * bool(audit.flipped)
    )
