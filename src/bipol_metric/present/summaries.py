"""What the dataset and training commands print."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bipol_metric.mab.cards import with_spread
from bipol_metric.mab.dataset_folder import BAD_ROWS, Manifest
from bipol_metric.mab.layout import TABLE_3
from bipol_metric.present.terminal import paragraph, sections, warning_paragraphs
from bipol_metric.text.tables import table


def dataset_summary(manifest: Manifest, out: Path, like_paper: bool) -> str:
    rows = [["split", "biased", "unbiased", "total", "Table 3: biased", "unbiased", "total"]]
    for split, counts in manifest.counts.items():
        both = ((biased, other, biased + other) for other, biased in (counts, TABLE_3[split]))
        rows.append([split, *(f"{number:,}" for numbers in both for number in numbers)])
    overlap = ", ".join(f"{pair} {shared:,}" for pair, shared in manifest.overlap.items())
    warnings = dataset_warnings(manifest, out, like_paper)
    return sections(
        [f"Wrote {out}"],
        table([row if like_paper else row[:4] for row in rows], "text").split("\n"),
        [
            f"Bad rows: {manifest.bad_rows:,}",
            f"Overlap, in distinct texts: {overlap or 'one split'}",
        ],
        *(paragraph(note, indent="") for note in manifest.notes),
        *warning_paragraphs(warnings),
    )


def dataset_warnings(manifest: Manifest, out: Path, like_paper: bool) -> Iterator[str]:
    differing = [
        split for split in TABLE_3 if tuple(manifest.counts.get(split, ())) != TABLE_3[split]
    ]
    if like_paper and differing:
        yield f"The counts differ from the paper's Table 3 in: {', '.join(differing)}."
    if manifest.bad_rows:
        yield f"{manifest.bad_rows:,} bad rows were left out. {out / BAD_ROWS} says where and why."
    if any(manifest.overlap.values()):
        yield "Some texts are in more than one split, which flatters held-out figures."


def run_summary(run: dict[str, Any], out: Path) -> str:
    rows = [["split", "rows", "macro F1", "error rate"]]
    for split, figures in run["figures"].items():
        cells = (with_spread(figures[name]) for name in ("macro_f1", "error_rate"))
        rows.append([split, f"{run['rows'][split]:,}", *cells])
    runs = len(run["repeats"])
    return sections(
        [f"Wrote {out}, from the best checkpoint{f' of {runs} runs' if runs > 1 else ''}"],
        table(rows, "text").split("\n"),
        *(paragraph(note, indent="") for note in run["notes"]),
        [f"Score with it: bipol score FILE --lang {run['lang']} --model {out}"],
    )
