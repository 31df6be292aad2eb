"""Find a lexicon's terms in a text."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import compress, count, islice
from typing import Any, NamedTuple

from bipol_metric.metric.tally import Hit
from bipol_metric.text.tokens import token_keys, tokenise

Phrase = tuple[str, ...]
# axis -> type -> a term's token keys -> the term as results spell it
Terms = Mapping[str, Mapping[str, Mapping[Phrase, str]]]
_ByAxis = dict[str, list[tuple[str, str]]]  # axis -> types and terms
_END = "\t"  # marks a whole term in the trie; no token is a tab


class Match(NamedTuple):
    axis: str
    type: str
    term: str
    start: int
    end: int


class Lexicon:
    def __init__(
        self, terms: Terms, ignored: Iterable[Phrase] = (), warnings: Sequence[str] = ()
    ) -> None:
        self.types_by_axis = {axis: sorted(terms[axis]) for axis in sorted(terms)}
        self.warnings = list(warnings)
        # An ignored phrase is on every axis, with no type.
        entries: dict[Phrase, _ByAxis] = {
            phrase: {axis: [] for axis in terms} for phrase in ignored
        }
        for axis, types in self.types_by_axis.items():
            for group in types:
                for phrase, term in terms[axis][group].items():
                    entries.setdefault(phrase, {}).setdefault(axis, []).append((group, term))
        self._trie: dict[str, Any] = {}
        for phrase, by_axis in entries.items():
            node = self._trie
            for key in phrase:
                node = node.setdefault(key, {})
            node[_END] = (len(" ".join(phrase)), by_axis)
        content = json.dumps(sorted(entries.items()), sort_keys=True)
        self.digest = hashlib.sha256(content.encode()).hexdigest()[:12]

    def find(self, text: str) -> list[Match]:
        """In text order. Within an axis the longest term wins, then the leftmost."""
        found = self._select(token_keys(text))
        edges = {index for _, first, last in found for index in (first, last)}
        tokens = islice(enumerate(tokenise(text)), max(edges, default=-1) + 1)
        at = {index: token for index, token in tokens if index in edges}
        matches = [Match(*hit, at[first].start, at[last].end) for hit, first, last in found]
        return sorted(matches, key=lambda match: (match.start, match.axis, match.type))

    def hits(self, text: str) -> list[Hit]:
        """What `find` finds, without the cost of offsets."""
        return [hit for hit, _, _ in self._select(token_keys(text))]

    def _select(self, keys: list[str]) -> list[tuple[Hit, int, int]]:
        """Each hit with the indices of its first and last token."""
        taken: dict[str, set[int]] = defaultdict(set)
        selected = []
        for _, first, last, by_axis in sorted(self._candidates(keys)):
            span = range(first, last + 1)
            for axis, entries in by_axis.items():
                if taken[axis].isdisjoint(span):
                    taken[axis].update(span)
                    selected += [((axis, *entry), first, last) for entry in entries]
        return selected

    def _candidates(self, keys: list[str]) -> Iterator[tuple[int, int, int, _ByAxis]]:
        """Minus its length, its first and last token, and its entries, for each term in a text."""
        for first in compress(count(), map(self._trie.__contains__, keys)):
            last, node = first, self._trie[keys[first]]
            while node is not None:
                if _END in node:
                    length, by_axis = node[_END]
                    yield -length, first, last, by_axis
                last += 1
                node = node.get(keys[last]) if last < len(keys) else None
