"""`--rows`: each sample's details, in a file that appears whole or not at all."""

import pickle
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from bipol_metric.system.outputs import whole_file
from bipol_metric.text.batch import OPTIONAL_COLUMNS, Row, RowColumns
from bipol_metric.text.surrogates import without_surrogates
from bipol_metric.writers import formats

FORMAT_VERSION = 1
SUFFIXES = (".jsonl", ".csv", ".parquet")

_FIELDS = ("row", "text", "probability", "flagged", "skew", "matches", "passage")
_OPTIONAL_FIELDS = ("targets", "target_groups", *OPTIONAL_COLUMNS)


class RowSpool:
    """Keeps the batches on disk until the run has finished and their columns are known."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._sizes: list[int] = []
        self._present: set[str] = set()
        self._ids_are_integers = True

    def add(self, scored: RowColumns) -> None:
        self._present.update(
            name
            for name, cells in scored.items()
            if name not in OPTIONAL_COLUMNS or cells.count(None) < len(cells)
        )
        self._ids_are_integers &= all(
            each is None or (isinstance(each, int) and abs(each) < 2**63)
            for each in scored.get("id", ())
        )
        self._sizes.append(self._file.write(pickle.dumps(scored)))

    def save(self, path: Path, signature: str) -> None:
        constants = {"signature": signature, "format_version": FORMAT_VERSION}
        optional = [name for name in _OPTIONAL_FIELDS if name in self._present]
        names = [*_FIELDS, *optional, *constants]

        def batches() -> Iterator[RowColumns]:
            self._file.seek(0)
            for size in self._sizes:
                scored = pickle.loads(self._file.read(size))
                length = len(scored["row"])
                yield {name: scored.get(name, [constants.get(name)] * length) for name in names}

        with whole_file(path) as unfinished:
            if path.suffix.lower() == ".parquet":
                _save_parquet(unfinished, batches(), names, self._ids_are_integers)
            elif path.suffix.lower() == ".csv":
                _save_csv(unfinished, batches(), names)
            else:
                with formats.open_text(unfinished, ".jsonl") as file:
                    file.writelines(formats.to_json(row) + "\n" for row in _rows(batches()))


@contextmanager
def row_spool(folder: Path) -> Iterator[RowSpool]:
    """The file has no name, so not even a kill leaves it behind."""
    with tempfile.TemporaryFile(dir=folder) as file:
        yield RowSpool(file)


def _rows(batches: Iterator[RowColumns]) -> Iterator[Row]:
    for batch in batches:
        yield from (
            dict(zip(batch, cells, strict=True)) for cells in zip(*batch.values(), strict=True)
        )


def _save_csv(path: Path, batches: Iterator[RowColumns], names: list[str]) -> None:
    def quote(cell: str) -> bool:  # an apostrophe too, so that reading can undo this
        return cell.startswith("'") or formats.runs_as_formula(cell)

    with formats.spreadsheet(path, ".csv", names, ",", quote) as write:
        for row in _rows(batches):
            write({key: int(cell) if isinstance(cell, bool) else cell for key, cell in row.items()})


def _save_parquet(
    path: Path, batches: Iterator[RowColumns], names: list[str], ids_are_integers: bool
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
        for batch in batches:
            cleaned = {name: list(map(_arrow_text, batch[name])) for name in texts}
            write(pa.RecordBatch.from_pydict(batch | cleaned, schema))


def _arrow_text(cell: Any) -> str | None:
    return None if cell is None else without_surrogates(str(cell))
