"""A comparison, for the terminal or for a paper."""

from collections.abc import Iterator, Mapping
from typing import Any

from bipol_metric.metric.comparison import Comparison
from bipol_metric.metric.corrected_difference import FIGURES
from bipol_metric.present.terminal import paragraph, sections, warning_paragraphs
from bipol_metric.present.wording import count, grouping, number
from bipol_metric.text.printable import printable
from bipol_metric.text.tables import escape, table

_SIGNIFICANT = 0.05
_AXES = "An axis's figure is the skew that flagged texts have on it, averaged over all texts."
_GROUPS_SHOWN = 30
_HEADER = ("A", "B", "B - A", "95% interval", "p", "Holm's p")
_TERMS = "Terms that moved most, in hits per 1,000 texts"


def summary(comparison: Comparison, name_a: str, name_b: str) -> str:
    found = comparison.corrected["bipol"] if comparison.corrected else vars(comparison)
    if found["p_value"] < _SIGNIFICANT:
        verdict = f"B scores {'higher' if found['difference'] > 0 else 'lower'} than A."
    else:
        verdict = "The difference could be chance."
    test = "corrected" if comparison.corrected else "paired" if comparison.paired else "unpaired"
    terms = [_TERMS, *_term_table(comparison, "text").split("\n")] if comparison.terms else []
    return sections(
        [
            f"{verdict}   ({test}, p {_p_value(found['p_value'])})",
            f"  A: {name_a}, {count(comparison.a.samples, 'sample')}",
            f"  B: {name_b}, {count(comparison.b.samples, 'sample')}",
        ],
        _score_table(comparison, "text").split("\n"),
        paragraph(f"{_AXES} Holm's p allows for testing several axes.", indent=""),
        *([title, *text.split("\n")] for title, text in _further_tables(comparison, "text")),
        terms,
        *warning_paragraphs(comparison.warnings),
        [f"Signature: {comparison.signature}"],
    )


def tables(comparison: Comparison, style: str) -> str:
    parts = [_score_table(comparison, style)]
    parts += (text for _, text in _further_tables(comparison, style))
    if comparison.terms:
        parts.append(_term_table(comparison, style))
    for note in (*comparison.warnings, comparison.signature):
        parts.append(f"% {printable(note)}" if style == "latex" else escape(note, style))
    return "\n\n".join(parts)


def _score_table(comparison: Comparison, style: str) -> str:
    overall = {**vars(comparison), "a": comparison.a.bipol, "b": comparison.b.bipol}
    axes = {axis: found for axis, found in comparison.axes.items() if found["a"] or found["b"]}
    return table([["", *_HEADER], _row("bipol", overall), *map(_row, axes, axes.values())], style)


def _further_tables(comparison: Comparison, style: str) -> Iterator[tuple[str, str]]:
    """Each with its title. A terminal gets only the groups that differ most surely."""
    if comparison.corrected:
        yield _corrected_table(comparison.corrected, style)
    if targets := comparison.targets:
        rows = [["attacked", *_HEADER], *map(_row, targets, targets.values())]
        yield "The share of texts that attack each axis, as the model sees it", table(rows, style)
    if groups := comparison.groups:
        ranked = sorted(groups, key=lambda name: groups[name]["p_value"])
        shown = set(ranked[:_GROUPS_SHOWN] if style == "text" else ranked)
        rows = [_row(name or "(blank)", groups[name]) for name in groups if name in shown]
        title = f"bipol by {grouping(comparison.by)}"
        if len(shown) < len(groups):
            title += f", for the {len(shown)} lowest p of {len(groups):,}; --json lists all"
        yield title, table([[grouping(comparison.by), *_HEADER], *rows], style)


def _corrected_table(corrected: Mapping[str, Any], style: str) -> tuple[str, str]:
    groups = list(corrected.get("groups", {}).items())
    shown = groups[:_GROUPS_SHOWN] if style == "text" else groups
    rows = [
        _row(prefix + figure.replace("_", " "), tests[figure])
        for prefix, tests in [("", corrected), *((f"{n or '(blank)'}: ", t) for n, t in shown)]
        for figure in FIGURES
    ]
    more = "; --json lists all groups" if len(shown) < len(groups) else ""
    title = f"Corrected for the classifier's errors, with each side's labels{more}"
    return title, table([["corrected", *_HEADER], *rows], style)


def _row(name: str, found: Mapping[str, float]) -> list[str]:
    interval = f"{_signed(found['low'])} to {_signed(found['high'])}"
    scores = [number(found["a"]), number(found["b"]), _signed(found["difference"])]
    adjusted = _p_value(found["p_adjusted"]) if "p_adjusted" in found else ""
    return [name, *scores, interval, _p_value(found["p_value"]), adjusted]


def _term_table(comparison: Comparison, style: str) -> str:
    rows = [["term", "axis", "type", "A", "B", "B - A"]]
    for term in comparison.terms:
        rates = [f"{term['a']:.1f}", f"{term['b']:.1f}", f"{term['difference']:+.1f}"]
        rows.append([term["term"], term["axis"], term["type"], *rates])
    return table(rows, style, text_columns=3)


def _signed(value: float) -> str:
    return f"{'+' if value > 0 else ''}{number(value)}"


def _p_value(value: float) -> str:
    return "<0.001" if value < 0.001 else f"{value:.3f}"
