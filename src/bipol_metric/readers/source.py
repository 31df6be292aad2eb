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
from bipol_metric.text.batch import BATCH_CHARACTERS, BATCH_ROWS
from bipol_metric.text.inputs import MAX_CHARACTERS, TOO_LONG
from bipol_metric.text.languages import OTHER_SCRIPT

COMPRESSED_SUFFIXES = (".gz", ".zst", ".zstd", ".bz2", ".xz")
_MAGIC = {
    "gzip": re.compile(rb"\x1f\x8b"),
    "zstd": re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18"),
    "bzip2": re.compile(rb"BZh[1-9]1AY&SY"),
    "xz": re.compile(rb"\xfd7zXZ\x00"),
}
_LINE_END = re.compile(rb"[\r\n]")
_BAD_BYTE, _MARK_BAD_BYTES = "\udc00", "bipol-mark"
# Decoding runs ahead of the lines, so a bad byte is marked and reported when its line comes.
codecs.register_error(
    _MARK_BAD_BYTES, lambda error: (_BAD_BYTE, cast(UnicodeDecodeError, error).end)
)


class Source:
    def __init__(self, path: Path, name: str, encoding: str | None = None) -> None:
        self.path, self.name = path, name
        self._given_encoding = encoding and check_encoding(encoding)
        self._first_stamp = self._stamp()

    def error(self, line: int, message: object) -> BipolError:
        return BipolError(f"{self.name}, line {line}: {message}")

    def warnings(self) -> list[str]:
        if "_encoding" not in vars(self) or not self._is_guess:
            return []
        return [f"{self.name} is not UTF-8 and was read as {self._encoding}; see --encoding."]

    def check_unchanged(self) -> None:
        if not self.path.exists() or self._stamp() != self._first_stamp:
            raise BipolError(f"{self.name} changed during the run. Run again when it is finished.")

    def chunks(self, newline: str | None = "") -> Iterator[str]:
        """The text in parts of bounded size, cut anywhere. Check them with `damage`."""
        encoding = self._encoding
        with (
            self.open_bytes() as binary,
            io.TextIOWrapper(binary, encoding, _MARK_BAD_BYTES, newline) as file,
        ):
            for chunk in iter(partial(file.read, BATCH_CHARACTERS), ""):
                yield OTHER_SCRIPT.sub(_BAD_BYTE, chunk) if self._is_guess else chunk

    def opening(self) -> str:
        """The first characters that are not spaces, and what follows them."""
        return next(filter(None, (part.lstrip("\ufeff \t\r\n") for part in self.chunks())), "")

    def line_blocks(self) -> Iterator[tuple[range, list[bytes]]]:
        """Numbered lines in UTF-8 with their ends: LF, CRLF or CR. Bytes are quickest to parse."""
        number, unfinished = 1, b""
        for chunk in self._utf8_chunks():
            if _LINE_END.search(chunk):
                *lines, unfinished = (unfinished + chunk).splitlines(keepends=True)
            else:
                lines, unfinished = [], unfinished + chunk
            # Only the first line and the last can be longer than a chunk.
            for line, at in ((b"".join(lines[:1]), number), (unfinished, number + len(lines))):
                if len(line) > MAX_CHARACTERS and len(decoded(line)) > MAX_CHARACTERS + 2:
                    raise self.error(at, TOO_LONG)
            for start in range(0, len(lines), BATCH_ROWS):
                part = lines[start : start + BATCH_ROWS]
                yield range(number, number + len(part)), part
                number += len(part)
        if lines := unfinished.splitlines(keepends=True):
            yield range(number, number + len(lines)), lines

    def lines(self) -> Iterator[str]:
        """The lines with their ends. Check them with `damage`."""
        for _, lines in self.line_blocks():
            yield from map(decoded, lines)

    def damage(self, text: str, allow_nul: bool = False) -> Malformed | None:
        if "\x00" in text and not allow_nul:
            return Malformed("a NUL byte, so the file is binary or damaged.")
        if _BAD_BYTE in text:
            return Malformed(
                f"this is not {self._encoding} text. Save the file as UTF-8, "
                "or name its encoding with --encoding."
            )
        return None

    @cached_property
    def has_utf8_mark(self) -> bool:
        """Such a file is text for sure. Our own CSV files have the mark, and may hold a NUL."""
        with self.open_bytes() as file:
            return file.read(len(codecs.BOM_UTF8)) == codecs.BOM_UTF8

    @cached_property
    def compression(self) -> str | None:
        with self.path.open("rb") as file:
            start = file.read(10)
        return next((name for name, magic in _MAGIC.items() if magic.match(start)), None)

    @cached_property
    def _encoding(self) -> str:
        if self._given_encoding:
            return self._given_encoding
        with self.open_bytes() as file:
            return detect_encoding(file).removesuffix("-sig")

    @property
    def _is_guess(self) -> bool:
        return not self._given_encoding and self._encoding in LEGACY_ENCODINGS

    def _utf8_chunks(self) -> Iterator[bytes]:
        if self._encoding != "utf-8":
            # The mark of a bad byte becomes bytes that are bad in UTF-8 too.
            yield from (chunk.encode(errors="surrogatepass") for chunk in self.chunks())
            return
        with self.open_bytes() as file:
            yield from iter(partial(file.read, BATCH_CHARACTERS), b"")

    def _stamp(self) -> tuple[int, ...]:
        status = self.path.stat()  # ctime tells even where a tool has put the old mtime back
        return status.st_size, status.st_mtime_ns, status.st_ctime_ns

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


def decoded(line: bytes) -> str:
    # Joined files have a byte-order mark on later lines too.
    return line.decode("utf-8", _MARK_BAD_BYTES).removeprefix("\ufeff")


def _open_zstd(path: Path, _mode: str) -> Any:
    import pyarrow

    return pyarrow.input_stream(path, compression="zstd", buffer_size=1 << 16)
