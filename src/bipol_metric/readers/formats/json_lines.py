"""JSON Lines: an object or a string on each line."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import msgspec

from bipol_metric.readers.columns import header_of
from bipol_metric.readers.formats.json_values import MAX_DEPTH, TOO_DEEP, as_row, is_too_deep
from bipol_metric.readers.source import Source, decoded
from bipol_metric.readers.table import PANDAS_INDEX, Block, Malformed, RowBlock, Table, row_block
from bipol_metric.text.batch import Row

_decode_quickly = msgspec.json.Decoder(dict).decode
_ROWS_SEARCHED = 10_000  # for sound ones, which give the header
_QUICK_ERRORS = (ValueError, msgspec.DecodeError, RecursionError)


def open_json_lines(source: Source) -> Table:
    def blocks(_needed: object) -> Iterator[Block]:
        return (_parse_block(source, numbers, lines) for numbers, lines in source.line_blocks())

    table = Table(source.name, [], blocks)
    first_rows = islice(table.rows(None), _ROWS_SEARCHED)
    header = header_of(row for _, row in first_rows if isinstance(row, dict))
    return replace(table, header=header, index=PANDAS_INDEX if (PANDAS_INDEX,) in header else None)


def _parse_block(source: Source, numbers: range, lines: list[bytes]) -> Block:
    if not any(map(_may_be_too_deep, [line for line in lines if len(line) > 2 * MAX_DEPTH])):
        with suppress(*_QUICK_ERRORS):
            return RowBlock(numbers, list(map(_decode_quickly, lines)))
    parsed = zip(numbers, (_parse_line(source, line) for line in lines), strict=True)
    rows = {number: row for number, row in parsed if row is not None}
    return row_block(list(rows), list(rows.values()))


def _parse_line(source: Source, line: bytes) -> Row | Malformed | None:
    """None for an empty line. Python's parser also takes NaN and half a surrogate pair."""
    try:
        try:
            value = _decode_quickly(line)
        except _QUICK_ERRORS:
            text = decoded(line)
            if not text.strip():
                return None
            if damage := source.damage(text):
                return damage
            value = json.loads(text)
    except RecursionError:
        return TOO_DEEP
    except ValueError as error:
        reason = getattr(error, "msg", type(error).__name__)
        return Malformed(f"not JSON ({reason}); write one object a line.")
    return TOO_DEEP if _may_be_too_deep(line) and is_too_deep(value) else as_row(value)


def _may_be_too_deep(line: bytes) -> bool:
    return line.count(b"[") + line.count(b"{") > MAX_DEPTH
