"""What every reader gives: columns, and rows that can be streamed any number of times."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from bipol_metric.system.errors import BipolError

ColumnPath = tuple[str, ...]  # a column, and the keys that lead into it


class Malformed(str):
    """In place of a row that cannot be read: what is wrong with it."""


Rows = Iterator[tuple[int, dict[str, Any] | Malformed]]  # each with its line or row number


@dataclass(frozen=True)
class Table:
    name: str
    header: Sequence[ColumnPath]
    rows: Callable[[Collection[str] | None], Rows]  # takes the columns needed, or None for all
    unit: str = "line"
    header_line: int = 1
    may_lack_header: bool = False  # so a lone column's name may really be a text
    batches: Callable[[], Iterator[Any]] | None = None  # the rows as Arrow, with their exact types
    delimiter: str | None = None

    def where(self, number: int) -> str:
        return f"{self.name}, {self.unit} {number}"

    def error(self, number: int, message: object) -> BipolError:
        return BipolError(f"{self.where(number)}: {message}")


def distinct_names(names: Iterable[str]) -> list[str]:
    """Keys for a header's cells, numbered as pandas does where a name repeats.

    >>> distinct_names(["a", "b", "a"])
    ['a', 'b', 'a.1']
    """
    names = list(names)
    keys: dict[str, None] = {}
    for name in names:
        key, number = name, 0
        while key in keys or (number and key in names):
            number += 1
            key = f"{name}.{number}"
        keys[key] = None
    return list(keys)
