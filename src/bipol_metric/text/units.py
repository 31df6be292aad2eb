"""Cut a text into paragraphs or sentences.

The rules are our own because they move scores, which must not change with a library's version.
"""

import re
from collections.abc import Iterator
from typing import Literal

Unit = Literal["text", "paragraph", "sentence"]

_EMPTY_LINE = re.compile(r"\n[^\S\n]*+\n")
_SENTENCE_END = re.compile(r"(?<![.!?…])([.!?…]++)([\"'”\u2019»)\]]*+)\s++")
_ABBREVIATIONS = frozenset(
    "mr mrs ms dr prof st jr sr gen sen rep gov rev lt col sgt vs inc ltd co corp approx fig "
    "jan feb aug sep sept oct okt nov dec kl nr ca resp dvs tex jfr ang enl inkl exkl pga".split()
)
# "J.", "e.g." and "t.ex.", but not the English word "I".
_INITIALS = re.compile(r"[^\W\dI_]|[^\W\d_]{1,3}(?:\.[^\W\d_]{1,2})+")
_LONGEST_ABBREVIATION = 12


def split(text: str, unit: Unit) -> Iterator[str]:
    """
    >>> list(split('Dr. Ek left, t.ex. at 3.5. "Go!" she said. It rained.', "sentence"))
    ['Dr. Ek left, t.ex. at 3.5.', '"Go!" she said.', 'It rained.']
    """
    if unit == "text":
        yield text
        return
    for paragraph in paragraphs(text):
        yield from [paragraph] if unit == "paragraph" else _sentences(paragraph)


def paragraphs(text: str) -> list[str]:
    """Parts between empty lines or, in a text that has none, its lines."""
    parts = _EMPTY_LINE.split(text.strip())
    lines = parts if len(parts) > 1 else text.split("\n")
    return [part for part in map(str.strip, lines) if part]


def _sentences(paragraph: str) -> Iterator[str]:
    start = 0
    for end in _SENTENCE_END.finditer(paragraph):
        marks, closers = end.groups()
        before = paragraph[max(0, end.start() - _LONGEST_ABBREVIATION) : end.start()].split()
        word = before[-1].lstrip("(\"'“") if before else ""
        abbreviated = word.lower() in _ABBREVIATIONS or _INITIALS.fullmatch(word)
        trails_on = (closers or marks in ("...", "…")) and paragraph[end.end()].islower()
        if not trails_on and not (marks == "." and abbreviated):
            yield paragraph[start : end.end(2)]
            start = end.end()
    yield paragraph[start:]
