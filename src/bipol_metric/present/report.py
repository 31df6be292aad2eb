"""A result as HTML: one self-contained page, or a fragment for a notebook or the demo."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from bipol_metric.metric.result import Result
from bipol_metric.present import baselines, wording
from bipol_metric.present.bars import top_terms
from bipol_metric.present.excerpts import Excerpt, Excerpts
from bipol_metric.system.outputs import check_output, write_whole
from bipol_metric.text.printable import shorten

SUFFIXES = (".html", ".htm")
_AXES_SHOWN, _GROUPS_SHOWN, _WARNINGS_SHOWN = 24, 50, 20
# Control characters, marks that reverse the reading order, and halves of surrogate pairs.
_UNSAFE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def save_report(
    result: Result, path: str | os.PathLike[str], rows: Iterable[Mapping[str, Any]] = ()
) -> None:
    """Write one HTML page. It quotes flagged texts if it gets the `rows` that `on_row` gave."""
    check_output(Path(path), SUFFIXES)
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
    html: str = (
        _templates()
        .get_template(name)
        .render(
            result=result,
            unit=wording.unit_of(result),
            axes=[(axis, entry, top_terms(entry)) for axis, entry in axes[:_AXES_SHOWN]],
            other_axes=max(0, len(axes) - _AXES_SHOWN),
            silent_axes=", ".join(
                axis for axis, entry in result.axes.items() if not entry["texts"]
            ),
            groups=wording.largest_groups(result, _GROUPS_SHOWN),
            warnings=result.warnings[:_WARNINGS_SHOWN],
            excerpts=excerpts,
            **more,
        )
    )
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], html)


@cache
def _templates() -> Any:
    import jinja2

    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(wording=wording, baselines=baselines)
    templates.filters.update(
        number=wording.number,
        count_of=wording.count,
        short=lambda text, length=60: shorten(str(text), length),
        thousands="{:,}".format,
        percent="{:.0%}".format,
        width="{:.2%}".format,
    )
    return templates
