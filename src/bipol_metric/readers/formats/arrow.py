"""Parquet and Arrow files, a batch at a time."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import Any

from bipol_metric.readers.source import Source
from bipol_metric.readers.table import PANDAS_INDEX, Block, ColumnBlock, ColumnPath, Table
from bipol_metric.system.errors import BipolError
from bipol_metric.text.batch import BATCH_CHARACTERS, BATCH_ROWS

Batches = Callable[[Collection[str] | None], Iterator[Any]]
_FIRST_ROWS, _GROWTH = 8, 4


def open_parquet(source: Source) -> Table:
    from pyarrow import parquet

    if source.compression:
        raise BipolError(f"{source.name}: unpack it first; Parquet has compression of its own.")

    def batches(needed: Collection[str] | None) -> Iterator[Any]:
        # Without these options, a whole row group is held in memory.
        options = {"buffer_size": 1 << 20, "pre_buffer": False}
        with _named_errors(source), parquet.ParquetFile(source.path, **options) as file:
            columns = None if needed is None else list(needed)
            size = _FIRST_ROWS
            for number in range(file.num_row_groups):
                group = file.metadata.row_group(number)
                most = _rows_that_fit(group.num_rows, group.total_byte_size)
                # The stored size is only a floor, since a text that repeats is stored once.
                for batch in file.iter_batches(
                    min(size, most), [number], columns, use_threads=False
                ):
                    size = min(_GROWTH * size, most, _rows_that_fit(len(batch), _bytes(batch)))
                    file.reader.set_batch_size(size)
                    yield batch

    with _named_errors(source):
        length = parquet.read_metadata(source.path).num_rows
        return arrow_table(source.name, parquet.read_schema(source.path), batches, length)


def open_arrow(source: Source) -> Table:
    from pyarrow import ipc

    @contextmanager
    def reader() -> Iterator[tuple[Any, Iterator[Any]]]:
        with _named_errors(source):
            with source.open_bytes() as file:
                has_index = file.read(6) == b"ARROW1"
            with source.open_bytes() as file:
                if has_index:
                    indexed = ipc.open_file(file)
                    yield indexed.schema, map(indexed.get_batch, range(indexed.num_record_batches))
                else:
                    stream = ipc.open_stream(file)
                    yield stream.schema, iter(stream)

    def batches(_needed: object) -> Iterator[Any]:
        with reader() as (_, stored):
            yield from stored

    with reader() as (schema, _):
        return arrow_table(source.name, schema, batches)


def arrow_table(name: str, schema: Any, batches: Batches, length: int | None = None) -> Table:
    index, labels = _pandas_index(schema, length)

    def blocks(needed: Collection[str] | None) -> Iterator[Block]:
        stored = None if needed is None else [key for key in needed if key in schema.names]
        done = 0
        for whole in batches(stored):
            for batch in _in_parts(whole.select(stored or whole.column_names)):
                columns = batch.to_pydict()
                if index is not None and labels and index in (needed or ()):
                    columns[index] = list(labels[done : done + len(batch)])
                yield ColumnBlock(range(done + 1, done + len(batch) + 1), columns)
                done += len(batch)

    def all_columns() -> Iterator[Any]:
        return (part for batch in batches(None) for part in _in_parts(batch))

    header = sorted(_paths(schema, ()), key=len)
    return Table(name, header, blocks, unit="row", batches=all_columns, index=index)


def _in_parts(batch: Any) -> Iterator[Any]:
    step = _rows_that_fit(len(batch), _bytes(batch) // 2)  # a little over is not worth a cut
    return (batch.slice(start, step) for start in range(0, len(batch), step))


def _rows_that_fit(rows: int, size: int) -> int:
    return max(1, min(BATCH_ROWS, rows * BATCH_CHARACTERS // max(1, size)))


def _bytes(batch: Any) -> int:
    """Once unpacked: a categorical column holds all its values, whichever rows it has."""
    return sum(
        len(column) * column.dictionary.nbytes // max(1, len(column.dictionary))
        if hasattr(column, "dictionary")
        else column.nbytes
        for column in batch.columns
    )


def _pandas_index(schema: Any, length: int | None) -> tuple[str | None, range | None]:
    """Its column, and its labels where they are a range, of which only the ends are stored."""
    unnamed = [PANDAS_INDEX] if PANDAS_INDEX in schema.names else []
    match (schema.pandas_metadata or {}).get("index_columns") or unnamed:
        case [str(name)] if name in schema.names:
            return name, None
        case [{"start": int(start), "stop": int(stop), "step": int(step)}] if (start, step) != (
            0,
            1,
        ):
            # Other tools keep pandas' note when they drop rows, and then it is wrong.
            if len(labels := range(start, stop, step)) == length:
                return PANDAS_INDEX, labels
    return None, None


def _paths(fields: Any, above: ColumnPath) -> Iterator[ColumnPath]:
    from pyarrow import types

    for field in fields:
        yield (*above, field.name)
        inner = getattr(field.type, "value_type", field.type)
        if types.is_struct(inner):
            yield from _paths(inner, (*above, field.name))


@contextmanager
def _named_errors(source: Source) -> Iterator[None]:
    import pyarrow

    try:
        yield
    except (pyarrow.ArrowException, OSError) as error:
        raise BipolError(f"{source.name}: {error}") from None
