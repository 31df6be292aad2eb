"""From a table's rows to records, by the columns that the user named."""

from collections.abc import Iterator, Mapping
from typing import Any

from bipol_metric.readers.columns import Columns, chat_text, value_at
from bipol_metric.readers.table import ColumnPath, Malformed, Table
from bipol_metric.system.errors import BipolError, brief
from bipol_metric.text.inputs import Record, group_value, make_record

Records = Iterator[tuple[int, Record | Malformed]]


def find_columns(table: Table, columns: Columns) -> dict[str, ColumnPath]:
    try:
        return columns.resolve(table.header, lone_column_is_text=not table.may_lack_header)
    except BipolError as error:
        lacks_header = table.may_lack_header and len(table.header) == 1
        hint = " If it has no header, use --format text." if lacks_header else ""
        raise table.error(table.header_line, f"{error}{hint}") from None


def read_records(table: Table, columns: Columns, speaker: str | None = None) -> Records:
    """One record for each of the table's rows."""
    paths = find_columns(table, columns) if table.header else {"text": ("text",)}
    for number, row in table.rows({path[0] for path in paths.values()}):
        try:
            yield number, row if isinstance(row, Malformed) else to_record(row, paths, speaker)
        except (BipolError, RecursionError) as error:
            yield number, Malformed(error)


def to_record(
    row: Mapping[str, Any], paths: Mapping[str, ColumnPath], speaker: str | None
) -> Record:
    if paths["text"][0] not in row:
        raise BipolError(f"no {paths['text'][0]!r} among the keys {brief(list(row))}.")
    cells = {
        role: row.get(path[0]) if len(path) == 1 else value_at(row, path)
        for role, path in paths.items()
    }
    text = cells["text"]
    if speaker is not None or isinstance(text, list | dict):
        text = chat_text(text, speaker)
    if "flag" in cells:
        record = make_record(text, cells.get("label"), cells["flag"])
    else:
        record = make_record(text, cells.get("label"))
    if len(cells) == 1 or record.text is None:
        return record
    return Record(
        record.text,
        record.label,
        _probability(cells["probability"]) if "probability" in cells else record.probability,
        tuple(group_value(cell) for role, cell in cells.items() if role.startswith("group")),
        _identifier(cells.get("id")),
    )


def _probability(value: object) -> float:
    try:
        if 0 <= (number := float(str(value).replace(",", "."))) <= 1:
            return number
    except ValueError:
        pass
    raise BipolError(f"the probability {brief(value)} is not a number from 0 to 1.")


def _identifier(value: object) -> str | int | None:
    return value if value is None or type(value) in (str, int) else str(value)  # type: ignore[return-value]
