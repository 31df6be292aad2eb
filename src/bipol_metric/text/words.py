"""The words that the word table reads: of one text, and of a whole batch at once."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from bipol_metric.text.packed import BORDER, Bytes, Ints, PackedTexts, join
from bipol_metric.text.spans import Spans, runs

_KEPT_MARKS = b"'*!?"
_TO_SPACES = bytes(
    byte if 127 < byte < BORDER or bytes([byte]).isalnum() or byte in _KEPT_MARKS else 32
    for byte in range(256)
).lower()
_OTHER_MARK = re.compile(r"[^\x00-\x7f\w]")
_LAST_CYRILLIC = "\u052f"


class Words(NamedTuple):
    data: Bytes
    spans: Spans
    firsts: Ints  # the index of each text's first word, and then the number of words


def split_words(text: str) -> list[bytes]:
    """
    >>> b" ".join(split_words("Don\u2019t, 'MÄN'…ok?!")).decode()
    "don't män ok ? !"
    """
    spaced = b" " + _normalised(text).translate(_TO_SPACES) + b" "
    spaced = spaced.replace(b"!", b" ! ").replace(b"?", b" ? ")
    return spaced.replace(b" '", b" ").replace(b"' ", b" ").split()


def split_batch(texts: PackedTexts) -> Words:
    """The words that `split_words` finds in each text."""
    joined = texts.joined
    if changing := texts.holding(_may_change).tolist():
        parts = list(texts.encoded)
        for index in changing:
            parts[index] = _normalised(texts[index])
        joined = join(parts)
    data = np.frombuffer(joined.data.translate(_TO_SPACES), np.uint8)
    alone = (data == ord("!")) | (data == ord("?"))
    inside = (data > ord(" ")) ^ alone
    quotes = np.flatnonzero(data == ord("'"))
    inside[quotes[~inside[quotes - 1]]] = False
    inside[quotes[~inside[quotes + 1]]] = False
    spans = runs(inside, alone)
    return Words(data, spans, np.searchsorted(spans.starts, joined.starts))


def _normalised(text: str) -> bytes:
    if not text.isascii():
        text = _OTHER_MARK.sub(_mark, unicodedata.normalize("NFKC", text))
    return text.lower().encode(errors="replace")


def _mark(found: re.Match[str]) -> str:
    kind = unicodedata.category(found[0])
    if kind in ("Cf", "Mn"):  # invisible, or an accent with no letter of its own
        return ""
    return "'" if found[0] == "\u2019" else f" {found[0]} " if kind == "So" else " "


@lru_cache(maxsize=4096)
def _may_change(character: str) -> bool:
    # Some letters of later scripts combine with their neighbours.
    return character > _LAST_CYRILLIC or _normalised(character) != character.encode()
