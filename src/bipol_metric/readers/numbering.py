"""The numbers under which users find their rows: a spreadsheet's, or a text file's lines."""

import re
from collections.abc import Collection, Iterator, Sequence

from bipol_metric.readers.table import Block, Table

_LINE_BREAK = re.compile(r"\r\n?|\n")


def numbered_blocks(
    table: Table, needed: Collection[str] | None = None
) -> Iterator[tuple[Sequence[int], Block]]:
    """A CSV row is known by its line, but a spreadsheet does not count the breaks inside cells."""
    is_csv = table.may_lack_header and table.unit == "line"
    breaks = _breaks([name for name, *_ in table.header])
    for block in table.blocks(needed):
        numbers = list(block.numbers)
        for index in range(len(numbers)) if is_csv else ():
            numbers[index] -= breaks
            breaks += _breaks(block.row(index).values())
        yield numbers, block


def places(tables: Sequence[Table], rows: Collection[int]) -> dict[int, str]:
    """Where some rows of a corpus are. It reads the corpus again, as far as the last of them."""
    found: dict[int, str] = {}
    first_row = 0
    for table in tables:
        file = f"{table.name}, " if len(tables) > 1 else ""
        unit = "row" if table.may_lack_header else table.unit
        needed = [name for name, *_ in table.header[:1]]
        for numbers, _ in numbered_blocks(table, needed):
            for row in rows:
                if 0 <= row - first_row < len(numbers):
                    found[row] = f"{file}{unit} {numbers[row - first_row]:,}"
            first_row += len(numbers)
            if first_row > max(rows, default=0):
                return found
    return found


def _breaks(cells: Collection[str]) -> int:
    return len(_LINE_BREAK.findall(" ".join(cells)))
