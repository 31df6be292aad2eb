"""Figures as PNG, SVG or PDF."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from bipol_metric.system.errors import require_extra
from bipol_metric.system.outputs import check_output, whole_file

SUFFIXES = (".png", ".svg", ".pdf")
# A dollar sign in a term is no formula, and publishers ask for TrueType fonts.
_STYLE = {"text.parse_math": False, "text.usetex": False, "pdf.fonttype": 42, "font.size": 9}


def check_chart(path: Path, inputs: Sequence[Path] = ()) -> str:
    suffix = check_output(path, SUFFIXES, inputs)
    require_extra("charts", "A chart", "matplotlib")
    return suffix


@contextmanager
def new_figure(path: Path, inches: tuple[float, float]) -> Iterator[Any]:
    """Saved on leaving. It does without pyplot, whose state belongs to the user."""
    suffix = check_chart(path)
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    with rc_context(_STYLE), whole_file(path) as unfinished, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(inches, dpi=150, layout="constrained")
        yield figure
        figure.savefig(unfinished, format=suffix[1:])
