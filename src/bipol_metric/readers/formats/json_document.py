"""JSON: a list of rows, an object that holds one, or an object of columns."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from bipol_metric.readers.chats import is_message
from bipol_metric.readers.columns import HEADER_ROWS, Columns, header_of
from bipol_metric.readers.formats.json_lines import open_json_lines
from bipol_metric.readers.formats.json_object import rows_in
from bipol_metric.readers.formats.json_stream import JsonStream
from bipol_metric.readers.formats.json_values import as_row
from bipol_metric.readers.source import Source
from bipol_metric.readers.table import (
    PANDAS_INDEX,
    Malformed,
    Table,
    in_blocks,
    without_default_index,
)
from bipol_metric.system.errors import BipolError, brief
from bipol_metric.text.batch import Row

SizedRows = Iterator[tuple[int, Row | Malformed, int]]
_STEPPED_LEVELS = 3  # so that the limit on a row holds for a cell, and not for a whole column


def open_json(source: Source, columns: Columns, split: str | None, in_lines: bool = False) -> Table:
    """Told apart from JSON Lines by content, since both kinds are saved under both names."""
    opening = source.opening()[:1]
    if opening == "[":
        return _table(source, lambda: _list_rows(source))
    if in_lines or opening != "{":
        return open_json_lines(source)
    stream = JsonStream(source)
    outline = _load(stream, most=HEADER_ROWS)
    if stream.peek():
        return open_json_lines(source)

    doubts: list[str] = []
    key = _list_of_rows(source, outline, columns, split)
    if key is None:
        return replace(
            _table(source, lambda: _object_rows(source, columns, doubts), doubts), unit="row"
        )
    if split is None and (beside := columns.text_candidates([(k,) for k in outline if k != key])):
        doubts.append(f"Only the list {key!r} in {source.name} was read, not {beside[0][0]!r}.")
    table = _table(source, lambda: _list_rows(source, key), doubts, _primary_key(outline))
    return without_default_index(table) if table.index == "index" else table


def _list_of_rows(source: Source, outline: Row, columns: Columns, split: str | None) -> str | None:
    """The key of the list to stream; None where the rows must be found in the whole object."""
    lists = {key: items for key, items in outline.items() if isinstance(items, list)}
    if split is not None:
        if split not in lists:
            raise BipolError(f"{source.name} has no list {split!r}, only {brief(list(lists))}.")
        return split
    keys = [key for key, items in lists.items() if any(isinstance(item, dict) for item in items)]
    if named := columns.text_candidates([(key,) for key in keys]):
        key = named[0][0]
        are_posts = not any(map(is_message, lists[key])) and _has_texts(lists[key], columns)
        return key if are_posts and len(named) == 1 and columns.text is None else None
    has_rows = any(columns.text_candidates(header_of(lists[key])) for key in keys)
    if not keys or (not has_rows and columns.text_candidates([(key,) for key in lists])):
        return None
    has_rows = any(_has_texts(lists[key], columns) for key in keys)
    if not has_rows and columns.text_candidates(header_of([outline])):
        return None
    if len(keys) > 1:
        raise BipolError(f"{source.name} holds the lists {brief(keys)}; choose with --split.")
    return keys[0]


def _has_texts(items: list[Any], columns: Columns) -> bool:
    header = header_of(items)
    return bool(columns.text_candidates(header)) or (len(header) == 1 and columns.text is None)


def _primary_key(outline: Row) -> str | None:
    """The index of a table that pandas saved with its schema. It calls an unnamed one "index"."""
    match outline:
        case {"schema": {"primaryKey": [str(name)]}, "data": list()}:
            return name
    return None


def _table(
    source: Source,
    rows: Callable[[], SizedRows],
    doubts: list[str] | None = None,
    index: str | None = None,
) -> Table:
    header = header_of(row for _, row, _ in rows())
    return Table(
        source.name,
        header,
        lambda _needed: in_blocks(rows()),
        index=next((name for name in (index, PANDAS_INDEX) if (name,) in header), None),
        doubts=[] if doubts is None else doubts,
    )


def _list_rows(source: Source, key: str | None = None) -> SizedRows:
    stream = JsonStream(source)
    for found in [None] if key is None else stream.members():
        if found == key:
            for line in stream.items():
                yield line, as_row(stream.value()), stream.last_size
        else:
            _load(stream, most=0)
    stream.check_end()


def _object_rows(source: Source, columns: Columns, doubts: list[str]) -> SizedRows:
    rows, doubt = rows_in(_load(JsonStream(source)), columns)
    doubts[:] = [f"{source.name} {doubt}"] if doubt else []
    for number, row in enumerate(rows, 1):
        yield number, row, sum(len(cell) for cell in row.values() if isinstance(cell, str))


def _load(stream: JsonStream, most: int | None = None, levels: int = _STEPPED_LEVELS) -> Any:
    """With `most`, inner lists and objects keep only that many entries."""
    entries: Iterator[Any]
    opening = stream.peek() if levels else ""
    if opening == "{":
        entries = ((key, _load(stream, most, levels - 1)) for key in stream.members())
    elif opening == "[":
        entries = (stream.value() for _ in stream.items())
    else:
        return stream.value()
    kept = list(islice(entries, None if levels == _STEPPED_LEVELS and most else most))
    for _ in entries:
        pass
    return dict(kept) if opening == "{" else kept
