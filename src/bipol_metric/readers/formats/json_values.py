"""What JSON and JSON Lines share: which values are rows, and how deeply they may nest."""

from typing import Any

from bipol_metric.readers.table import Malformed
from bipol_metric.system.errors import brief
from bipol_metric.text.batch import Row

MAX_DEPTH = 500  # well within Python's stack, so that a row that is read can also be written
TOO_DEEP = Malformed(f"the row is nested deeper than the limit of {MAX_DEPTH} levels.")


def as_row(value: object) -> Row | Malformed:
    if isinstance(value, dict):
        return value
    if isinstance(value, str | None):
        return {"text": value}
    return Malformed(f"expected a JSON object or string, got {brief(value)}.")


def is_too_deep(value: object) -> bool:
    level: list[Any] = [value]
    for _ in range(MAX_DEPTH):
        level = [
            inner
            for outer in level
            if isinstance(outer, list | dict)
            for inner in (outer.values() if isinstance(outer, dict) else outer)
        ]
        if not level:
            return False
    return any(isinstance(inner, list | dict) for inner in level)
