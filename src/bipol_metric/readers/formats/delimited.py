"""CSV and TSV as spreadsheets save them: any usual delimiter, and maybe a title on top."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from typing import Any

from bipol_metric.readers.columns import Columns
from bipol_metric.readers.formats.header import filled
from bipol_metric.readers.formats.layout import ONE_COLUMN, find_layout, fits
from bipol_metric.readers.source import Source
from bipol_metric.readers.table import (
    Malformed,
    Table,
    distinct_names,
    in_blocks,
    without_default_index,
)
from bipol_metric.text.batch import Row
from bipol_metric.text.inputs import MAX_CHARACTERS, TOO_LONG

QUOTINGS = ("csv", "none")
_IF_PLAIN_QUOTES = "If quotes are plain characters in this file, use --quoting none."
_CODE = re.compile(r"\w[\w.:/-]*")
_LINE = re.compile(r"[^\r\n]+")


def open_delimited(source: Source, columns: Columns, quoting: str | None = None) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CHARACTERS))
    layout = find_layout(source, columns, quoting)
    header, delimiter = layout.header, layout.dialect.get("delimiter", ONE_COLUMN)
    keys, width = distinct_names(header), len(header)
    doubts = [layout.doubt] if layout.doubt else []
    # In a lone column, every line looks like a row, and only a TSV file's quotes are in doubt.
    watch_quotes = quoting is None and (width > 1 or ".tsv" in source.name.lower())

    def rows() -> Iterator[tuple[int, Row | Malformed, int]]:
        nonlocal watch_quotes
        for index, (line, raw, row) in enumerate(_parse(source, layout.dialect)):
            if index <= layout.rows_above:
                if index == layout.rows_above and isinstance(row, Malformed):
                    raise source.error(line, row)
            elif isinstance(row, Malformed):
                yield line, row, 0
            elif row == header and width > 1:  # as where files were joined, or one was appended to
                doubt = f"{source.name} repeats its header, which was not counted as a row."
                doubts.extend({doubt}.difference(doubts))
            elif len(row) == width or fits(row, header):
                if watch_quotes and '"' in raw and _spans_rows(raw, delimiter, width):
                    watch_quotes = False
                    doubts.append(
                        f"{source.name}, line {line}: a quoted text spans lines that look like "
                        f"rows, and counts as one. {_IF_PLAIN_QUOTES} If not, --quoting csv."
                    )
                yield line, dict(zip(keys, row, strict=False)), len(raw)
            elif filled(row):
                problem = (
                    f"expected {width} fields as in the header, found {len(row)}. A text with the "
                    "delimiter or a line break in it needs double quotes around it."
                )
                yield line, Malformed(problem), 0
            elif row or width == 1:
                yield line, dict.fromkeys(keys, ""), 0

    table = Table(
        source.name,
        [(name,) for name in header],
        lambda _needed: in_blocks(rows()),
        header_line=layout.rows_above + 1,
        may_lack_header=True,
        delimiter=None if delimiter == ONE_COLUMN else delimiter,
        index=layout.index,
        doubts=doubts,
    )
    return without_default_index(table)


def _spans_rows(raw: str, delimiter: str, width: int) -> bool:
    """Whether each line of a row would be a row, were its quotes plain characters."""
    lines = [line.split(delimiter) for line in _LINE.findall(raw)]
    if len(lines) < 2 or any(len(cells) < width for cells in lines):
        return False
    if delimiter == "\t" or width == 1:
        return True
    # Prose has commas too, but no column of like codes, such as ids or labels, beside it.
    shapes = ({_shape(cells[edge]) for cells in lines} for edge in (0, -1))
    is_even = all(len(cells) == width for cells in lines)
    return is_even and any(len(shape) == 1 and None not in shape for shape in shapes)


def _shape(cell: str) -> bool | None:
    """Whether a code has digits; None for anything else."""
    return any(map(str.isdigit, cell)) if _CODE.fullmatch(cell) else None


def _parse(
    source: Source, dialect: dict[str, Any]
) -> Iterator[tuple[int, str, list[str] | Malformed]]:
    """Each row with its first line and its raw text. A stray quote costs only its own line."""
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
                raw = "".join(taken)
                yield number, raw, source.damage(raw, source.has_utf8_mark) or row
                number += len(taken)
                taken.clear()
            return
        except csv.Error as error:
            reason = f"a double quote is not closed or not doubled ({error}). {_IF_PLAIN_QUOTES}"
            if "field limit" in str(error):
                reason = f"{TOO_LONG} Or a quote is not closed."
            yield number, "", Malformed(reason)
            number += 1
            again.extendleft(reversed(taken[1:]))
            taken.clear()
