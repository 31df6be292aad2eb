"""From the authors' CSV files to a dataset folder."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

from bipol_metric.mab.dataset_folder import Manifest, check_destination, write_dataset
from bipol_metric.mab.layout import BadRow, MabRow, release_files
from bipol_metric.readers.cells import find_columns, read_cells
from bipol_metric.readers.columns import Columns, named, value_at
from bipol_metric.readers.corpus import Reading, open_table
from bipol_metric.readers.records import Record, records_of
from bipol_metric.readers.source import Source
from bipol_metric.readers.table import Malformed, Table
from bipol_metric.system.errors import BipolError, brief

MAB_COLUMNS = Columns(label="label")


def prepare(source: Path, out: Path, lang: str | None, reading: Reading) -> Manifest:
    lang, files = release_files(source, lang)
    check_destination(out, files.values())
    names = ", ".join(path.name for path in files.values())
    manifest = Manifest(lang, f"Converted with `bipol dataset prepare` from {names}.")
    sources = {split: Source(path, str(path), reading.encoding) for split, path in files.items()}
    tables = {split: open_table(source, reading) for split, source in sources.items()}
    numbers = count()
    splits = {split: mab_rows(table, reading.columns, numbers) for split, table in tables.items()}
    for split, table in tables.items():
        if missing := [name for name in ("old_id", "id") if not named(name, table.header)]:
            manifest.notes.append(f"{files[split].name} lacks {' and '.join(missing)}; filled in.")
        notes = sources[split].warnings()
        manifest.notes += [note.replace(table.name, files[split].name) for note in notes]
    return write_dataset(out, splits, manifest)


def mab_rows(table: Table, columns: Columns, numbers: Iterator[int]) -> Iterator[MabRow | BadRow]:
    """A wrong column fails at once. Without an id column, rows take their ids from `numbers`."""
    paths = find_columns(replace(table, index=None), columns)  # indices repeat across splits
    old_id = next(iter(named("old_id", table.header)), None)

    def convert(row: dict[str, Any], record: Record | Malformed) -> MabRow:
        if isinstance(record, Malformed):
            raise BipolError(record)
        if record.text is None or record.label is None:
            raise BipolError(f"the {'text' if record.text is None else 'label'} is empty.")
        identifier = _whole_number(record.id) if "id" in paths else next(numbers)
        old = None if old_id is None else value_at(row, old_id)
        return MabRow(
            record.text, int(record.label), "none" if old is None else str(old), identifier
        )

    def rows() -> Iterator[MabRow | BadRow]:
        for block in table.blocks(None):
            for index, record in enumerate(records_of(read_cells(block, paths))):
                try:
                    yield convert(block.row(index), record)
                except BipolError as error:
                    yield BadRow(table.where(block.numbers[index]), str(error))

    return rows()


def _whole_number(value: object) -> int:
    digits = str(value).strip().removesuffix(".0")
    if not (digits.removeprefix("-").isdecimal() and len(digits) < 19):
        raise BipolError(f"the id {brief(value)} is not a whole number.")
    return int(digits)
