"""Write rows as JSON Lines, CSV or Parquet."""

import csv
import gzip
import io
import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import IO, Any

from bipol_metric.text.batch import Row

Write = Callable[[Row], object]

_FORMULA = re.compile(r"[\t\r]|\s*+(?![-+]\d[\d.,]*+(?:[eE][-+]?\d+)?\Z)[-=+@]")
_PARQUET_GROUP_BYTES = 4_000_000


def open_text(path: Path, suffix: str, encoding: str = "utf-8") -> IO[str]:
    """`suffix` is the finished file's, which tells whether to compress."""
    binary: Any
    if suffix.endswith(".zst"):
        import pyarrow

        binary = pyarrow.output_stream(path, compression="zstd", buffer_size=1 << 16)
    else:
        binary = gzip.open(path, "wb", 6) if suffix.endswith(".gz") else path.open("wb")  # noqa: SIM115
    # backslashreplace spells a lone surrogate the way JSON does.
    errors = "backslashreplace" if suffix.startswith(".json") else "replace"
    return io.TextIOWrapper(binary, encoding, errors, newline="")


def to_json(value: object) -> str:
    """On one line, also for readers that split at the separators that JSON allows raw."""
    try:
        text = _encode(value)
    except ValueError:  # JSON has no NaN or infinity
        lenient = json.dumps(value, default=_plain_value)
        text = _encode(json.loads(lenient, parse_constant=lambda _: None))
    if not text.isascii():
        for separator in "\x85\u2028\u2029":
            text = text.replace(separator, f"\\u{ord(separator):04x}")
    return text


def _plain_value(value: Any) -> object:
    if isinstance(value, Decimal):
        return float(value) if Decimal(str(float(value))) == value else str(value)
    if isinstance(value, bytes):
        return value.hex()
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=_plain_value).encode


def runs_as_formula(cell: str) -> bool:
    """
    >>> [runs_as_formula(cell) for cell in ("=1+1", " @me", "-2+3", "-2.5", "a=b")]
    [True, True, True, False, False]
    """
    return _FORMULA.match(cell) is not None


@contextmanager
def spreadsheet(
    path: Path, suffix: str, names: Sequence[str], delimiter: str, quote: Callable[[str], bool]
) -> Iterator[Write]:
    """A cell for which `quote` is true gets an apostrophe in front, which keeps it text."""

    def cell(value: object) -> object:
        if isinstance(value, list | dict):
            return to_json(value)
        if value != value:  # NaN, which would come back as the text "nan"
            return None
        return f"'{value}" if isinstance(value, str) and quote(value) else value

    # The byte-order mark makes Excel read å, ä and ö rightly.
    with open_text(path, suffix, "utf-8-sig") as file:
        writer = csv.writer(file, delimiter=delimiter)
        writer.writerow(map(cell, names))
        yield lambda row: writer.writerow([cell(row.get(name)) for name in names])


@contextmanager
def parquet_batches(path: Path, schema: Any) -> Iterator[Callable[[Any], None]]:
    """Takes Arrow batches, and gathers them into row groups of a few megabytes."""
    import pyarrow
    from pyarrow import parquet

    pending: list[Any] = []
    with parquet.ParquetWriter(path, schema) as writer:

        def flush() -> None:
            if pending:
                writer.write_table(pyarrow.Table.from_batches(pending, schema))
                pending.clear()

        def write(batch: Any) -> None:
            pending.append(batch)
            if sum(part.nbytes for part in pending) >= _PARQUET_GROUP_BYTES:
                flush()

        yield write
        flush()
