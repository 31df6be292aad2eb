"""JSON Lines, and JSON: a list of rows, an object that holds one, or an object of columns."""

import codecs
import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from decimal import Decimal
from itertools import islice
from typing import Any

from bipol_metric.readers.columns import Columns
from bipol_metric.readers.source import Source
from bipol_metric.readers.table import ColumnPath, Malformed, Rows, Table
from bipol_metric.system.errors import BipolError, brief
from bipol_metric.text.inputs import MAX_CHARACTERS, TOO_LONG

_HEADER_ROWS = 100
_HEADER_DEPTH = 8
_PIECE = 1 << 16


def open_json(source: Source, columns: Columns, split: str | None, in_lines: bool) -> Table:
    """Told apart by content, since both kinds are saved under both names."""
    opening = next(
        filter(None, (piece.strip("\ufeff \t\r\n") for piece in source.pieces(_PIECE))), ""
    )
    if opening.startswith("["):
        return _table(source, lambda: _items(source, "item"))
    if in_lines or not opening.startswith("{") or _has_an_object_a_line(source):
        return _open_lines(source)

    lists = _lists_of_objects(source)
    if split is not None and split not in lists:
        raise BipolError(f"{source.name} has no list {split!r}, only {brief(lists)}.")
    is_one_row = split is None and columns.text_candidates([(key,) for key in lists])
    if is_one_row or not lists:
        return _table(source, lambda: _object_rows(source))
    if split is None and len(lists) > 1:
        raise BipolError(f"{source.name} holds the lists {brief(lists)}; choose with --split.")
    return _table(source, lambda: _items(source, f"{split or lists[0]}.item"))


def _open_lines(source: Source) -> Table:
    def rows() -> Rows:
        for number, line in enumerate(source.lines(), 1):
            if line and not line.isspace():
                yield number, source.damage(line) or _parse_line(line)

    return _table(source, rows)


def _parse_line(line: str) -> dict[str, Any] | Malformed:
    try:
        return _as_row(json.loads(line))
    except (ValueError, RecursionError) as error:
        reason = getattr(error, "msg", type(error).__name__)
        return Malformed(f"not JSON ({reason}); write one object a line.")


def _as_row(value: object) -> dict[str, Any] | Malformed:
    if isinstance(value, dict):
        return value
    if isinstance(value, str | None):
        return {"text": value}
    return Malformed(f"expected a JSON object or string, got {brief(value)}.")


def _table(source: Source, rows: Callable[[], Rows]) -> Table:
    header: dict[ColumnPath, None] = {}
    for _, row in islice(rows(), _HEADER_ROWS):
        header.update(dict.fromkeys(_paths(row, ())))
    return Table(source.name, sorted(header, key=len), lambda _needed: rows())


def _paths(value: object, above: ColumnPath) -> Iterator[ColumnPath]:
    if isinstance(value, list) and value and isinstance(value[0], dict):
        value = value[0]
    if isinstance(value, dict) and len(above) < _HEADER_DEPTH:
        for key, inner in value.items():
            yield (*above, key)
            yield from _paths(inner, (*above, key))


def _has_an_object_a_line(source: Source) -> bool:
    lines = (piece for piece in source.pieces(MAX_CHARACTERS) if not piece.isspace())
    first, second = next(lines).removeprefix("\ufeff"), next(lines, None)
    return second is not None and isinstance(_parse_line(first), dict)


def _lists_of_objects(source: Source) -> list[str]:
    """The top-level keys that hold one."""
    import ijson

    keys = {
        prefix.removesuffix(".item"): None
        for _, (prefix, event, _) in _stream(source, ijson.parse_coro)
        if event == "start_map" and prefix.endswith(".item") and prefix.count(".") == 1
    }
    return list(keys)


def _items(source: Source, prefix: str) -> Rows:
    import ijson

    for line, item in _stream(source, lambda target: ijson.items_coro(target, prefix)):
        yield line, _as_row(_with_floats(item))


def _with_floats(value: Any) -> Any:
    """As `json` reads numbers. ijson's own option for that refuses integers over 64 bits."""
    if isinstance(value, dict):
        return {key: _with_floats(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_with_floats(inner) for inner in value]
    return float(value) if isinstance(value, Decimal) else value


def _object_rows(source: Source) -> Rows:
    """One row, or an object of columns as pandas writes it. Either has to be read whole."""
    ((line, whole),) = _items(source, "")
    values = list(whole.values()) if isinstance(whole, dict) else []
    if values and all(isinstance(v, dict) and v.keys() == values[0].keys() for v in values):
        values = [[column[key] for key in values[0]] for column in values]
    is_columns = all(isinstance(v, list) and len(v) == len(values[0]) for v in values)
    if not values or not is_columns or any(isinstance(c, dict) for c in values[0][:1]):
        yield line, whole
        return
    for cells in zip(*values, strict=True):
        yield line, dict(zip(whole, cells, strict=True))


def _stream(source: Source, parser: Callable[[Any], Any]) -> Iterator[tuple[int, Any]]:
    """What ijson finds, each with the line on which it ends."""
    import ijson

    found = ijson.sendable_list()
    target = parser(found)
    line = next_line = 1
    pending = 0
    try:
        for piece in source.pieces(_PIECE):
            line, next_line = next_line, next_line + piece.endswith(("\n", "\r"))
            pending += len(piece)
            if problem := source.damage(piece) or (pending > MAX_CHARACTERS + _PIECE and TOO_LONG):
                raise source.error(line, problem)
            encoded = piece.encode()
            if data := encoded if line > 1 else encoded.removeprefix(codecs.BOM_UTF8):
                target.send(data)
            if found:
                yield from ((line, item) for item in found)
                found.clear()
                pending = 0
        target.close()
        yield from ((line, item) for item in found)
    except (ijson.JSONError, UnicodeError) as error:
        reason = str(error).partition("\n")[0].rstrip(".")
        hint = "; write null for NaN" if "NaN" in str(error) else ""
        raise source.error(line, f"not JSON ({reason}){hint}.") from None
    finally:
        # A parser that is dropped in mid-file would complain of the missing end.
        with suppress(ijson.JSONError):
            target.close()
