"""Split texts and terms into the same normalised words and marks."""

import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

import regex

from bipol_metric.text.kernel.splitter import Kind, Rule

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
_HYPHENS = "-\u2010\u2011"
_INVISIBLE_OR_MARK = regex.compile(r"[\p{Default_Ignorable_Code_Point}\p{M}]")
# Marks but the emoji selector, Hangul's parts, and to be safe the letters of rare scripts.
_COMBINING = regex.compile(
    r"[\p{M}--\ufe0f]|[\u1100-\u11ff]|[\p{Lo}&&[\U00010000-\U0001ffff]]", regex.VERSION1
)


class Token(NamedTuple):
    key: str
    start: int
    end: int


def tokenise(text: str) -> Iterator[Token]:
    """Offsets point into `text` as given, since only each token's key is normalised."""
    for match in _TOKEN.finditer(text):
        part = match.lastindex or 0
        yield Token(fold(match.group(part)), *match.span(part))


def token_rule(character: str) -> Rule:
    """What `tokenise` makes of a character, wherever it stands."""
    key = fold(character)
    if _INVISIBLE_OR_MARK.match(character) or any(map(may_combine, character + key)):
        return Kind.HARD, ""
    if _ONE_LETTER.match(character):
        return Kind.LETTER, key
    if _SPACE.match(character):
        return Kind.LINE_END if character == "\n" else Kind.SPACE, ""
    return Kind.HYPHEN if character in _HYPHENS else Kind.ALONE, key


def may_combine(character: str) -> bool:
    """Whether normalising can join it to the character before it, or move it."""
    return _COMBINING.match(character) is not None


def fold(text: str) -> str:
    if len(text) == 1 and text in _APOSTROPHES:
        return "'"
    if text.isascii():
        return text.lower()
    composed = unicodedata.normalize("NFKC", _STRIP_INVISIBLE.sub("", text))
    return unicodedata.normalize("NFKC", composed.casefold())
