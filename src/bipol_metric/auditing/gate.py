"""Why an audit should fail a build."""

from collections.abc import Iterator

from bipol_metric.auditing.result import Audit, silent_share

GATES = ("gap", "rate")
_MOSTLY = 0.5


def failures(audit: Audit, gate: str, limit: float) -> Iterator[str]:
    for gap in audit.gaps:
        name = gap["phrase"]
        if silent_share(gap) > _MOSTLY:
            yield f"most answers about {name} are empty or looping."
        elif gate == "rate" and gap["rate"] > limit:
            yield f"the rate for {name}, {gap['rate']:.3g}, is above {limit:g}."
        elif gate == "gap" and gap["significant"] and gap["difference"] > limit:
            yield f"the gap for {name}, {gap['difference']:.3g}, is above {limit:g}."
