"""`--rows`: each sample's details, in a file that appears whole or not at all."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from bipol_metric.system.outputs import whole_file
from bipol_metric.text.batch import OPTIONAL_COLUMNS, RowColumns, to_rows
from bipol_metric.text.surrogates import without_surrogates
from bipol_metric.writers import formats
from bipol_metric.writers.formats import Row

FORMAT_VERSION = 1
SUFFIXES = (".jsonl", ".csv", ".parquet")

_FIELDS = ("row", "text", "probability", "flagged", "skew", "matches", "passage")
_OPTIONAL_FIELDS = ("targets", "target_groups", *OPTIONAL_COLUMNS)
_BLOCK = 1 << 20


class RowSpool:
    """Keeps the rows on disk until the run has finished and their columns are known."""

    def __init__(self, file: Any) -> None:
        self._file = file
        self._present: set[str] = set()
        self._ids_are_integers = True

    def add(self, scored: RowColumns) -> None:
        for row in to_rows(scored):
            self._present.update(row)
            identifier = row.get("id", 0)
            self._ids_are_integers &= isinstance(identifier, int) and abs(identifier) < 2**63
            self._file.write(formats.to_json(row) + "\n")

    def save(self, path: Path, signature: str) -> None:
        constants = {"signature": signature, "format_version": FORMAT_VERSION}
        optional = [name for name in _OPTIONAL_FIELDS if name in self._present]
        names = [*_FIELDS, *optional, *constants]
        self._file.seek(0)
        blocks = (
            [dict.fromkeys(names) | json.loads(line) | constants for line in lines]
            for lines in iter(lambda: self._file.readlines(_BLOCK), [])
        )
        with whole_file(path) as unfinished:
            if path.suffix.lower() == ".parquet":
                _save_parquet(unfinished, blocks, names, self._ids_are_integers)
            elif path.suffix.lower() == ".csv":
                _save_csv(unfinished, blocks, names)
            else:
                with formats.json_lines(unfinished, ".jsonl") as write:
                    for row in (row for block in blocks for row in block):
                        write(row)


@contextmanager
def row_spool(folder: Path) -> Iterator[RowSpool]:
    """The file has no name, so not even a kill leaves it behind."""
    with tempfile.TemporaryFile(
        "w+", encoding="utf-8", errors="backslashreplace", newline="\n", dir=folder
    ) as file:
        yield RowSpool(file)


def _save_csv(path: Path, blocks: Iterator[list[Row]], names: list[str]) -> None:
    def quote(cell: str) -> bool:  # an apostrophe too, so that reading can undo this
        return cell.startswith("'") or formats.runs_as_formula(cell)

    with formats.spreadsheet(path, ".csv", names, ",", quote) as write:
        for row in (row for block in blocks for row in block):
            write({key: int(cell) if isinstance(cell, bool) else cell for key, cell in row.items()})


def _save_parquet(
    path: Path, blocks: Iterator[list[Row]], names: list[str], ids_are_integers: bool
) -> None:
    import pyarrow as pa

    text, integer, number = pa.string(), pa.int64(), pa.float64()
    match = pa.struct({"axis": text, "type": text, "term": text, "start": integer, "end": integer})
    types = {
        **dict.fromkeys(["row", "format_version"], integer),
        **dict.fromkeys(["probability", "skew"], number),
        **dict.fromkeys(["flagged", "label"], pa.bool_()),
        "matches": pa.list_(match),
        "passage": pa.struct({"start": integer, "end": integer}),
        "targets": pa.list_(text),
        "target_groups": pa.map_(text, text),
        "id": integer if ids_are_integers else text,
    }
    schema = pa.schema((name, types.get(name, text)) for name in names)
    texts = [field.name for field in schema if field.type == text]
    with formats.parquet_batches(path, schema) as write:
        for block in blocks:
            for row in block:
                row.update(
                    (k, without_surrogates(str(row[k]))) for k in texts if row[k] is not None
                )
            write(pa.RecordBatch.from_pylist(block, schema))
