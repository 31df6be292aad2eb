"""Quality control of a translation: a sample translated back, scored with chrF, as a sheet."""

from collections.abc import Iterator
from itertools import count, zip_longest
from pathlib import Path

from bipol_metric.mab.layout import LABELS, MabRow
from bipol_metric.mab.prepare import MAB_COLUMNS, mab_rows
from bipol_metric.mab.splits import open_by_split
from bipol_metric.mab.translator import Translation, Translator
from bipol_metric.pipeline.samples import draw
from bipol_metric.readers.corpus import Reading
from bipol_metric.system.errors import BipolError
from bipol_metric.system.outputs import check_output, whole_file
from bipol_metric.writers import formats

_COLUMNS = ("split", "id", "label", "original", "translation", "back_translation", "chrf")
_FOR_THE_READER = ("meaning_kept", "label_still_fits", "comment")


def check_translation(
    original: str,
    translated: str,
    out: Path,
    size: int,
    seed: int,
    reading: Reading,
    back: Translation,
) -> str:
    """Writes the sheet, worst rows first, and returns a line about it."""
    from sacrebleu.metrics import CHRF

    check_output(
        out, [".csv"], [Path(name) for name in (original, translated) if Path(name).exists()]
    )
    pairs = _pairs(_rows(original, reading), _rows(translated, Reading(MAB_COLUMNS)))
    sample, total = draw(pairs, size, seed)
    if not sample:
        raise BipolError(f"{original} has no usable row.")
    returned, _ = Translator(back)([row.comment_text for _, _, row in sample])

    chrf = CHRF()
    lines = []
    for (split, before, after), text in zip(sample, returned, strict=True):
        score = round(chrf.sentence_score(text, [before.comment_text]).score, 1)
        texts = (before.comment_text, after.comment_text, text)
        lines.append((split, before.id, LABELS[before.label], *texts, score))
    names = [*_COLUMNS, *_FOR_THE_READER]
    with (
        whole_file(out) as unfinished,
        formats.spreadsheet(unfinished, ".csv", names, ",", formats.runs_as_formula) as write,
    ):
        for line in sorted(lines, key=lambda line: line[-1]):
            write(dict(zip(_COLUMNS, line, strict=True)))
    overall = chrf.corpus_score(returned, [[before.comment_text for _, before, _ in sample]])
    return (
        f"Wrote {out}: {len(sample):,} of {total:,} rows, seed {seed}. "
        f"Round-trip chrF {overall.score:.1f} ({chrf.get_signature()})."
    )


def _rows(name: str, reading: Reading) -> Iterator[tuple[str, MabRow]]:
    numbers = count()
    for split, tables in open_by_split(name, reading).items():
        rows = (row for table in tables for row in mab_rows(table, reading.columns, numbers))
        yield from ((split, row) for row in rows if isinstance(row, MabRow))


def _pairs(
    original: Iterator[tuple[str, MabRow]], translated: Iterator[tuple[str, MabRow]]
) -> Iterator[tuple[str, MabRow, MabRow]]:
    for position, (before, after) in enumerate(zip_longest(original, translated), 1):
        if not (before and after) or (before[0], before[1].id) != (after[0], after[1].id):
            raise BipolError(f"The two datasets do not hold the same rows; see row {position:,}.")
        yield before[0], before[1], after[1]
