"""Read back what `--rows` wrote, to score it again without the model."""

import json
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from bipol_metric.readers.cells import Cells, Convert, read_cells
from bipol_metric.readers.table import Block, ColumnBlock, Table
from bipol_metric.system.errors import BipolError, brief
from bipol_metric.text.batch import FINDINGS, OPTIONAL_COLUMNS
from bipol_metric.writers import rows

_ROLES = ("text", "probability", "row", *OPTIONAL_COLUMNS, *FINDINGS)
_STAMPS = ("signature", "format_version")
_REQUIRED = {"row", "text", "probability", *_STAMPS}


def signature_of(tables: Sequence[Table]) -> str:
    for table in tables:
        if missing := _REQUIRED.difference(path[0] for path in table.header):
            raise BipolError(f"{table.name} was not written by --rows: it lacks {min(missing)!r}.")
    first = next((row for _, row in tables[0].rows(None) if isinstance(row, dict)), {})
    return str(first.get("signature"))


def read_saved(table: Table, signature: str) -> Iterator[Cells]:
    paths = {role: (role,) for role in _ROLES if (role,) in table.header}
    for block in table.blocks([*paths, *_STAMPS]):
        _check_stamps(table, block, signature)
        if table.delimiter:  # the writer put an apostrophe before formulas and apostrophes
            columns = {
                name: [cell and cell.removeprefix("'") for cell in block.column(name)]
                for name in paths
            }
            block = ColumnBlock(block.numbers, columns, block.problems)
        yield read_cells(block, paths, converters=_CONVERTERS)


def _check_stamps(table: Table, block: Block, signature: str) -> None:
    stamps = zip(block.numbers, *map(block.column, _STAMPS), strict=True)
    for index, (number, saved_signature, version) in enumerate(stamps):
        if index in block.problems:
            continue
        if str(version) != str(rows.FORMAT_VERSION):
            raise table.error(number, f"format {version!r} needs a newer bipol.")
        if saved_signature != signature:
            raise table.error(number, "this row has another signature than the first.")


def _saved(name: str, build: Callable[[Any], object], required: bool = False) -> Convert:
    def convert(cell: object) -> object:
        try:
            value = json.loads(cell or "null") if isinstance(cell, str) else cell  # as in CSV
            return None if value is None and not required else build(value)
        except (ValueError, TypeError, LookupError, OverflowError):
            raise BipolError(f"{brief(cell)} is no {name} as --rows writes it.") from None

    return convert


_CONVERTERS = {
    "row": _saved("row", lambda number: int(np.int64(number)), required=True),
    "passage": _saved("passage", lambda span: {end: int(span[end]) for end in ("start", "end")}),
    "targets": _saved("list of targets", list),
    "target_groups": _saved("set of target groups", dict),
}
