"""Work out a text file's encoding. A wrong guess would garble å, ä and ö and move the score."""

import codecs
import re
from collections import Counter
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import IO

from bipol_metric.system.errors import BipolError

Opener = Callable[[], AbstractContextManager[IO[bytes]]]

_BLOCK = 1 << 20
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",  # starts with UTF-16's mark, so it goes first
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}
# What spreadsheets write on Windows, on a Mac and for DOS. The first wins a tie.
LEGACY_ENCODINGS = ("cp1252", "mac_roman", "cp850")
_LIKELY_CHARACTERS = frozenset("åäöÅÄÖéü\u2018\u2019“”\u2013—…€£\u00a0")
_UTF8_LETTER_OR_QUOTE = re.compile(rb"\xc3[\x80-\xbf]|\xe2\x80[\x80-\xbf]|\xf0\x9f")
_ASCII = bytes(range(128))


def detect_encoding(open_bytes: Opener) -> str:
    """A file that mixes UTF-8 with other bytes counts as UTF-8, so reading it names the line."""
    with open_bytes() as file:
        block = file.read(_BLOCK)
        for mark, encoding in _BYTE_ORDER_MARKS.items():
            if block.startswith(mark):
                return encoding
        for offset, encoding in enumerate(("utf-16-be", "utf-16-le")):
            if block[offset::2].count(0) > len(block) / 4 > 4 * block[1 - offset :: 2].count(0):
                return encoding

        decoder = codecs.getincrementaldecoder("utf-8")()
        is_utf8 = True
        high_bytes: Counter[int] = Counter()
        while True:
            if _UTF8_LETTER_OR_QUOTE.search(block):
                return "utf-8"
            high_bytes.update(block.translate(None, _ASCII))
            try:
                decoder.decode(block, final=not block)
            except UnicodeDecodeError:
                is_utf8 = False
            if not block:
                break
            block = file.read(_BLOCK)

    def likely_characters(encoding: str) -> int:
        return sum(
            count
            for byte, count in high_bytes.items()
            if bytes([byte]).decode(encoding, "replace") in _LIKELY_CHARACTERS
        )

    best = max(LEGACY_ENCODINGS, key=likely_characters)
    looks_western = 2 * likely_characters(best) >= high_bytes.total()
    return best if not is_utf8 and looks_western else "utf-8"


def check_encoding(name: str) -> str:
    try:
        "".encode(name)
    except (LookupError, UnicodeError):
        raise BipolError(f"Unknown encoding {name!r}; try utf-8, utf-16 or cp1252.") from None
    return name
