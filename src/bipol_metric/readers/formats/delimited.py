"""CSV and TSV as spreadsheets save them: any usual delimiter, and maybe a title on top."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from bipol_metric.readers.columns import Columns
from bipol_metric.readers.formats.header import filled, possible_headers
from bipol_metric.readers.source import Source
from bipol_metric.readers.table import Malformed, Rows, Table, distinct_names
from bipol_metric.text.inputs import MAX_CHARACTERS, TOO_LONG

_ONE_COLUMN = "\x00"  # never in a sound line, so commas in a lone column need no quotes
_DELIMITERS = (_ONE_COLUMN, ",", "\t", ";", "|")
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 1000, 1_000_000


class _Layout(NamedTuple):
    dialect: dict[str, Any]
    header: list[str]
    rows_above: int


def open_delimited(source: Source, columns: Columns) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CHARACTERS))
    dialect, header, rows_above = _find_layout(_sample(source), columns)
    keys, width = distinct_names(header), len(header)

    def rows(_needed: object) -> Rows:
        for index, (line, row) in enumerate(_parse(source, dialect)):
            if index <= rows_above:
                if index == rows_above and isinstance(row, Malformed):
                    raise source.error(line, row)
            elif isinstance(row, Malformed):
                yield line, row
            elif len(row) == width or _fits(row, header):
                yield line, dict(zip(keys, row, strict=False))
            elif filled(row):
                problem = (
                    f"expected {width} fields as in the header, found {len(row)}. A text with the "
                    "delimiter or a line break in it needs double quotes around it."
                )
                yield line, Malformed(problem)
            elif row or width == 1:
                yield line, dict.fromkeys(keys, "")

    delimiter = dialect.get("delimiter", _ONE_COLUMN)
    return Table(
        source.name,
        [(name,) for name in header],
        rows,
        header_line=rows_above + 1,
        may_lack_header=True,
        delimiter=None if delimiter == _ONE_COLUMN else delimiter,
    )


def _parse(source: Source, dialect: dict[str, Any]) -> Iterator[tuple[int, list[str] | Malformed]]:
    """Each row with its first line. A stray quote costs one line, not all that it swallowed."""
    lines = source.lines()
    again: deque[str] = deque()
    taken: list[str] = []
    number = 1

    def feed() -> Iterator[str]:
        while (line := again.popleft() if again else next(lines, None)) is not None:
            taken.append(line)
            yield line

    while True:
        try:
            for row in csv.reader(feed(), strict=True, **dialect):
                yield number, source.damage("".join(taken)) or row
                number += len(taken)
                taken.clear()
            return
        except csv.Error as error:
            reason = f"a double quote is not closed or not doubled ({error})."
            too_long = "field limit" in str(error)
            yield number, Malformed(f"{TOO_LONG} Or a quote is not closed." if too_long else reason)
            number += 1
            again.extendleft(reversed(taken[1:]))
            taken.clear()


def _sample(source: Source) -> list[str]:
    sample, size = [], 0
    for line in source.lines():
        sample.append(line[:_SAMPLE_CHARACTERS].replace(_ONE_COLUMN, " "))
        size += len(line)
        if len(sample) >= _SAMPLE_LINES or size >= _SAMPLE_CHARACTERS:
            break
    if sample and (damage := source.damage(next(source.lines()))):
        raise source.error(1, damage)
    return sample


def _find_layout(sample: list[str], columns: Columns) -> _Layout:
    """The first dialect under which a row names the text column and most rows below fit it."""
    dialects: list[dict[str, Any]] = [{"delimiter": delimiter} for delimiter in _DELIMITERS]
    dialects += [{"delimiter": delimiter, "skipinitialspace": True} for delimiter in ",;"]
    dialects.append({"delimiter": "\t", "quoting": csv.QUOTE_NONE})
    ranked = []
    for dialect in dialects:
        rows = list(_lenient_rows(sample, dialect))
        for above, header in possible_headers(rows):
            below = [row for row in rows[above + 1 :] if row is None or any(map(str.strip, row))]
            misfits = sum(row is None or not _fits(row, header) for row in below)
            named = bool(columns.text_candidates([(name,) for name in header]))
            share = misfits / max(1, len(below))
            rank = (not named, share > 0.5, len(header) == 1, above, misfits)
            ranked.append((rank, _Layout(dialect, header, above)))
    if not ranked and any(line.strip(' \t\r\n,;"') for line in sample):
        return _Layout({}, [sample[0].strip()], 0)
    return min(ranked, key=lambda item: item[0])[1] if ranked else _Layout({}, [], 0)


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


def _fits(row: list[str], header: list[str]) -> bool:
    return len(row) == len(header) or (len(row) > len(header) and not filled(row[len(header) :]))
