"""A table row by row, for the work that looks at each, such as building a dataset."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from bipol_metric.readers.cells import Cells, find_columns, read_cells
from bipol_metric.readers.columns import Columns
from bipol_metric.readers.table import Malformed, Table


class Record(NamedTuple):
    """One input row. `text` is None where it is blank or null."""

    text: str | None
    label: bool | None = None
    probability: float | None = None  # in place of a model; 0 or 1 for a flag
    groups: tuple[str, ...] = ()
    id: str | int | None = None
    row: int | None = None  # from saved rows


Records = Iterator[tuple[int, Record | Malformed]]


def read_records(table: Table, columns: Columns) -> Records:
    """One record for each of the table's rows, with its line or row number."""
    paths = find_columns(replace(table, index=None), columns)  # an index is no source's own id
    for block in table.blocks({path[0] for path in paths.values()}):
        yield from zip(block.numbers, records_of(read_cells(block, paths)), strict=True)


def records_of(cells: Cells) -> list[Record | Malformed]:
    blank = Record(None)
    records = [cells.problems.get(index, blank) for index in range(len(cells.numbers))]
    for index, *values in zip(cells.kept, *cells.columns.values(), strict=True):
        row = dict(zip(cells.columns, values, strict=True))
        records[index] = Record(
            row["text"],
            row.get("label"),
            row.get("flag", row.get("probability")),
            tuple(value for role, value in row.items() if role.startswith("group")),
            row.get("id"),
            row.get("row"),
        )
    return records
