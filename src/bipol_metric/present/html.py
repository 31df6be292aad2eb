"""Fill a template, so that users' text stays text."""

import re
from functools import cache
from pathlib import Path
from typing import Any

from bipol_metric.present import baselines, corrected, wording
from bipol_metric.text.printable import shorten

# Control characters, marks that reverse the reading order, and halves of surrogate pairs.
_UNSAFE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def render(template: str, /, **values: object) -> str:
    html: str = _templates().get_template(template).render(**values)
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
    templates.globals.update(wording=wording, baselines=baselines, corrected=corrected)
    templates.filters.update(
        number=wording.number,
        plain=wording.plain,
        count_of=wording.count,
        short=lambda text, length=60: shorten(str(text), length),
        thousands="{:,}".format,
        percent="{:.0%}".format,
        width="{:.2%}".format,
    )
    return templates
