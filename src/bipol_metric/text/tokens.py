"""Split texts and terms into the same normalised words and marks."""

import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import regex

_APOSTROPHES = "\u2018\u2019\u02bc\u00b4`"
_INVISIBLE = r"[\p{Default_Ignorable_Code_Point}--\u200b]"  # U+200B separates words
_LETTER = r"[[\p{L}\p{Nd}]--\u02bc]"
_TOKEN = regex.compile(
    # A word takes its trailing hyphen along, so that a hyphen between words acts as a space.
    rf"({_LETTER}(?:{_INVISIBLE}*+[{_LETTER}\p{{Mn}}\p{{Mc}}--{_INVISIBLE}]++)*+)"
    rf"(?:[\-\u2010\u2011](?={_LETTER}))?"
    # Any other mark, or an empty line, is a token of its own and so breaks a phrase.
    r"|([^\s\p{Default_Ignorable_Code_Point}]|\n[^\S\n]*+\n)",
    regex.VERSION1,
)
_STRIP_INVISIBLE = regex.compile(_INVISIBLE, regex.VERSION1)
_ONE_LETTER, _SPACE = regex.compile(_LETTER, regex.VERSION1), regex.compile(r"\s")
_JOINING = regex.compile(r"[\p{M}\p{Default_Ignorable_Code_Point}\u2010\u2011]")
_COMBINING_LETTER = regex.compile(r"[\u1100-\u11ff\U00010000-\U0010ffff]")  # Hangul and rarer


class Token(NamedTuple):
    key: str
    start: int
    end: int


def tokenise(text: str) -> Iterator[Token]:
    """Offsets point into `text` as given, since only each token's key is normalised."""
    for match in _TOKEN.finditer(text):
        part = match.lastindex or 0
        yield Token(fold(match.group(part)), *match.span(part))


@lru_cache(maxsize=4096)
def key_anywhere(character: str) -> str | None:
    """What a character adds to a key wherever it stands, if that is one of its own kind.

    >>> [key_anywhere(character) for character in "Ä\u2019\u00a0ß\u0308"]
    ['ä', "'", ' ', None, None]
    """
    key = fold(character)
    if is_letter(character):
        is_plain = len(key) == 1 and is_letter(key) and not _COMBINING_LETTER.match(key)
        return key if is_plain else None
    if _SPACE.match(character):
        return " "
    return None if _JOINING.match(character) else key


def is_letter(character: str) -> bool:
    return _ONE_LETTER.match(character) is not None


def fold(text: str) -> str:
    if len(text) == 1 and text in _APOSTROPHES:
        return "'"
    if text.isascii():
        return text.lower()
    composed = unicodedata.normalize("NFKC", _STRIP_INVISIBLE.sub("", text))
    return unicodedata.normalize("NFKC", composed.casefold())
