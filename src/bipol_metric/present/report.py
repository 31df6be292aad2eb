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
from bipol_metric.present.html import render
from bipol_metric.system.outputs import check_output, write_whole

SUFFIXES = (".html", ".htm")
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


def page_html(result: Result, excerpts: Sequence[Excerpt], subject: str | None = None) -> str:
    return _render("page.html", result, excerpts, subject=subject)


def notebook_html(result: Result, excerpts: Sequence[Excerpt] = ()) -> str:
    return _render("result.html", result, excerpts)


def _render(name: str, result: Result, excerpts: Sequence[Excerpt], **more: object) -> str:
    axes = wording.mentioned_axes(result)
    return render(
        name,
        result=result,
        unit=wording.unit_of(result),
        axes=[(axis, entry, top_terms(entry)) for axis, entry in axes[:_AXES_SHOWN]],
        other_axes=max(0, len(axes) - _AXES_SHOWN),
        silent_axes=", ".join(axis for axis, entry in result.axes.items() if not entry["texts"]),
        groups=wording.largest_groups(result, _GROUPS_SHOWN),
        warnings=result.warnings[:_WARNINGS_SHOWN],
        excerpts=excerpts,
        **more,
    )
