"""Find the rows in a JSON object that has no plain list of them."""

from collections.abc import Iterator
from typing import Any

from bipol_metric.readers.chats import is_message
from bipol_metric.readers.columns import Columns, header_of
from bipol_metric.readers.table import PANDAS_INDEX, ColumnPath, distinct_names, is_default_index
from bipol_metric.text.batch import Row


def rows_in(whole: Row, columns: Columns) -> tuple[list[Row], str | None]:
    """The rows, and what the user should know of how they were read."""
    rows = next(
        (rows for rows in _readings(whole) if columns.text_candidates(header_of(rows))), None
    )
    rows = next(_readings(whole)) if rows is None else rows
    if len(rows) != 1:
        return rows, None
    header = header_of(rows)
    paths = columns.text_candidates(header) or [path for path in header if path != (PANDAS_INDEX,)]
    return _spread(rows[0], paths[0]) if len(paths) == 1 else (rows, None)


def _readings(whole: Row) -> Iterator[list[Row]]:
    """pandas' orientations "split", "columns" and "index", a Series, and the object as one row."""
    match whole:
        case {"columns": list(names), "data": list(data)} if all(
            isinstance(cells, list) and len(cells) == len(names) for cells in data
        ):
            keys = distinct_names(map(str, names))
            rows = [dict(zip(keys, cells, strict=True)) for cells in data]
            yield _indexed(rows, whole.get("index"))
    values = list(whole.values())
    if values and all(isinstance(value, dict) for value in values):
        labels = list(values[0])
        if all(value.keys() == values[0].keys() for value in values):
            yield _indexed([{key: whole[key][label] for key in whole} for label in labels], labels)
        yield _indexed(values, list(whole))
    if all(map(_is_integer, whole)) and values and all(isinstance(x, str | None) for x in values):
        yield _indexed([{"text": value} for value in values], list(whole))
    yield [whole]


def _indexed(rows: list[Row], labels: Any) -> list[Row]:
    if not isinstance(labels, list) or len(labels) != len(rows) or is_default_index(labels):
        return rows
    # A key is always a string, though the index held numbers.
    if all(isinstance(label, str) and _is_integer(label) for label in labels):
        labels = list(map(int, labels))
    return [row | {PANDAS_INDEX: label} for row, label in zip(rows, labels, strict=True)]


def _is_integer(label: str) -> bool:
    return len(label) < 20 and label.removeprefix("-").isdecimal() and str(int(label)) == label


def _spread(row: Row, path: ColumnPath) -> tuple[list[Row], str | None]:
    """A row for each item of the list on the way to the text. A chat stays one text."""
    value = row.get(path[0])
    if isinstance(value, dict) and len(path) > 1:
        inner, doubt = _spread(value, path[1:])
        return [row | {path[0]: each} for each in inner], doubt
    if not isinstance(value, list):
        return [row], None
    if any(map(is_message, value)):
        doubt = (
            f"was read as one text of {len(value):,} messages. "
            f"To score each by itself, use --split {path[0]}."
        )
        return [row], doubt if len(value) > 1 else None
    lists = {key: cell for key, cell in row.items() if isinstance(cell, list)}
    shared = {key: cell for key, cell in row.items() if key not in lists and key != PANDAS_INDEX}
    aligned = {key: cells for key, cells in lists.items() if len(cells) == len(value)}
    return [
        shared | dict(zip(aligned, cells, strict=True))
        for cells in zip(*aligned.values(), strict=True)
    ], None
