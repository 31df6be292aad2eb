"""Excel workbooks."""

import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from typing import Any

from bipol_metric.readers.columns import Columns
from bipol_metric.readers.formats.header import NUMBER, index_column, possible_headers
from bipol_metric.readers.source import Source
from bipol_metric.readers.table import (
    Malformed,
    Rows,
    Table,
    distinct_names,
    in_blocks,
    without_default_index,
)
from bipol_metric.system.errors import BipolError, brief, first_line
from bipol_metric.text.batch import Row

_SAMPLE_ROWS = 100
_NO_VALUE = (None, "#NAME?", "#VALUE!")


def open_excel(source: Source, columns: Columns, sheet: str | None) -> Table:
    with _workbook(source, values=True) as book:
        tops = {page.title: list(islice(_cells(page), _SAMPLE_ROWS)) for page in book.worksheets}
    found = {title: _find_header(top, columns) for title, top in tops.items()}
    sheet = _choose_sheet(source, found, columns, sheet)
    above, names = found[sheet]
    header, keys = [(name,) for name in names], distinct_names(names)
    text_keys = [name for (name,) in columns.text_candidates(header)]

    def rows() -> Rows:
        formulas = _formulas(source, sheet)
        with _workbook(source, values=True) as book, closing(formulas):
            for number, cells in islice(enumerate(_cells(book[sheet]), 1), above + 1, None):
                if any(cell is not None and str(cell).strip() for cell in cells[len(keys) :]):
                    yield number, Malformed("a cell lies to the right of the last header.")
                    continue
                row = dict(zip(keys, [*cells, *[None] * len(keys)], strict=False))
                if lost := [key for key in text_keys if row[key] in _NO_VALUE]:
                    # A text that starts with "=" may be stored as a formula with no value.
                    written: list[Any] = next((found for at, found in formulas if at == number), [])
                    row |= {k: v for k, v in zip(keys, written, strict=False) if k in lost}
                if any(value is not None for value in row.values()) or len(keys) == 1:
                    yield number, row | {k: str(row[k]) for k in text_keys if row[k] is not None}

    name = source.name if len(found) == 1 else f"{source.name} [{sheet}]"
    doubts = []
    is_under_cells = any(cell is not None for row in tops[sheet][:above] for cell in row)
    if is_under_cells and any(map(NUMBER.fullmatch, names)):
        doubts.append(
            f"{name}, row {above + 1}: {brief(names)} was taken for the header. "
            "If it is a text, name the real header with --column."
        )
    table = Table(
        name,
        header,
        lambda _needed: in_blocks((number, row, _size(row)) for number, row in rows()),
        unit="row",
        header_line=above + 1,
        may_lack_header=True,
        index=index_column(names, tops[sheet][above + 1 :]),
        doubts=doubts,
    )
    return without_default_index(table)


def sheet_names(source: Source) -> list[str]:
    with _workbook(source, values=True) as book:
        return [page.title for page in book.worksheets]


def _size(row: Row | Malformed) -> int:
    return 0 if isinstance(row, Malformed) else sum(len(str(cell)) for cell in row.values())


def _find_header(rows: list[list[Any]], columns: Columns) -> tuple[int, list[str]]:
    texts = [["" if cell is None else str(cell) for cell in row] for row in rows]

    def rank(found: tuple[int, list[str]]) -> tuple[bool, bool]:
        return not columns.text_candidates([(name,) for name in found[1]]), len(found[1]) == 1

    return min(possible_headers(texts), key=rank, default=(0, []))


def _choose_sheet(
    source: Source, found: dict[str, tuple[int, list[str]]], columns: Columns, chosen: str | None
) -> str:
    if chosen is not None:
        if chosen not in found:
            raise BipolError(f"{source.name} has no sheet {chosen!r}, only {brief(list(found))}.")
        return chosen
    used = {title: [(name,) for name in names] for title, (_, names) in found.items() if names}
    fitting = [title for title in used if columns.text_candidates(used[title])] or list(used)
    if len(fitting) > 1:
        raise BipolError(f"{source.name} has the sheets {brief(fitting)}; choose with --sheet.")
    return (fitting or list(found))[0]


def _cells(page: Any) -> Iterator[list[Any]]:
    from openpyxl.utils.escape import unescape

    page.reset_dimensions()  # some writers state too few rows
    for row in page.iter_rows(min_row=1, min_col=1, values_only=True):
        yield [unescape(cell) if isinstance(cell, str) else cell for cell in row]


def _formulas(source: Source, sheet: str) -> Any:
    with _workbook(source, values=False) as book:
        yield from enumerate(_cells(book[sheet]), 1)


@contextmanager
def _workbook(source: Source, values: bool) -> Iterator[Any]:
    from openpyxl import load_workbook

    try:
        with source.path.open("rb") as file:
            with warnings.catch_warnings(action="ignore"):  # about styles, which we do not read
                book = load_workbook(file, read_only=True, data_only=values)
            with closing(book):
                yield book
    except Exception as error:  # from the zip, the XML or openpyxl itself
        raise BipolError(f"{source.name} is no sound xlsx file: {first_line(error)}") from None
