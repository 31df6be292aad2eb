"""A corpus: all the inputs of one run, as one stream of batches."""

from array import array
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from bipol_metric.readers import discovery, saved_rows
from bipol_metric.readers.cells import Cells, find_columns, joins_texts, read_cells
from bipol_metric.readers.columns import Columns
from bipol_metric.readers.formats import arrow, delimited, excel, hub, json_document, plain
from bipol_metric.readers.prompts import chat_context
from bipol_metric.readers.records import Record, records_of
from bipol_metric.readers.source import Source
from bipol_metric.readers.table import Block, Malformed, Table
from bipol_metric.system.errors import BipolError
from bipol_metric.text.batch import Batch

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
    quoting: str | None = None
    with_turns: bool = False  # the prompt of each of the role's turns is the turn before


@dataclass
class Corpus:
    tables: list[Table]
    sources: list[Source]  # none for a dataset on the Hub
    reading: Reading
    notes: list[str] = field(default_factory=list)
    read_indirectly: list[Path] = field(default_factory=list)
    malformed_rows: "array[int]" = field(default_factory=lambda: array("q"))  # those skipped
    _first_problems: list[str] = field(default_factory=list)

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
        return (cells.batch(first_row) for first_row, cells in self._cells())

    def records(self) -> Iterator[Record | None]:
        """One for each row; None for a malformed one that is skipped."""
        for _, cells in self._cells():
            yield from (None if isinstance(each, Malformed) else each for each in records_of(cells))

    def check_unchanged(self) -> None:
        for source in self.sources:
            source.check_unchanged()

    def warnings(self) -> list[str]:
        """Whole once the rows have been read."""
        notes = [*self.notes, *(note for source in self.sources for note in source.warnings())]
        notes += (doubt for table in self.tables for doubt in table.doubts)
        if self.malformed_rows:
            first = " ".join(self._first_problems)
            count = len(self.malformed_rows)
            notes.append(f"Malformed rows skipped: {count:,}. The first: {first}")
        return notes

    def _cells(self) -> Iterator[tuple[int, Cells]]:
        """Each with the position of its first row in the corpus."""
        self._first_problems, self.malformed_rows = [], array("q")
        signature = saved_rows.signature_of(self.tables) if self.reading.rescore else None
        first_row = 0
        for table in self.tables:
            for cells in self._cells_of(table, signature):
                for index, problem in sorted(cells.problems.items()):
                    self._skip_or_raise(
                        first_row + index, table.error(cells.numbers[index], problem)
                    )
                yield first_row, cells
                first_row += len(cells.numbers)
        self.check_unchanged()

    def _cells_of(self, table: Table, signature: str | None) -> Iterator[Cells]:
        if signature is not None:
            yield from saved_rows.read_saved(table, signature)
            return
        paths = find_columns(table, self.reading.columns)
        role, converters = self.reading.role, {}
        if role and self.reading.with_turns:
            paths["prompt"] = paths["text"][:1]
            converters["prompt"] = partial(chat_context, speaker=role, path=paths["text"][1:])
        doubt = (
            f"{table.name} has rows with a list of texts, and each list was read as one text. "
            "--unit paragraph scores the items apart."
        )
        for block in table.blocks({path[0] for path in paths.values()}):
            if not role and doubt not in table.doubts and joins_texts(block, paths["text"]):
                table.doubts.append(doubt)
            yield read_cells(block, paths, role, converters)

    def _skip_or_raise(self, row: int, error: BipolError) -> None:
        if not self.reading.skip_malformed:
            raise BipolError(f"{error} --skip-malformed skips and counts such rows.")
        self.malformed_rows.append(row)
        if len(self._first_problems) < _PROBLEMS_SHOWN:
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
        if dataset is not None and hub.is_saved_to_disk(dataset):
            names = [hub.saved_split(dataset, reading.config, reading.split)]
            corpus.reading = reading = replace(reading, split=None)
        elif dataset is not None:
            corpus.tables.append(hub.open_dataset(dataset, reading.config, reading.split))
            corpus.read_indirectly += Path(dataset).rglob("*")  # none for a Hub id
        elif reading.config is not None:
            raise BipolError("--config goes with --dataset.")
        if "-" in names:
            corpus.read_indirectly.append(Path("/dev/stdin"))  # it may be redirected from a file
        any_suffix = reading.format is not None
        for path, shown in discovery.find_files(names, any_suffix, excluded, stack, corpus.notes):
            corpus.sources.append(Source(path, shown, reading.encoding))
            corpus.tables.append(open_table(corpus.sources[-1], reading))
        for table in corpus.tables:
            if not reading.rescore:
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
        ("quoting", reading.quoting, "csv"),
    ):
        if value is not None and kind != needed:
            other = " or --dataset" if option == "split" else ""
            raise BipolError(f"--{option} is for {needed} files{other}, not {source.name}.")
    openers = {
        "text": lambda: plain.open_lines(source),
        "document": lambda: plain.open_document(source),
        "csv": lambda: delimited.open_delimited(source, columns, reading.quoting),
        "json": lambda: json_document.open_json(source, columns, reading.split),
        "jsonl": lambda: json_document.open_json(source, columns, None, in_lines=True),
        "parquet": lambda: arrow.open_parquet(source),
        "arrow": lambda: arrow.open_arrow(source),
        "xlsx": lambda: excel.open_excel(source, columns, reading.sheet),
    }
    return _watched(openers[kind](), source)


def _watched(table: Table, source: Source) -> Table:
    def blocks(needed: Collection[str] | None) -> Iterator[Block]:
        try:
            for block in table.blocks(needed):
                source.check_unchanged()
                yield block
        except (BipolError, OSError):
            source.check_unchanged()  # which is then the real cause
            raise
        source.check_unchanged()

    return replace(table, blocks=blocks)
