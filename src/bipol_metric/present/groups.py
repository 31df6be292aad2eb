"""The table of a result's groups: in a file, or printed for a paper."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from bipol_metric.metric.baselines import flagged_share
from bipol_metric.metric.result import Result
from bipol_metric.present.wording import number
from bipol_metric.system.errors import BipolError
from bipol_metric.text.batch import Row
from bipol_metric.text.printable import printable
from bipol_metric.text.tables import escape, table
from bipol_metric.writers.tables import save_table

_SCORES = ("bipol", "corpus_level")
_ENDS = ("", "_low", "_high")
_PLAIN = ("sentence_level", "fallback", "coverage", "clusters", "design_effect")
_AGAINST_GOLD = ("tp", "fp", "tn", "fn", "error_rate", "macro_f1")


def save_groups(result: Result, path: str | os.PathLike[str]) -> None:
    """Write one row for each group, as .csv, .xlsx or .parquet."""
    columns, rows = by_columns(result), []
    for values, figures in groups_of(result):
        row = _figures(result, figures)
        # A column to group by may have a figure's name.
        names = [f"by_{name}" if name in row or name == "signature" else name for name in columns]
        rows.append({**dict(zip(names, values, strict=True)), **row, "signature": result.signature})
    save_table(Path(path), rows)


def groups_table(result: Result, style: str = "markdown") -> str:
    columns, groups = by_columns(result), groups_of(result)
    corrected = _SCORES if any(figures.get("corrected") for _, figures in groups) else ()
    titles = [name.replace("_", " ") for name in _SCORES]
    header = [*columns, "samples", "flagged", *(f"{title} (95% interval)" for title in titles)]
    rows = [[*header, *(f"corrected {title}" for title in titles[: len(corrected)])]]
    for values, figures in groups:
        row = _figures(result, figures)
        scores = [_spelled(row, key) for key in (*_SCORES, *(f"corrected_{x}" for x in corrected))]
        names = [value or "(blank)" for value in values]
        rows.append([*names, f"{row['samples']:,}", f"{row['flagged']:,}", *scores])
    notes = (
        f"% {printable(note)}" if style == "latex" else escape(note, style)
        for note in (*result.warnings, result.signature)
    )
    return "\n\n".join([table(rows, style, len(columns)), *notes])


def by_columns(result: Result) -> list[str]:
    if result.by is None or not result.groups:
        raise BipolError("There are no groups to list: score with --by, or by= in Python.")
    return result.by if isinstance(result.by, list) else [result.by]


def groups_of(result: Result) -> list[tuple[list[str], dict[str, Any]]]:
    """Each group's value in every column, and its figures."""
    return [
        (list(figures["values"].values()) if "values" in figures else [name], figures)
        for name, figures in (result.groups or {}).items()
    ]


def _figures(result: Result, group: Mapping[str, Any]) -> Row:
    row = {name: group[name] for name in ("samples", "flagged", *(f"bipol{end}" for end in _ENDS))}
    share = flagged_share(group["samples"], group["flagged"], group.get("share_design_effect", 1.0))
    row |= {f"corpus_level{end}": share[end[1:] or "share"] for end in _ENDS}
    row |= {name: group[name] for name in (*_PLAIN, *_AGAINST_GOLD) if name in group}
    if corrected := group.get("corrected"):
        names = [*(score + end for score in _SCORES for end in _ENDS), "labels"]
        row |= {f"corrected_{name}": corrected[name] for name in names}
    row |= {f"{axis}_attacked": group["targets"].get(axis, 0) for axis in result.targets or ()}
    for axis, entry in group["axes"].items():
        row |= {f"{axis}_texts": entry["texts"], f"{axis}_skew": entry["skew"]}
    return row


def _spelled(row: Row, key: str) -> str:
    return "{} ({} to {})".format(*(number(row[key + end]) for end in _ENDS)) if key in row else ""
