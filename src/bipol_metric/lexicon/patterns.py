"""The pattern language of word lists, which lexica/README.md describes."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import chain, product
from math import prod
from typing import NamedTuple

from bipol_metric.lexicon.compounds import WILDCARD
from bipol_metric.lexicon.scan import END
from bipol_metric.system.errors import BipolError, brief
from bipol_metric.text.kernel.phrases import ANYWHERE, Context, Slots
from bipol_metric.text.tokens import fold, tokenise

FORMAT_VERSION = 1
HEADER = re.compile(r"# bipol patterns (\S+)", re.IGNORECASE)

_MOST_FORMS = 20_000
_LINE = re.compile(r"(?:\[([^\[\]]+)\])?([^\[\]]+)(?:\[([^\[\]]+)\])?")
_CHOICE = re.compile(r"\(([^()]*)\)|<([\w-]+)>")
_OUTSIDE_BRACKETS = r"(?![^(]*\))"
_BAR, _SPACE = re.compile(rf"\|{_OUTSIDE_BRACKETS}"), re.compile(rf"\s+{_OUTSIDE_BRACKETS}")
_SYNTAX = re.compile(r"[()<>\[\]|]")
_COMPOUND = re.compile(r"\*[^\W_]{3,}|[^\W_]{3,}\*")


class Pattern(NamedTuple):
    before: Context
    forms: list[str]
    after: Context


class Grammar:
    """Reads patterns, given the named sets that they use."""

    def __init__(self) -> None:
        self._sets: dict[str, list[str]] = {}
        self.forms, self._sequences = cache(self._forms), cache(self._new_sequences)

    def define(self, line: str) -> None:
        """`name = a | b`. A set may use those above it, and goes on in lines of the same name."""
        name, equals, members = (part.strip() for part in line.partition("="))
        if not equals or not re.fullmatch(r"[\w-]+", name):
            raise BipolError("is not `name = word | word`")
        if name in self._sets and name != next(reversed(self._sets)):
            raise BipolError("must follow the other lines of its set")
        for used in re.findall(r"<([\w-]+)>", members):
            if used == name or used not in self._sets:
                raise BipolError(f"uses <{used}>, which is not defined above it")
        self._sets.setdefault(name, []).extend(member.strip() for member in _BAR.split(members))

    def has(self, name: str) -> bool:
        return name in self._sets

    def read(self, line: str) -> Pattern:
        """
        >>> Grammar().read("[an] actor(|s)").forms
        ['actor', 'actors']
        """
        if not (parts := _LINE.fullmatch(line)):
            raise BipolError("is not `[words before] term [words after]`")
        before, term, after = parts.groups()
        return Pattern(self._context(before), self.forms(term.strip()), self._context(after))

    def _forms(self, text: str) -> list[str]:
        pieces, start = [], 0
        for choice in _CHOICE.finditer(text):
            members = [form for member in self._members(choice) for form in self.forms(member)]
            pieces += [[_literal(text[start : choice.start()])], members]
            start = choice.end()
        _check_size(pieces)
        return list(map("".join, product(*pieces, [_literal(text[start:])])))

    def _members(self, choice: re.Match[str]) -> list[str]:
        if choice[2] is None:
            return choice[1].split("|")
        if choice[2] not in self._sets:
            raise BipolError(f"uses {choice[0]}, which the folder's sets.list does not define")
        return self._sets[choice[2]]

    def _context(self, text: str | None) -> Context:
        return ANYWHERE if text is None else self._sequences(text.strip())

    def _new_sequences(self, text: str) -> Context:
        """Unlike a term's forms, the words of a context are never multiplied out."""
        if len(words := _SPACE.split(text)) > 1:
            parts = [self._sequences(word) for word in words]
            _check_size(parts)
            return frozenset(tuple(chain(*slots)) for slots in product(*parts))
        if choice := _CHOICE.fullmatch(text):
            members = (member.strip() for member in self._members(choice))
            return _merged(chain.from_iterable(map(self._sequences, members)))
        phrases = ((END,) if form == "$" else keys_of(form) for form in self.forms(text))
        return _merged(tuple(frozenset([key]) for key in phrase) for phrase in phrases)


def keys_of(form: str) -> tuple[str, ...]:
    """
    >>> keys_of("Ma'am"), keys_of("*kärring")
    (('ma', "'", 'am'), ('*kärring',))
    """
    if (form.isascii() and form.isalpha()) or _COMPOUND.fullmatch(form):
        return (fold(form),)
    if WILDCARD in form:
        raise BipolError("may have * only at one end of a single word of three letters or more")
    return tuple(token.key for token in tokenise(form))


def _literal(text: str) -> str:
    if found := _SYNTAX.search(text):
        raise BipolError(f"has a stray {brief(found[0])}")
    return text


def _check_size(parts: Iterable[list[str] | Context]) -> None:
    if prod(map(len, parts)) > _MOST_FORMS:
        raise BipolError(f"stands for over {_MOST_FORMS:,} phrases")


def _merged(sequences: Iterable[Slots]) -> Context:
    """Those that differ only in their last slot become one."""
    lasts: dict[Slots, set[str]] = defaultdict(set)
    merged: set[Slots] = set()
    for slots in sequences:
        if slots:
            lasts[slots[:-1]] |= slots[-1]
        else:
            merged.add(slots)
    return frozenset(merged | {(*first, frozenset(last)) for first, last in lasts.items()})
