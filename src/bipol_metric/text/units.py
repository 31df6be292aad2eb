"""Cut a text into paragraphs or sentences.

The rules are our own because they move scores, which must not change with a library's version.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import Literal

Unit = Literal["text", "paragraph", "sentence"]
Span = tuple[int, int]

_EMPTY_LINE = re.compile(r"\n[^\S\n]*+\n")
_LINE_BREAK = re.compile(r"\n")
_CLOSERS = "\"'”\u2019»)]"
_MARKS = ".!?…"
# Starting with the mark, and not with the look behind, makes the search quicker.
_SENTENCE_END = re.compile(
    rf"([{_MARKS}](?<![{_MARKS}]{{2}})[{_MARKS}]*+)([{re.escape(_CLOSERS)}]*+)\s++"
)
_ITEM_OR_LINK = re.compile(r"[-*•#>|]|(?:\d{1,2}[.)]|\w\))\s|\w++:(?:\s|//)|www\.")
_ABBREVIATIONS = frozenset(
    "mr mrs ms dr prof st jr sr gov lt col sgt vs inc ltd co corp approx "
    "kl nr ca resp dvs tex jfr ang enl inkl exkl pga".split()
)
# These end a sentence before a capital. "Sen." is a senator, but "sen." is Swedish for late.
_ALSO_WORDS = frozenset("sen gen rep rev fig i å ö".split())
_MONTHS = frozenset("jan feb aug sep sept oct okt nov dec".split())
# "J.", "e.g." and "t.ex.", but not the English word "I".
_INITIALS = re.compile(r"[^\W\dI_]|[^\W\d_]{1,3}(?:\.[^\W\d_]{1,2})+")
_NEVER_LAST = frozenset(
    "a an the and or but of from than that my your our their mr. mrs. ms. dr. prof. "
    "och eller men att som än från".split()
)
_LONGEST_WORD = 12
_WRAP_WIDTHS = range(30, 133)


def split(text: str, unit: Unit) -> Iterator[str]:
    """
    >>> list(split('Dr. Ek left, t.ex. at 3.5. "Go!" she said. It rained.', "sentence"))
    ['Dr. Ek left, t.ex. at 3.5.', '"Go!" she said.', 'It rained.']
    """
    if unit == "sentence":
        return (text[start:end] for start, end in sentence_spans(text))
    return iter(paragraphs(text) if unit == "paragraph" else [text])


def paragraphs(text: str) -> list[str]:
    return [text[start:end] for start, end in _paragraph_spans(text)]


def sentence_spans(text: str) -> Iterator[Span]:
    """Each sentence's start and end in code points, without the spaces around it.

    >>> list(sentence_spans(" It rained. We\\nsang."))
    [(1, 11), (12, 20)]
    """
    for start, stop in _paragraph_spans(text):
        first = start
        for end in _SENTENCE_END.finditer(text, start, stop):
            marks, closers = end.groups()
            mark, after = end.span()
            if (closers or marks in ("...", "…")) and text[after].islower():
                continue  # it trails on
            if marks != "." or not _is_abbreviation(
                _last_word(text, first, mark), text[after].isupper()
            ):
                yield start, mark + len(marks) + len(closers)
                start = after
        yield start, stop


def _paragraph_spans(text: str) -> list[Span]:
    """Parts between empty lines or, in a text that has none, its lines with wrapped ones joined."""
    parts = _between(_EMPTY_LINE, text)
    if len(parts) != 1 or "\n" not in text:
        return parts
    lines = _between(_LINE_BREAK, text)
    joined = lines[:1]
    for (start, end), is_wrap in zip(lines[1:], _wraps(text, lines), strict=True):
        joined.append((joined.pop()[0] if is_wrap else start, end))
    return joined


def is_hard_wrapped(text: str) -> bool:
    """Whether many lines are as long as they can be, and end inside a sentence."""
    lines = [text[start:end] for start, end in _between(_LINE_BREAK, text)]
    width = max(map(len, lines), default=0)
    cuts = sum(
        _is_full(line, following, width) and _is_open(line) and following[0].islower()
        for line, following in pairwise(lines)
    )
    is_prose = any(_SENTENCE_END.search(line + " ") for line in lines) and not text.islower()
    return width in _WRAP_WIDTHS and cuts > max(1, len(lines) / 3) and is_prose


def _between(separator: re.Pattern[str], text: str) -> list[Span]:
    edges = [0, *(edge for found in separator.finditer(text) for edge in found.span()), len(text)]
    spans = []
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        if part := text[start:end].lstrip():
            spans.append((end - len(part), end - len(part) + len(part.rstrip())))
    return spans


def _wraps(text: str, lines: list[Span]) -> list[bool]:
    """For each line but the first, whether it only goes on from the line above."""
    width = max(end - start for start, end in lines)
    last_mark = max(map(text.rfind, _MARKS))
    runs_on, was_full = [False], []
    for (start, end), below in pairwise(lines):
        line, following = text[start:end], text[slice(*below)]
        may_go_on = not _ITEM_OR_LINK.match(following)
        # Lines with neither capitals nor stops are a list or a chat, and no sentence.
        is_prose = last_mark > end or line[0].isupper() or runs_on[-1]
        needs_more = _last_word(text, start, end).lower() in _NEVER_LAST and not line.isupper()
        is_cut = needs_more or (_is_open(line) and following[0].islower())
        runs_on.append(may_go_on and is_prose and is_cut)
        was_full.append(may_go_on and _is_full(line, following, width))
    # Before a capital, only the length tells, and only in a text that is wrapped elsewhere too.
    is_wrapped = any(runs_on)
    return [on or (is_wrapped and full) for on, full in zip(runs_on[1:], was_full, strict=True)]


def _is_open(line: str) -> bool:
    return not line.rstrip(_CLOSERS).endswith((*_MARKS, ":"))


def _is_full(line: str, following: str, width: int) -> bool:
    return len(line) + 1 + len(following.split(None, 1)[0]) > width


def _last_word(text: str, start: int, end: int) -> str:
    words = text[end - _LONGEST_WORD if end - start > _LONGEST_WORD else start : end].split()
    return words[-1].lstrip("(\"'“") if words else ""


@lru_cache(maxsize=1 << 14)
def _is_abbreviation(word: str, before_capital: bool) -> bool:
    if word in _ALSO_WORDS or word.lower() in _MONTHS:
        return not before_capital
    is_title = len(word) > 1 and word.lower() in _ALSO_WORDS
    return is_title or word.lower() in _ABBREVIATIONS or bool(_INITIALS.fullmatch(word))
