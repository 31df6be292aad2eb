"""Parquet and Arrow files, a batch at a time."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import Any

from bipol_metric.readers.source import Source
from bipol_metric.readers.table import ColumnPath, Rows, Table
from bipol_metric.system.errors import BipolError

Batches = Callable[[Collection[str] | None], Iterator[Any]]
BATCH_ROWS = 1024


def open_parquet(source: Source) -> Table:
    from pyarrow import parquet

    if source.compression:
        raise BipolError(f"{source.name}: unpack it first; Parquet has compression of its own.")

    def batches(needed: Collection[str] | None) -> Iterator[Any]:
        # Without these options, a whole row group is held in memory.
        options = {"buffer_size": 1 << 20, "pre_buffer": False}
        with _named_errors(source), parquet.ParquetFile(source.path, **options) as file:
            columns = None if needed is None else list(needed)
            yield from file.iter_batches(BATCH_ROWS, columns=columns, use_threads=False)

    with _named_errors(source):
        return arrow_table(source.name, parquet.read_schema(source.path), batches)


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
            for batch in stored:
                for start in range(0, batch.num_rows, BATCH_ROWS):
                    yield batch.slice(start, BATCH_ROWS)

    with reader() as (schema, _):
        return arrow_table(source.name, schema, batches)


def arrow_table(name: str, schema: Any, batches: Batches) -> Table:
    def rows(needed: Collection[str] | None) -> Rows:
        number = 1
        for batch in batches(needed):
            yield from enumerate(batch.select(needed or batch.column_names).to_pylist(), number)
            number += batch.num_rows

    header = sorted(_paths(schema, ()), key=len)
    return Table(name, header, rows, unit="row", batches=lambda: batches(None))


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
