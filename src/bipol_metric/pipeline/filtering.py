"""Write a corpus again without its flagged rows, or with only them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

from bipol_metric.metric.result import Result
from bipol_metric.pipeline.corpus_run import score_corpus
from bipol_metric.pipeline.settings import Plan, Settings
from bipol_metric.readers.corpus import Corpus
from bipol_metric.readers.table import PANDAS_INDEX, distinct_names
from bipol_metric.system.errors import BipolError, first_line
from bipol_metric.system.outputs import check_output, whole_file
from bipol_metric.text.batch import Row, RowColumns, to_columns
from bipol_metric.writers import formats

_TEXT_SUFFIXES = (".jsonl", ".json", ".csv", ".tsv", ".txt")
SUFFIXES = (".parquet", *(end + zipped for zipped in ("", ".gz", ".zst") for end in _TEXT_SUFFIXES))
_CLEAN, _FLAGGED, _MALFORMED = range(3)

RowSource = Callable[[], Iterator[list[Row]]]


@dataclass
class Filtered:
    result: Result
    written: int
    left_out: int
    quoted_cells: int = 0


def filter_corpus(
    corpus: Corpus, settings: Settings, plan: Plan, out: Path, only_flagged: bool
) -> Filtered:
    suffix = check_output(out, SUFFIXES, corpus.protected)
    names = _column_names(corpus)
    if suffix.startswith(".txt") and len(set(names) - {PANDAS_INDEX}) > 1:
        raise BipolError(f"{out} is plain text, which cannot hold the corpus's other columns.")

    states = bytearray()  # one byte a row

    def note(scored: RowColumns) -> None:
        for row, flagged in zip(scored["row"], scored["flagged"], strict=True):
            states.extend(bytes(row - len(states)))
            states.append(_FLAGGED if flagged else _CLEAN)

    result = score_corpus(corpus, settings, plan, note, details=False)
    states.extend(bytes(result._rows - len(states)))
    for row in corpus.malformed_rows:
        states[row] = _MALFORMED
    wanted = _FLAGGED if only_flagged else _CLEAN
    filtered = Filtered(result, states.count(wanted), len(states) - states.count(wanted))

    def kept() -> Iterator[list[Row]]:
        first = 0
        for block in (block for table in corpus.tables for block in table.blocks(None)):
            own = states[first : first + len(block.numbers)]
            first += len(own)
            if rows := [block.row(index) for index, state in enumerate(own) if state == wanted]:
                yield rows

    with whole_file(out) as unfinished:
        if suffix == ".parquet":
            _write_parquet(unfinished, corpus, kept, (state == wanted for state in states))
        elif suffix.startswith((".csv", ".tsv")):
            filtered.quoted_cells = _write_spreadsheet(unfinished, suffix, corpus, kept)
        else:
            _write_lines(unfinished, suffix, kept)
        corpus.check_unchanged()
    return filtered


def _column_names(corpus: Corpus) -> list[str]:
    tops = ([path[0] for path in table.header if len(path) == 1] for table in corpus.tables)
    return list(dict.fromkeys(name for names in tops for name in distinct_names(names)))


def _write_lines(path: Path, suffix: str, kept: RowSource) -> None:
    is_list = suffix.startswith(".json") and not suffix.startswith(".jsonl")
    with formats.open_text(path, suffix) as file:
        file.write("[" if is_list else "")
        for index, row in enumerate(chain.from_iterable(kept())):
            if is_list:
                file.write(f"{',' if index else ''}\n{formats.to_json(row)}")
            else:
                file.write(_as_line(row) if suffix.startswith(".txt") else formats.to_json(row))
                file.write("\n")
        file.write("\n]\n" if is_list else "")


def _as_line(row: Row) -> str:
    cells = [cell for name, cell in row.items() if name != PANDAS_INDEX]
    text, *others = (cell if cell and cell == cell else "" for cell in cells)
    if others or not isinstance(text, str) or any(mark in text for mark in "\n\r\0"):
        raise BipolError("A row does not fit on a line of plain text; write .jsonl instead.")
    return text


def _write_spreadsheet(path: Path, suffix: str, corpus: Corpus, kept: RowSource) -> int:
    names = dict.fromkeys(_column_names(corpus))
    if not all(table.may_lack_header or table.batches for table in corpus.tables):
        for row in chain.from_iterable(kept()):  # in JSON, any row may bring a new key
            names.update(dict.fromkeys(row))
    like_input = ";" if corpus.tables[0].delimiter == ";" else ","
    delimiter = "\t" if suffix.startswith(".tsv") else like_input
    quoted = 0

    def quote(cell: str) -> bool:
        nonlocal quoted
        needed = formats.runs_as_formula(cell)
        quoted += needed
        return needed

    with formats.spreadsheet(path, suffix, list(names), delimiter, quote) as write:
        for row in chain.from_iterable(kept()):
            write(row)
    return quoted


def _write_parquet(path: Path, corpus: Corpus, kept: RowSource, mask: Iterator[bool]) -> None:
    import pyarrow as pa

    def from_rows() -> Iterator[Any]:
        return (pa.RecordBatch.from_pydict(to_columns(part)) for part in kept())

    stored = [table.batches for table in corpus.tables if table.batches]
    try:
        if len(stored) == len(corpus.tables):  # never through Python, so every type survives
            schemas = {first.schema: None for read in stored for first in islice(read(), 1)}
            batches = (
                batch.filter(pa.array(islice(mask, batch.num_rows), pa.bool_()))
                for read in stored
                for batch in read()
            )
        else:
            schemas = {batch.schema: None for batch in from_rows()}
            batches = (batch for batch in from_rows())
        no_rows = pa.schema((name, pa.string()) for name in _column_names(corpus))
        schema = pa.unify_schemas(list(schemas) or [no_rows], promote_options="permissive")
        with formats.parquet_batches(path, schema) as write:
            for batch in batches:
                same = batch.schema == schema
                write(batch if same else pa.RecordBatch.from_pylist(batch.to_pylist(), schema))
    except (pa.ArrowException, OverflowError, UnicodeError) as error:
        raise BipolError(
            f"The rows do not fit one Parquet schema ({first_line(error)}); write .jsonl instead."
        ) from None
