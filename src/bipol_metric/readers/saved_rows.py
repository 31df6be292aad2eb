"""Read back what `--rows` wrote, to score it again without the model."""

import json
from collections.abc import Sequence
from typing import Any

from bipol_metric.readers.records import Records, to_record
from bipol_metric.readers.table import Malformed, Table
from bipol_metric.system.errors import BipolError
from bipol_metric.text.batch import FINDINGS, Row
from bipol_metric.writers import rows

_ROLES = ("text", "probability", "label", "group", "id")
_REQUIRED = {"row", "text", "probability", "signature", "format_version"}


def signature_of(tables: Sequence[Table]) -> str:
    for table in tables:
        if missing := _REQUIRED.difference(path[0] for path in table.header):
            raise BipolError(f"{table.name} was not written by --rows: it lacks {min(missing)!r}.")
    first = next((row for _, row in tables[0].rows(None) if isinstance(row, dict)), {})
    return str(first.get("signature"))


def read_saved(table: Table, signature: str | None) -> Records:
    paths = {role: (role,) for role in _ROLES if (role,) in table.header}
    for number, row in table.rows(None):
        if isinstance(row, Malformed):
            yield number, row
            continue
        if str(row.get("format_version")) != str(rows.FORMAT_VERSION):
            raise table.error(number, f"format {row.get('format_version')!r} needs a newer bipol.")
        if row.get("signature") != signature:
            raise table.error(number, "this row has another signature than the first.")
        if table.delimiter:
            row = {key: cell.removeprefix("'") for key, cell in row.items()}
        try:
            yield (
                number,
                to_record(row, paths, None)._replace(
                    row=int(row["row"]), findings=tuple(_finding(name, row) for name in FINDINGS)
                ),
            )
        except (ValueError, TypeError, KeyError) as error:
            yield number, Malformed(error)


def _finding(name: str, row: Row) -> Any:
    """None where the row has none, as in an unflagged row or one from an older release."""
    value = row.get(name)
    if isinstance(value, str):  # CSV
        value = json.loads(value) if value else None
    if value is None:
        return None
    if name == "passage":
        return {"start": int(value["start"]), "end": int(value["end"])}
    return list(value) if name == "targets" else dict(value)
