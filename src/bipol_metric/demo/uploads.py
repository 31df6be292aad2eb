"""An uploaded file as a table for the page. The file is gone before the answer leaves."""

import tempfile
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

from bipol_metric.demo.judging import Messages
from bipol_metric.demo.offer import QUICK, SUFFIXES
from bipol_metric.present.wording import without_flags
from bipol_metric.readers.chats import chat_text, speaker_of
from bipol_metric.readers.columns import Columns, value_at
from bipol_metric.readers.corpus import Reading, open_table
from bipol_metric.readers.formats.excel import sheet_names
from bipol_metric.readers.numbering import numbered_blocks
from bipol_metric.readers.source import Source
from bipol_metric.readers.table import Table, distinct_names
from bipol_metric.system.errors import BipolError
from bipol_metric.text.batch import Row, to_columns
from bipol_metric.text.inputs import to_python
from bipol_metric.text.surrogates import without_surrogates
from bipol_metric.writers.formats import to_json

_TABLE_CHARACTERS, _COLUMNS, _UNPACKED_BYTES = 3 * QUICK.characters, 200, 300_000_000
_CELL_OVERHEAD = 4  # so that empty cells count too
_TOO_LARGE = (
    f"The demo takes a table of up to {QUICK.rows:,} rows, {_COLUMNS} columns and "
    f"{_TABLE_CHARACTERS:,} characters in all."
)
_EXACT_IN_JAVASCRIPT = 2**53


def read_upload(
    content: bytes, name: str, sheet: str | None = None, as_lines: bool = False
) -> dict[str, Any]:
    suffix = Path(name).suffix.lower()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"upload{suffix if suffix in SUFFIXES else ''}")
        path.write_bytes(content)
        source = Source(path, name)
        if suffix not in SUFFIXES or source.compression:
            raise BipolError(f"The demo reads unpacked files that end in {', '.join(SUFFIXES)}.")
        sheets = _sheets(source) if suffix == ".xlsx" else []
        sheet = sheet or next(iter(sheets), None)
        table = open_table(source, Reading(sheet=sheet, format="text" if as_lines else None))
        numbers, rows = _numbered_rows(table)
        notes = [*source.warnings(), *table.doubts]
    if not rows and len(sheets) < 2:
        raise BipolError(f"{name} has no rows{' below its header' if table.header else ''}.")
    own = to_columns(rows)
    nested = list(_nested_columns(table, own))
    derived = {name: cells for name, cells, _ in nested}
    chats = {name: chats for name, _, chats in nested}
    columns = {key: list(map(_cell, cells)) for key, cells in (own | derived).items()}
    usual = [".".join(path) for path in Columns().text_candidates(table.header)]
    named = [key for name in usual for key in (_as_text(name), name) if key in columns]
    return {
        "name": name,
        "sheets": sheets,
        "sheet": sheet,
        "numbers": numbers if len(set(numbers)) == len(rows) else list(range(1, len(rows) + 1)),
        "columns": [
            {"name": shown, "cells": columns[key], "own": key in own, "chats": chats.get(key)}
            for key, shown in zip(columns, distinct_names(map(_cell, columns)), strict=True)
        ],
        "text": list(columns).index(named[0]) if named else _wordiest(columns),
        "mayLackHeader": as_lines or (len(own) == 1 and not named and suffix in (".csv", ".tsv")),
        "notes": list(map(without_flags, notes)),
    }


def _sheets(source: Source) -> list[str]:
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(source.path) as book:  # the reader says why
        if sum(part.file_size for part in book.infolist()) > _UNPACKED_BYTES:
            raise BipolError(_TOO_LARGE)
    return sheet_names(source)


def _numbered_rows(table: Table) -> tuple[list[int], list[Row]]:
    numbers, rows, names, characters = list[int](), list[Row](), set[str](), 0
    for shown, block in numbered_blocks(table):
        for index, problem in sorted(block.problems.items()):
            raise table.error(block.numbers[index], problem)
        numbers += shown
        for row in map(block.row, range(len(shown))):
            rows.append(row)
            names.update(row)
            characters += sum(len(str(cell)) + _CELL_OVERHEAD for cell in row.values())
            if len(rows) > QUICK.rows or len(names) > _COLUMNS or characters > _TABLE_CHARACTERS:
                raise BipolError(_TOO_LARGE)
    return numbers, rows


def _nested_columns(
    table: Table, own: dict[str, list[Any]]
) -> Iterator[tuple[str, list[Any], list[Messages] | None]]:
    """A column for each value inside an object, and for the wording of a list of messages."""
    for path in table.header[:_COLUMNS]:
        with suppress(BipolError):  # then it holds neither
            cells = [value_at(cell, path[1:]) for cell in own.get(path[0], ())]
            if any(isinstance(cell, list) for cell in cells):
                texts = [chat_text(cell, None, path[1:]) for cell in own[path[0]]]
                yield _as_text(".".join(path)), texts, _chats(cells)
            elif len(path) > 1 and not any(isinstance(cell, dict) for cell in cells):
                yield ".".join(path), cells, None


def _chats(cells: list[Any]) -> list[Messages] | None:
    """In one shape, if every message names its speaker."""
    chats = [cell if isinstance(cell, list) else [cell] * bool(cell) for cell in cells]
    if not all(isinstance(x, Mapping) and speaker_of(x) is not None for x in chain(*chats)):
        return None
    return [
        [{"role": _cell(str(speaker_of(x))), "content": _cell(chat_text(x))} for x in chat]
        for chat in chats
    ]


def _as_text(column: str) -> str:
    return f"{column} (as text)"


def _cell(value: Any) -> Any:
    """As JSON carries it to the page and back unchanged."""
    value = to_python(value)
    if value is None or (isinstance(value, int | float) and abs(value) < _EXACT_IN_JAVASCRIPT):
        return value
    return without_surrogates(to_json(value) if isinstance(value, list | dict) else str(value))


def _wordiest(columns: dict[str, list[Any]]) -> int:
    words = [sum(str(cell).count(" ") for cell in cells[:100]) for cells in columns.values()]
    return words.index(max(words)) if words else 0
