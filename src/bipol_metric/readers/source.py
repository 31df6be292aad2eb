"""One input file: its bytes, unpacked, and its decoded lines."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import IO, Any, cast

from bipol_metric.readers.encoding import LEGACY_ENCODINGS, check_encoding, detect_encoding
from bipol_metric.readers.table import Malformed
from bipol_metric.system.errors import BipolError
from bipol_metric.text.inputs import MAX_CHARACTERS, TOO_LONG

COMPRESSED_SUFFIXES = (".gz", ".zst", ".zstd", ".bz2", ".xz")
_MAGIC = {
    "gzip": re.compile(rb"\x1f\x8b"),
    "zstd": re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18"),
    "bzip2": re.compile(rb"BZh[1-9]1AY&SY"),
    "xz": re.compile(rb"\xfd7zXZ\x00"),
}
_BAD_BYTE = "\udc00"
# Decoding runs ahead of the lines, so a bad byte is marked and reported when its line comes.
codecs.register_error("bipol-mark", lambda error: (_BAD_BYTE, cast(UnicodeDecodeError, error).end))


class Source:
    def __init__(self, path: Path, name: str, encoding: str | None = None) -> None:
        self.path, self.name = path, name
        self._given_encoding = encoding and check_encoding(encoding)

    def error(self, line: int, message: object) -> BipolError:
        return BipolError(f"{self.name}, line {line}: {message}")

    def warnings(self) -> list[str]:
        was_guessed = "_encoding" in vars(self) and not self._given_encoding
        if not was_guessed or self._encoding not in LEGACY_ENCODINGS:
            return []
        return [f"{self.name} is not UTF-8 and was read as {self._encoding}; see --encoding."]

    def lines(self) -> Iterator[str]:
        """The lines with their ends, which may be LF, CRLF or CR. Check them with `damage`."""
        for number, line in enumerate(self.pieces(MAX_CHARACTERS + 3), 1):
            if len(line) > MAX_CHARACTERS + 2:
                raise self.error(number, TOO_LONG)
            yield line.removeprefix("\ufeff")  # joined files have a mark on later lines too

    def pieces(self, size: int) -> Iterator[str]:
        """The lines, with those over `size` characters in several parts."""
        with (
            self.open_bytes() as binary,
            io.TextIOWrapper(binary, self._encoding, "bipol-mark", newline="") as file,
        ):
            yield from iter(partial(file.readline, size), "")

    def damage(self, line: str) -> Malformed | None:
        if "\x00" in line:
            return Malformed("a NUL byte, so the file is binary or damaged.")
        if _BAD_BYTE in line:
            return Malformed(
                f"this is not {self._encoding} text. Save the file as UTF-8, "
                "or name its encoding with --encoding."
            )
        return None

    @cached_property
    def compression(self) -> str | None:
        with self.path.open("rb") as file:
            start = file.read(10)
        return next((name for name, magic in _MAGIC.items() if magic.match(start)), None)

    @cached_property
    def _encoding(self) -> str:
        return self._given_encoding or detect_encoding(self.open_bytes)

    @contextmanager
    def open_bytes(self) -> Iterator[IO[bytes]]:
        openers: dict[str | None, Any] = {"gzip": gzip.open, "bzip2": bz2.open, "xz": lzma.open}
        opener = _open_zstd if self.compression == "zstd" else openers.get(self.compression, open)
        with opener(self.path, "rb") as file:
            try:
                yield file
            except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
                if self.compression is None:
                    raise
                message = f"{self.name} is a damaged {self.compression} file: {error}"
                raise BipolError(message) from None
            except UnicodeError as error:
                raise BipolError(f"{self.name} is not {self._encoding}: {error}") from None


def _open_zstd(path: Path, _mode: str) -> Any:
    import pyarrow

    return pyarrow.input_stream(path, compression="zstd", buffer_size=1 << 16)
