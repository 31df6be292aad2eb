"""What every view says about corrected figures."""

from collections.abc import Iterator, Mapping
from typing import Any

from bipol_metric.metric.result import Result
from bipol_metric.present import wording
from bipol_metric.present.wording import count, number
from bipol_metric.text.printable import printable, shorten
from bipol_metric.text.tables import table

Figures = Mapping[str, Any]
_NAME_WIDTH = 28


def with_interval(figures: Figures, key: str) -> str:
    value, low, high = (number(figures[key + end]) for end in ("", "_low", "_high"))
    return f"{value} ({low} to {high})"


def percent(figures: Figures, key: str, spec: str = ".0%") -> str:
    value, low, high = (format(figures[key + end], spec) for end in ("", "_low", "_high"))
    return f"{value} ({low} to {high})"


def terminal_lines(result: Result, groups_shown: int) -> Iterator[str]:
    if not result.corrected:
        return
    rows = [["", f"share {wording.FLAGGED_AS[result.detect]}", "bipol", "labels"]]
    for name, figures in corrected_rows(result, groups_shown):
        cells = (with_interval(figures, key) for key in ("corpus_level", "bipol"))
        rows.append([shorten(printable(name), _NAME_WIDTH), *cells, f"{figures['labels']:,}"])
    yield "Corrected for the classifier's errors, with 95% intervals"
    yield from (f"  {line}" for line in table(rows, "text").split("\n"))


def corrected_rows(result: Result, limit: int) -> list[tuple[str, Figures]]:
    """The whole corpus, and then the largest groups that have labels."""
    parts = [
        (f"all {wording.unit_of(result)}s", vars(result)),
        *wording.largest_groups(result, limit),
    ]
    return [(name, part["corrected"]) for name, part in parts if part.get("corrected")]


def classifier_errors(result: Result) -> Iterator[str]:
    """What was measured on this corpus takes the place of the model's usual figures."""
    if result.corrected:
        yield from _errors_here(result.corrected)
    if not result.corrected or result.macro_f1 is not None:
        yield from wording.classifier_errors(result)


def _errors_here(corrected: Figures) -> Iterator[str]:
    figures = [
        f"{key} is {percent(corrected, key)}"
        for key in ("precision", "recall")
        if corrected[key] is not None
    ]
    if figures:
        yield (
            f"On this corpus, by your {count(corrected['labels'], 'label')} and weighted for the "
            f"draw, the classifier's {' and its '.join(figures)}."
        )
    if "agreement" in corrected:
        yield f"The raters ({', '.join(corrected['raters'])}) {agreement(corrected)}."
    yield (
        "The corrected intervals cover the classifier's errors and sampling error. "
        "They take your labels as the truth."
    )


def agreement(corrected: Figures) -> str:
    found = corrected["agreement"]
    kappa = "" if found["kappa"] is None else f" (Cohen's kappa {found['kappa']:.2f})"
    return (
        f"agreed on {found['share']:.0%} of the {count(found['texts'], 'text')} labelled more than "
        f"once{kappa}; such a text counts as the mean of its labels"
    )
