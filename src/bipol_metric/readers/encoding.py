"""A text file's encoding. A wrong one would garble å, ä and ö and move the score."""

import re
from functools import partial
from itertools import islice
from typing import IO

from bipol_metric.system.errors import BipolError

# What spreadsheets write on Windows, on a Mac and for DOS.
LEGACY_ENCODINGS = ("cp1252", "mac-roman", "cp850")
_UNICODE_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_UTF8_LETTER_OR_QUOTE = re.compile(rb"\xc3[\x80-\xbf]|\xe2\x80[\x80-\xbf]|\xf0\x9f")
_PART_BYTES, _PARTS = 1 << 15, 32


def detect_encoding(file: IO[bytes]) -> str:
    import chardet

    # Only the telling lines, wherever they are: much plain English tips chardet towards cp850.
    parts = (part for part in iter(partial(file.read, _PART_BYTES), b"") if _is_telling(part))
    lines = b"".join(islice(parts, _PARTS)).splitlines(keepends=True)
    sample = b"".join(line for line in lines if _is_telling(line))
    # A stray byte among UTF-8 letters is a malformed row, and must not garble all the others.
    legacy = () if _UTF8_LETTER_OR_QUOTE.search(sample) else LEGACY_ENCODINGS
    found = chardet.detect(
        sample,
        include_encodings=_UNICODE_ENCODINGS + legacy,
        no_match_encoding="utf-8",
        compat_names=False,
    )
    return found["encoding"] or "utf-8"  # None for binary data, which reading then reports


def _is_telling(data: bytes) -> bool:
    return not data.isascii() or b"\0" in data


def check_encoding(name: str) -> str:
    try:
        "".encode(name)
    except (LookupError, UnicodeError):
        raise BipolError(f"Unknown encoding {name!r}; try utf-8, utf-16 or cp1252.") from None
    return name
