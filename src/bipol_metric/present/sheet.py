"""What `bipol draw` prints."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from bipol_metric.estimate.sheet_files import EXCEL_CELL
from bipol_metric.metric.cautions import about_the_texts
from bipol_metric.metric.result import Result, Setup
from bipol_metric.metric.tally import Tally
from bipol_metric.present import wording
from bipol_metric.present.terminal import paragraph, sections, warning_paragraphs
from bipol_metric.text.batch import Row

_GROUPS_SHOWN = 30


def draw_summary(result: Result, rows: Sequence[Row], by_group: Counter[str], out: Path) -> str:
    """Without the score, which could sway a rater."""
    unit, kind = wording.unit_of(result), wording.FLAGGED_AS[result.detect]
    setup = Setup.of(result)
    notes = [*about_the_texts(Tally.from_json(result.tally), setup.signature.lang), *setup.warnings]
    if long := sum(len(row["text"]) > EXCEL_CELL for row in rows):
        notes.append(
            f"Excel holds {EXCEL_CELL:,} characters in a cell, which cuts {long:,} of the texts "
            "short. Consider --unit paragraph."
        )
    hint = " If Excel shows it as one column, draw to .xlsx." * (out.suffix.lower() == ".csv")
    groups = ", ".join(
        f"{name} {by_group['' if name == '(blank)' else name]:,}"
        for name, _ in wording.largest_groups(result, _GROUPS_SHOWN)
    )
    return sections(
        [f"Wrote {len(rows):,} of {wording.count(result.samples, unit)} to {out}."],
        paragraph(f"By {wording.grouping(result.by)}: {groups}.", indent="") if groups else (),
        paragraph(
            f"Fill in 'label' from the top: 1 for {kind}, 0 for not. A second rater can use a "
            "column 'label_2'. Then run `bipol score` with the same files and flags, and "
            f"--checked {out}.{hint}",
            indent="",
        ),
        *warning_paragraphs(notes),
    )
