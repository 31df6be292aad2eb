"""What every reader gives: columns, and blocks of rows that can be streamed any number of times."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Final

from bipol_metric.system.errors import BipolError
from bipol_metric.text.batch import BATCH_CHARACTERS, BATCH_ROWS, Row

ColumnPath = tuple[str, ...]  # a column, and the keys that lead into it
PANDAS_INDEX: Final = "__index_level_0__"  # the column in which pandas stores an unnamed index


class Malformed(str):
    """In place of a row that cannot be read: what is wrong with it."""


Problems = dict[int, Malformed]  # by position in a block
Rows = Iterator[tuple[int, Row | Malformed]]  # each with its line or row number


@dataclass(frozen=True)
class ColumnBlock:
    """About a batch of rows, from a format that stores columns."""

    numbers: Sequence[int]
    columns: dict[str, list[Any]]
    problems: Problems = field(default_factory=dict)

    def column(self, name: str) -> list[Any]:
        return self.columns.get(name) or [None] * len(self.numbers)

    def row(self, index: int) -> Row:
        return {name: cells[index] for name, cells in self.columns.items()}


@dataclass(frozen=True)
class RowBlock:
    """The same for a format that stores rows, whose keys may differ. A malformed one is empty."""

    numbers: Sequence[int]
    rows: list[Row]
    problems: Problems = field(default_factory=dict)

    def column(self, name: str) -> list[Any]:
        return [row.get(name) for row in self.rows]

    def row(self, index: int) -> Row:
        return self.rows[index]


Block = ColumnBlock | RowBlock


@dataclass(frozen=True)
class Table:
    name: str
    header: Sequence[ColumnPath]
    blocks: Callable[[Collection[str] | None], Iterator[Block]]  # takes the columns needed, or None
    unit: str = "line"
    header_line: int = 1
    may_lack_header: bool = False  # so a lone column's name may really be a text
    batches: Callable[[], Iterator[Any]] | None = None  # the rows as Arrow, with their exact types
    delimiter: str | None = None
    index: str | None = None  # the column of a pandas index, which serves as the id
    doubts: list[str] = field(default_factory=list)  # warnings; whole once the rows have been read

    def rows(self, needed: Collection[str] | None) -> Rows:
        for block in self.blocks(needed):
            for index, number in enumerate(block.numbers):
                yield number, block.problems.get(index) or block.row(index)

    def where(self, number: int) -> str:
        return f"{self.name}, {self.unit} {number}"

    def error(self, number: int, message: object) -> BipolError:
        return BipolError(f"{self.where(number)}: {message}")


def in_blocks(rows: Iterable[tuple[int, Row | Malformed, int]]) -> Iterator[RowBlock]:
    """Takes each row with its number and its size in characters."""
    numbers: list[int] = []
    part: list[Row | Malformed] = []
    characters = 0
    for number, row, size in rows:
        numbers.append(number)
        part.append(row)
        characters += size
        if len(part) >= BATCH_ROWS or characters >= BATCH_CHARACTERS:
            yield row_block(numbers, part)
            numbers, part, characters = [], [], 0
    if part:
        yield row_block(numbers, part)


def row_block(numbers: Sequence[int], rows: Sequence[Row | Malformed]) -> RowBlock:
    problems = {index: row for index, row in enumerate(rows) if isinstance(row, Malformed)}
    return RowBlock(numbers, [{} if isinstance(row, Malformed) else row for row in rows], problems)


def is_default_index(labels: Iterable[object]) -> bool:
    """Such an index says no more than a row's position."""
    return all(str(label) == str(position) for position, label in enumerate(labels))


def without_default_index(table: Table) -> Table:
    """It takes every label to tell, since the first row that was dropped may be anywhere."""
    if table.index is None:
        return table
    labels = (label for block in table.blocks([table.index]) for label in block.column(table.index))
    is_default = is_default_index(label for label in labels if label not in (None, ""))
    return replace(table, index=None) if is_default else table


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
