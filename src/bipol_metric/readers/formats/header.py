"""Find the header among a spreadsheet's first rows, which may be titles."""

import re
from collections.abc import Iterator, Sequence

from bipol_metric.readers.table import PANDAS_INDEX

NUMBER = re.compile(r"\s*[-+]?\d[\d.,:/-]*\s*")
_MAX_TITLE_ROWS = 10


def possible_headers(rows: Sequence[list[str] | None]) -> Iterator[tuple[int, list[str]]]:
    """Each with the number of rows above it. None stands for a row that does not parse."""
    for above, row in enumerate(rows[:_MAX_TITLE_ROWS]):
        if not row or not filled(row):
            continue
        header = list(row)
        while not header[-1].strip():
            header.pop()
        # Rows above a header must look like titles, or data would be dropped unseen.
        titles = [title for title in rows[:above] if title and filled(title)]
        is_set_apart = bool(titles) and not filled(rows[above - 1] or []) and len(titles) == 1
        if is_set_apart or all(filled(title) < filled(header) for title in titles):
            yield above, header


def filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def index_column(header: Sequence[str], rows: Sequence[Sequence[object] | None]) -> str | None:
    """pandas writes its index first and without a name, and reads it back as "Unnamed: 0"."""
    if PANDAS_INDEX in header:
        return PANDAS_INDEX
    # Of an index with several levels, the first alone does not tell the rows apart.
    if len(header) < 2 or header[0] not in ("", "Unnamed: 0") or header[1] in ("", "Unnamed: 1"):
        return None
    labels = [row[0] for row in rows if row and any(row)]
    is_complete = all(label not in (None, "") for label in labels)
    return header[0] if is_complete else None
