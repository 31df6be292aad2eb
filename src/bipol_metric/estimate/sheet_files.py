"""Sheets as files that a spreadsheet program opens and saves."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from bipol_metric.estimate.sheet import Line, Sheet, has_labels, parse_sheet
from bipol_metric.readers.columns import Columns
from bipol_metric.readers.corpus import Reading, open_table
from bipol_metric.readers.source import Source
from bipol_metric.readers.table import Malformed
from bipol_metric.system.errors import BipolError
from bipol_metric.system.outputs import check_output, whole_file
from bipol_metric.text.batch import Row
from bipol_metric.text.surrogates import without_surrogates
from bipol_metric.writers import formats

SUFFIXES = (".csv", ".xlsx")
EXCEL_CELL = 32_767  # characters
_WIDTHS = {"prompt": 50, "text": 100}
_ONE_COLUMN = (
    " If your spreadsheet showed the sheet as one column, it expects semicolons: draw to .xlsx,"
    " which gives the same rows, and copy the labels there."
)
_NOT_XML = {0xFFFE: " ", 0xFFFF: " "}


def read_sheet(path: Path) -> Sheet:
    if not path.is_file():
        raise BipolError(f"The sheet {path} is not a file.")
    # A legacy encoding, as Excel saves, needs no warning: it changes no row and no label.
    return parse_sheet(str(path), list(_lines(Source(path, str(path)))))


def _lines(source: Source) -> Iterator[Line]:
    # The header is looked for by its text column, and here `row` is the one that must be there.
    is_text = source.name.lower().endswith(".txt")  # as Excel names a table with tabs
    table = open_table(source, Reading(Columns("row"), format="csv" if is_text else None))
    if not Columns("row").text_candidates(table.header):
        raise BipolError(f"{source.name} has no column 'row', as a sheet from `bipol draw` has.")
    for number, row in table.rows(None):
        if isinstance(row, Malformed):
            hint = _ONE_COLUMN if table.delimiter else ""
            raise BipolError(f"{table.error(number, row)}{hint}")
        yield table.where(number), row


def check_new_sheet(path: Path, inputs: Sequence[Path] = ()) -> None:
    check_output(path, SUFFIXES, inputs)
    is_labelled = False
    with suppress(BipolError, FileNotFoundError):  # then it is no sheet
        is_labelled = has_labels(row for _, row in _lines(Source(path, str(path))))
    if is_labelled:
        raise BipolError(f"{path} holds labels, which would be lost; choose another name.")


def write_sheet(path: Path, rows: Sequence[Row]) -> None:
    with whole_file(path) as unfinished:
        if path.suffix.lower() == ".xlsx":
            _write_workbook(unfinished, rows)
            return
        names = list(rows[0])
        with formats.spreadsheet(unfinished, ".csv", names, ",", formats.runs_as_formula) as write:
            for row in rows:
                write(row)


def _write_workbook(path: Path, rows: Sequence[Row]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
    from openpyxl.styles import Alignment
    from openpyxl.worksheet.datavalidation import DataValidation

    book = Workbook()
    page = book.active
    page.append(list(rows[0]))
    columns = {cell.value: cell.column_letter for cell in page[1]}
    widths = {name: width for name, width in _WIDTHS.items() if name in columns}
    for number, row in enumerate(rows, 2):
        texts = {
            name: ILLEGAL_CHARACTERS_RE.sub(" ", without_surrogates(row[name])).translate(_NOT_XML)
            for name in widths
        }
        page.append(list((row | texts).values()))
        for name in widths:
            cell = page[f"{columns[name]}{number}"]
            cell.data_type = "s"  # not a formula, whatever it starts with
            cell.alignment = Alignment(wrap_text=True, vertical="top")
    for name, width in widths.items():
        page.column_dimensions[columns[name]].width = width
    page.freeze_panes = "A2"
    choice = DataValidation("list", formula1='"0,1"', allow_blank=True)
    choice.add(f"{columns['label']}2:{columns['label']}{len(rows) + 1}")
    page.add_data_validation(choice)
    book.save(path)
