"""Split texts and terms into the same normalised words and marks."""

import re
import unicodedata
from collections.abc import Iterator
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

# Most English and Swedish has only these characters, for which a far simpler pattern is the same.
_NOT_PLAIN = re.compile("[^ -~\t\n\rÅÄÖÉÜåäöéü\u2018\u2019“”\u2013—]")
_PLAIN_TOKEN = re.compile(
    r"[a-z0-9åäöéü]+|[^\s-]|(?<![a-z0-9åäöéü])-|-(?![a-z0-9åäöéü])|\n[^\S\n]*+\n"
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


def token_keys(text: str) -> list[str]:
    """The keys of `tokenise`, sooner."""
    if _NOT_PLAIN.search(text):
        return [fold(word or mark) for word, mark in _TOKEN.findall(text)]
    plain = text.lower().replace("\u2019", "'").replace("\u2018", "'").replace("`", "'")
    return _PLAIN_TOKEN.findall(plain)


def fold(text: str) -> str:
    if len(text) == 1 and text in _APOSTROPHES:
        return "'"
    if text.isascii():
        return text.lower()
    composed = unicodedata.normalize("NFKC", _STRIP_INVISIBLE.sub("", text))
    return unicodedata.normalize("NFKC", composed.casefold())
