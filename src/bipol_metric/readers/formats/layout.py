"""Work out a delimited file's dialect and header from its first lines."""

import csv
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from bipol_metric.readers.columns import Columns
from bipol_metric.readers.formats.header import NUMBER, filled, index_column, possible_headers
from bipol_metric.readers.source import Source
from bipol_metric.system.errors import brief

ONE_COLUMN = "\udc01"  # never in decoded text, so commas in a lone column need no quotes
_DELIMITERS = (ONE_COLUMN, ",", "\t", ";", "|")
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 1000, 1_000_000
_ROWS_THAT_CONVINCE = 3

Parsed = list[list[str] | None]  # None for a row that does not parse


@dataclass(frozen=True)
class Layout:
    dialect: dict[str, Any]
    header: list[str]
    rows_above: int = 0
    index: str | None = None
    doubt: str | None = None


def find_layout(source: Source, columns: Columns, quoting: str | None) -> Layout:
    """The first dialect under which a row names the text column and most rows below fit it."""
    sample = _sample(source)
    ranked = []
    for dialect in _dialects(quoting):
        rows = list(_lenient_rows(sample, dialect))
        for above, header in possible_headers(rows):
            below = [row for row in rows[above + 1 :] if row is None or any(map(str.strip, row))]
            misfits = sum(row is None or not fits(row, header) for row in below)
            named = bool(columns.text_candidates([(name,) for name in header]))
            share = misfits / max(1, len(below))
            is_spaced = "skipinitialspace" in dialect or _is_spaced(header)
            may_be_text = _may_be_text(rows[:above], header, below, is_spaced)
            rank = (not named, share > 0.5, may_be_text, len(header) == 1, above, misfits)
            layout = Layout(dialect, header, above, index_column(header, below))
            ranked.append((rank, layout, named and may_be_text, is_spaced, rows[:above]))
    if not ranked:
        has_text = any(line.strip(' \t\r\n,;"') for line in sample)
        return Layout({}, [sample[0].strip()] if has_text else [])
    _, layout, is_doubtful, is_spaced, titles = min(ranked, key=lambda item: item[0])
    if not is_doubtful:
        return layout
    line = layout.rows_above + 1
    remedy = "If it is a text, name the real header with --column, or use --format text."
    if is_spaced and titles and filled(titles[-1] or []) and columns.text is None:
        problem = f"{brief(layout.header)} may be a header under a title, or one of the texts."
        raise source.error(line, f"{problem} Name the text column with --column.")
    doubt = f"{source.name}, line {line}: {brief(layout.header)} was taken for the header."
    return replace(layout, doubt=f"{doubt} {remedy}")


def fits(row: list[str], header: list[str]) -> bool:
    return len(row) == len(header) or (len(row) > len(header) and not filled(row[len(header) :]))


def _dialects(quoting: str | None) -> list[dict[str, Any]]:
    if quoting == "none":
        return [{"delimiter": delimiter, "quoting": csv.QUOTE_NONE} for delimiter in _DELIMITERS]
    dialects: list[dict[str, Any]] = [{"delimiter": delimiter} for delimiter in _DELIMITERS]
    dialects += [{"delimiter": delimiter, "skipinitialspace": True} for delimiter in ",;"]
    if quoting is None:
        dialects.append({"delimiter": "\t", "quoting": csv.QUOTE_NONE})
    return dialects


def _may_be_text(above: Parsed, header: list[str], below: Parsed, is_spaced: bool) -> bool:
    """Whether the header could as well be a text, which would be lost with the rows above it."""
    titles = [row for row in above if row and filled(row)]
    if titles and any(map(NUMBER.fullmatch, header)):
        return True
    rows = [row for row in below if row and fits(row, header)]
    is_wordy = is_spaced and any(" " in name.strip() for name in header)  # "Great video, content"
    # Prose has a number beside a comma now and then, as in "It costs 1,000".
    is_in_prose = bool(titles) and (is_wordy or (is_spaced and len(titles) > 1))
    if any(all(map(NUMBER.fullmatch, cells)) for cells in zip(*rows, strict=False)):
        return is_in_prose and len(rows) < _ROWS_THAT_CONVINCE
    if not titles:
        return is_wordy
    # A spreadsheet pads its title with delimiters, and people set one apart with an empty line.
    is_marked = len(titles[0]) > filled(titles[0]) or not filled(above[-1] or [])
    return is_spaced or not (is_marked or len(rows) == len(below) >= _ROWS_THAT_CONVINCE)


def _is_spaced(header: list[str]) -> bool:
    """As prose is, after its commas."""
    return any(name.startswith(" ") for name in header[1:])


def _sample(source: Source) -> list[str]:
    sample: list[str] = []
    size = 0
    for line in source.lines():
        if not sample and (damage := source.damage(line, source.has_utf8_mark)):
            raise source.error(1, damage)
        sample.append(line[:_SAMPLE_CHARACTERS])
        size += len(line)
        if len(sample) >= _SAMPLE_LINES or size >= _SAMPLE_CHARACTERS:
            break
    return sample


def _lenient_rows(lines: Iterable[str], dialect: dict[str, Any]) -> Iterator[list[str] | None]:
    """Rows, with None for each that does not parse."""
    reader = csv.reader(lines, strict=True, **dialect)
    while True:
        try:
            yield next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if "end of data" not in str(error):  # the sample may end inside a quoted text
                yield None
