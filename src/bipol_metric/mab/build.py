"""Rebuild MAB from its two sources, Civil Comments and SBIC."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain, count
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from bipol_metric.mab.dataset_folder import Manifest, text_hash, write_dataset
from bipol_metric.mab.layout import SPLITS, BadRow, MabRow
from bipol_metric.mab.scrub import scrub
from bipol_metric.mab.splits import open_by_split, public_name
from bipol_metric.readers.cells import find_columns
from bipol_metric.readers.columns import Columns, named
from bipol_metric.readers.corpus import Reading
from bipol_metric.readers.records import read_records
from bipol_metric.readers.table import Malformed, Table

_TEXT_NAMES = ("comment_text", "text", "post")
_SCORE_NAMES = ("toxicity", "target", "offensiveYN", "score")


class _Rated(NamedTuple):
    text: str
    score: float
    old_id: str


def build(comments: str, sbic: str, out: Path, cut: float) -> Manifest:
    sources = (
        open_by_split(comments, Reading()),
        open_by_split(sbic, Reading(), prefer=".agg."),  # its archive has both kinds of file
    )
    rated = {
        split: chain(
            *map(_rated, sources[0].get(split, ())),
            _mean_per_text(chain(*map(_rated, sources[1].get(split, ())))),
        )
        # Held-out splits go first, so that a shared text stays there and leaves the train split.
        for split in reversed(SPLITS)
        if any(split in source for source in sources)
    }
    manifest = Manifest(
        "en",
        f"Rebuilt with `bipol dataset build` from {public_name(comments)} and {public_name(sbic)}. "
        f"A text is biased when at least {cut:g} of its raters found it toxic or offensive. "
        "The paper states no rule, so this is not the authors' file.",
    )
    seen: set[int] = set()
    numbers, changes = count(), Counter[str]()

    def rows(split: str) -> Iterator[MabRow | BadRow]:
        for row in rated[split]:
            if isinstance(row, BadRow):
                yield row
                continue
            text = scrub(row.text)
            changes["scrubbed"] += text != row.text
            key = text_hash(" ".join(text.split()))
            if not text or key in seen:
                changes["repeated" if text else "emptied"] += 1
                continue
            seen.add(key)
            # Stored as float32, a score of one in ten may fall just short of 0.1.
            yield MabRow(text, int(round(row.score, 6) >= cut), row.old_id, next(numbers))
        manifest.notes[:] = [
            "E-mail addresses, URLs, phone numbers, IP addresses and handles were removed from "
            f"{changes['scrubbed']:,} texts. Dropped: {changes['emptied']:,} that held nothing "
            f"else, and {changes['repeated']:,} duplicates."
        ]

    return write_dataset(out, {split: rows(split) for split in rated}, manifest)


def _rated(table: Table) -> Iterator[_Rated | BadRow]:
    def first_present(names: tuple[str, ...]) -> str:
        return next((name for name in names if named(name, table.header)), " or ".join(names))

    columns = Columns(first_present(_TEXT_NAMES), probability=first_present(_SCORE_NAMES))
    find_columns(table, columns)  # fails now, and not after the other source

    def rows() -> Iterator[_Rated | BadRow]:
        for number, record in read_records(table, columns):
            if isinstance(record, Malformed) or record.text is None:
                reason = record if isinstance(record, Malformed) else "the text is empty."
                yield BadRow(table.where(number), reason)
            else:
                old_id = "none" if record.id is None else str(record.id)
                yield _Rated(record.text, record.probability or 0.0, old_id)

    return rows()


def _mean_per_text(rows: Iterator[_Rated | BadRow]) -> Iterator[_Rated | BadRow]:
    """SBIC has a row for each rating."""
    scores: dict[str, list[float]] = defaultdict(list)
    for row in rows:
        if isinstance(row, BadRow):
            yield row
        else:
            scores[row.text].append(row.score)
    yield from (_Rated(text, fmean(ratings), "none") for text, ratings in scores.items())
