"""Find the header among a spreadsheet's first rows, which may be titles."""

from collections.abc import Iterator, Sequence

MAX_TITLE_ROWS = 10


def possible_headers(rows: Sequence[list[str] | None]) -> Iterator[tuple[int, list[str]]]:
    """Each with the number of rows above it. None stands for a row that does not parse."""
    for above, row in enumerate(rows[:MAX_TITLE_ROWS]):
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
