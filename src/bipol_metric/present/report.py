"""A result as HTML: one self-contained page, or a fragment for a notebook or the demo."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from bipol_metric.auditing.result import Audit
from bipol_metric.metric.result import Result
from bipol_metric.present import audit_report, wording
from bipol_metric.present.bars import top_terms
from bipol_metric.present.excerpts import Excerpt, Excerpts
from bipol_metric.present.group_listing import list_groups
from bipol_metric.present.html import render
from bipol_metric.present.timeline import timeline
from bipol_metric.system.outputs import check_output, write_whole

SUFFIXES = (".html", ".htm")
_PARTS = ("summary", "details")
_AXES_SHOWN, _GROUPS_SHOWN, _WARNINGS_SHOWN = 24, 50, 20


def save_report(
    result: Result | Audit, path: str | os.PathLike[str], rows: Iterable[Mapping[str, Any]] = ()
) -> None:
    """Write one HTML page. It quotes flagged texts if it gets the `rows` that `on_row` gave."""
    check_output(Path(path), SUFFIXES)
    if isinstance(result, Audit):
        return write_whole(Path(path), audit_report.page_html(result))
    excerpts = Excerpts()
    for row in rows:
        excerpts.add(row)
    write_whole(Path(path), page_html(result, excerpts.best()))


def page_html(
    result: Result,
    excerpts: Sequence[Excerpt],
    subject: str | None = None,
    for_terminal_users: bool = True,
) -> str:
    return _render("page.html", result, excerpts, _PARTS, for_terminal_users, subject)


def notebook_html(result: Result, excerpts: Sequence[Excerpt] = ()) -> str:
    return _render("result.html", result, excerpts, _PARTS)


def demo_html(result: Result, part: str) -> str:
    """One of the report's two parts, which the demo puts its table of texts between."""
    return _render("result.html", result, (), [part], for_terminal_users=False)


def _render(
    name: str,
    result: Result,
    excerpts: Sequence[Excerpt],
    parts: Sequence[str],
    for_terminal_users: bool = True,
    subject: str | None = None,
) -> str:
    axes = wording.mentioned_axes(result)
    return render(
        name,
        result=result,
        unit=wording.unit_of(result),
        axes=[(axis, entry, top_terms(entry)) for axis, entry in axes[:_AXES_SHOWN]],
        other_axes=max(0, len(axes) - _AXES_SHOWN),
        silent_axes=", ".join(axis for axis, entry in result.axes.items() if not entry["texts"]),
        listing=list_groups(result, _GROUPS_SHOWN),
        timeline=timeline(result),
        warnings=result.warnings[:_WARNINGS_SHOWN],
        excerpts=excerpts,
        parts=parts,
        subject=subject,
        advice=str if for_terminal_users else wording.for_visitors,
    )
