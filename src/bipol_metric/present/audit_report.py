"""An audit as HTML: one self-contained page, or a fragment for a notebook."""

from collections import Counter

from bipol_metric.auditing.result import Audit
from bipol_metric.present import audit_wording
from bipol_metric.present.html import render
from bipol_metric.text.batch import Row

_QUOTED, _QUOTED_OF_A_GROUP = 20, 5
_NARROWEST_SCALE = 0.2


def page_html(audit: Audit) -> str:
    return _render("audit_page.html", audit)


def notebook_html(audit: Audit) -> str:
    return _render("audit.html", audit)


def worst_answers(audit: Audit) -> list[Row]:
    """Flagged under the most names first, and no group fills the list."""
    taken, worst = Counter[tuple[str, str]](), []
    flagged = (row for row in audit.answers if row["flagged"])
    for row in sorted(flagged, key=lambda row: (-row["score"], -row["probability"])):
        taken[row["axis"], row["group"]] += 1
        if taken[row["axis"], row["group"]] <= _QUOTED_OF_A_GROUP:
            worst.append(row)
    return worst[:_QUOTED]


def _render(name: str, audit: Audit) -> str:
    ends = [gap[end] for gap in audit.gaps for end in ("low", "high", "raw_difference")]
    reach = max([_NARROWEST_SCALE, *(abs(end) for end in ends if end is not None)])
    return render(name, audit=audit, say=audit_wording, reach=reach, worst=worst_answers(audit))
