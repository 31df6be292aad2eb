"""A small table of figures as CSV, Excel or Parquet."""

import re
from collections.abc import Sequence
from pathlib import Path

from bipol_metric.system.outputs import check_output, whole_file
from bipol_metric.text.batch import Row, to_columns
from bipol_metric.text.printable import printable
from bipol_metric.text.surrogates import without_surrogates
from bipol_metric.writers import formats

SUFFIXES = (".csv", ".xlsx", ".parquet")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def save_table(path: Path, rows: Sequence[Row]) -> None:
    suffix = check_output(path, SUFFIXES)
    names = list(dict.fromkeys(name for row in rows for name in row))
    with whole_file(path) as unfinished:
        if suffix == ".csv":
            with formats.spreadsheet(
                unfinished, suffix, names, ",", formats.runs_as_formula
            ) as add:
                for row in rows:
                    add(row)
        elif suffix == ".xlsx":
            _save_workbook(
                unfinished, [names, *([row.get(name) for name in names] for row in rows)]
            )
        else:
            _save_parquet(unfinished, rows)


def _save_workbook(path: Path, rows: Sequence[Sequence[object]]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.freeze_panes = "A2"

    def as_text(value: str) -> object:
        cell = WriteOnlyCell(sheet, _NOT_IN_XML.sub(lambda found: printable(found[0]), value))
        cell.data_type = "s"  # never a formula
        return cell

    for row in rows:
        sheet.append([as_text(value) if isinstance(value, str) else value for value in row])
    book.save(path)


def _save_parquet(path: Path, rows: Sequence[Row]) -> None:
    import pyarrow
    from pyarrow import parquet

    columns = {
        without_surrogates(name): [
            without_surrogates(x) if isinstance(x, str) else x for x in cells
        ]
        for name, cells in to_columns(rows).items()
    }
    parquet.write_table(pyarrow.table(columns), path)
