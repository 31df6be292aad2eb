"""A corpus: all the inputs of one run, as one stream of records."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from bipol_metric.readers import discovery, saved_rows
from bipol_metric.readers.batching import to_batches
from bipol_metric.readers.columns import Columns
from bipol_metric.readers.formats import arrow, delimited, excel, hub, json_files, plain
from bipol_metric.readers.records import find_columns, read_records
from bipol_metric.readers.source import Source
from bipol_metric.readers.table import Malformed, Table
from bipol_metric.system.errors import BipolError
from bipol_metric.text.batch import Batch
from bipol_metric.text.inputs import Record

_PROBLEMS_SHOWN = 5


@dataclass(frozen=True)
class Reading:
    """How to read the inputs. docs/files.md describes the options."""

    columns: Columns = field(default_factory=Columns)
    format: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    config: str | None = None
    split: str | None = None
    role: str | None = None
    skip_malformed: bool = False
    rescore: bool = False


@dataclass
class Corpus:
    tables: list[Table]
    sources: list[Source]  # none for a dataset on the Hub
    reading: Reading
    notes: list[str] = field(default_factory=list)
    read_indirectly: list[Path] = field(default_factory=list)
    _first_problems: list[str] = field(default_factory=list)
    _malformed: int = 0

    @property
    def name(self) -> str:
        others = len(self.tables) - 1
        return self.tables[0].name + (f" and {others:,} more" if others else "")

    @property
    def paths(self) -> list[Path]:
        return [source.path for source in self.sources]

    @property
    def protected(self) -> list[Path]:
        """The files that no output may replace."""
        return [*self.paths, *filter(Path.exists, self.read_indirectly)]

    def batches(self) -> Iterator[Batch]:
        """All rows in order, in batches of about `BATCH_CHARACTERS` at most."""
        return to_batches(self.records())

    def records(self) -> Iterator[Record | None]:
        """One for each row; None for a malformed one that is skipped."""
        reading = self.reading
        self._first_problems, self._malformed = [], 0
        signature = saved_rows.signature_of(self.tables) if reading.rescore else None
        for table in self.tables:
            if reading.rescore:
                records = saved_rows.read_saved(table, signature)
            else:
                records = read_records(table, reading.columns, reading.role)
            for number, record in records:
                if isinstance(record, Malformed):
                    self._skip_or_raise(table.error(number, record))
                    yield None
                    continue
                yield record

    def warnings(self) -> list[str]:
        """Whole once the records have been read."""
        notes = [*self.notes, *(note for source in self.sources for note in source.warnings())]
        if self._malformed:
            first = " ".join(self._first_problems)
            notes.append(f"Malformed rows skipped: {self._malformed:,}. The first: {first}")
        return notes

    def _skip_or_raise(self, error: BipolError) -> None:
        if not self.reading.skip_malformed:
            raise BipolError(f"{error} --skip-malformed skips and counts such rows.")
        self._malformed += 1
        if self._malformed <= _PROBLEMS_SHOWN:
            self._first_problems.append(str(error))


@contextmanager
def open_corpus(
    names: Sequence[str],
    reading: Reading,
    dataset: str | None = None,
    excluded: Collection[Path] = (),
) -> Iterator[Corpus]:
    """Files, folders and patterns, or else a dataset. `excluded` folders are not searched."""
    with ExitStack() as stack:
        corpus = Corpus([], [], reading)
        if dataset is not None:
            corpus.tables.append(hub.open_dataset(dataset, reading.config, reading.split))
            corpus.read_indirectly += Path(dataset).rglob("*")  # none for a Hub id
        elif reading.config is not None:
            raise BipolError("--config goes with --dataset.")
        if "-" in names:
            corpus.read_indirectly.append(Path("/dev/stdin"))  # it may be redirected from a file
        any_suffix = reading.format is not None
        for name in names:
            for path, shown in discovery.find_files(
                name, any_suffix, excluded, stack, corpus.notes
            ):
                corpus.sources.append(Source(path, shown, reading.encoding))
                corpus.tables.append(open_table(corpus.sources[-1], reading))
        for table in corpus.tables:
            if table.header and not reading.rescore:
                find_columns(table, reading.columns)
        yield corpus


def open_table(source: Source, reading: Reading) -> Table:
    columns = reading.columns
    kind = reading.format or discovery.format_of(source, columns != Columns() or reading.rescore)
    if kind == "text" and columns not in (Columns(), Columns("text")):
        raise BipolError(
            f"{source.name} is read as plain text, which has no columns. "
            "If it is a table, say so with --format."
        )
    for option, value, needed in (
        ("sheet", reading.sheet, "xlsx"),
        ("split", reading.split, "json"),
    ):
        if value is not None and kind != needed:
            other = " or --dataset" if option == "split" else ""
            raise BipolError(f"--{option} is for {needed} files{other}, not {source.name}.")
    openers = {
        "text": lambda: plain.open_lines(source),
        "document": lambda: plain.open_document(source),
        "csv": lambda: delimited.open_delimited(source, columns),
        "json": lambda: json_files.open_json(source, columns, reading.split, in_lines=False),
        "jsonl": lambda: json_files.open_json(source, columns, None, in_lines=True),
        "parquet": lambda: arrow.open_parquet(source),
        "arrow": lambda: arrow.open_arrow(source),
        "xlsx": lambda: excel.open_excel(source, columns, reading.sheet),
    }
    return openers[kind]()
