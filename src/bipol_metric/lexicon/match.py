"""Find a lexicon's terms in a batch of texts."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from bipol_metric.lexicon.scan import Scanner
from bipol_metric.metric.tally import Hit
from bipol_metric.text.packed import Ints, PackedTexts
from bipol_metric.text.spans import KeyIndex, Mask, ranges

Phrase = tuple[str, ...]
# axis -> type -> a term's token keys -> the term as results spell it
Terms = Mapping[str, Mapping[str, Mapping[Phrase, str]]]
_ByAxis = dict[str, list[tuple[str, str]]]  # axis -> types and terms


class Match(NamedTuple):
    axis: str
    type: str
    term: str
    start: int
    end: int


class Matches(NamedTuple):
    """One entry for each match, by text and then in text order."""

    texts: Ints
    terms: Ints  # indices into `Lexicon.terms`
    starts: Ints  # these two mean something only if offsets were asked for
    ends: Ints


class Lexicon:
    def __init__(
        self, terms: Terms, ignored: Iterable[Phrase] = (), warnings: Sequence[str] = ()
    ) -> None:
        self.types_by_axis = {axis: sorted(terms[axis]) for axis in sorted(terms)}
        self.warnings = list(warnings)
        # An ignored phrase is on every axis, with no type.
        self.entries: dict[Phrase, _ByAxis] = {
            phrase: {axis: [] for axis in self.types_by_axis} for phrase in ignored
        }
        for axis, types in self.types_by_axis.items():
            for group in types:
                for phrase, term in terms[axis][group].items():
                    self.entries.setdefault(phrase, {}).setdefault(axis, []).append((group, term))
        content = json.dumps(sorted(self.entries.items()), sort_keys=True)
        self.digest = hashlib.sha256(content.encode()).hexdigest()[:12]
        self._compile()

    def match(self, texts: PackedTexts, with_offsets: bool = False) -> Matches:
        """Within an axis the longest term wins, then the leftmost."""
        tokens = self._scanner.scan(texts)
        firsts, lasts, nodes = self._walk(tokens.codes)
        found, claims = ranges(*self._claims_of_node[nodes].T)
        firsts, lasts = firsts[found], lasts[found]
        axes, lengths, first_terms, term_counts = self._claims[claims].T
        apart = axes * len(tokens.codes)  # so that no two axes' claims overlap
        won = np.flatnonzero(_winners(firsts + apart, lasts + apart, lengths))
        of_claim, terms = ranges(first_terms[won], term_counts[won])
        firsts, lasts = firsts[won[of_claim]], lasts[won[of_claim]]
        places = tokens.places(texts, firsts, lasts if with_offsets else None)
        order = np.lexsort((terms, self.group_of_term[terms], firsts, places[:, 0]))
        owners, starts, last_characters = places[order].T
        return Matches(owners, terms[order], starts, last_characters + 1)

    def find(self, text: str) -> list[Match]:
        _, *columns = self.match(PackedTexts([text]), with_offsets=True)
        found = zip(*(column.tolist() for column in columns), strict=True)
        return [Match(*self.terms[term], start, end) for term, start, end in found]

    def _compile(self) -> None:
        """The phrases as a trie. A node that ends one has a claim on each of its axes."""
        self._scanner = Scanner(sorted({key for phrase in self.entries for key in phrase}))
        self.groups = [(axis, kind) for axis, kinds in self.types_by_axis.items() for kind in kinds]
        self.terms: list[Hit] = []
        axis_numbers = {axis: number for number, axis in enumerate(self.types_by_axis)}
        nodes: dict[int, int] = {0: 0}  # a parent's number and a token's code -> a node's number
        claims: list[tuple[int, int, int, int]] = []
        claims_of_node = {}
        for phrase, by_axis in self.entries.items():
            node = 0
            for key in phrase:
                node = nodes.setdefault(node << 32 | self._scanner.codes[key], len(nodes))
            claims_of_node[node] = len(claims), len(by_axis)
            length = len(" ".join(phrase))
            for axis, entries in by_axis.items():
                claims.append((axis_numbers[axis], length, len(self.terms), len(entries)))
                self.terms += [(axis, *entry) for entry in entries]
        group_numbers = {group: number for number, group in enumerate(self.groups)}
        self.group_of_term = np.array([group_numbers[term[:2]] for term in self.terms])
        self.axis_of_group = np.array([axis_numbers[axis] for axis, _ in self.groups])
        self._edges = KeyIndex(np.array(list(nodes), np.uint64))
        self._roots = self._edges.find(np.arange(len(self._scanner.codes) + 1, dtype=np.uint64))
        self._claims = np.array(claims)
        self._claims_of_node = np.zeros((len(nodes), 2), np.int64)
        self._claims_of_node[list(claims_of_node)] = list(claims_of_node.values())
        self._ends_a_phrase = self._claims_of_node[:, 1] > 0

    def _walk(self, codes: Ints) -> tuple[Ints, Ints, Ints]:
        """The first token, the last token and the node of every phrase that occurs."""
        nodes = self._roots.take(codes)
        lasts = np.flatnonzero(nodes != 0)
        nodes = nodes[lasts]
        found = [np.empty((3, 0), np.int64)]
        while len(lasts):  # every text ends in a token that is in no phrase
            whole = np.flatnonzero(self._ends_a_phrase[nodes])
            found.append(np.array([lasts[whole] - (len(found) - 1), lasts[whole], nodes[whole]]))
            lasts += 1
            nodes = self._edges.find((nodes << 32 | codes[lasts]).view(np.uint64))
            going_on = np.flatnonzero(nodes != 0)
            lasts, nodes = lasts[going_on], nodes[going_on]
        firsts, lasts, nodes = np.concatenate(found, axis=1)
        return firsts, lasts, nodes


def _winners(firsts: Ints, lasts: Ints, lengths: Ints) -> Mask:
    """Which stretches of tokens are left when the longest, then the leftmost, take theirs."""
    order = np.argsort(firsts)
    overlaps = firsts[order[1:]] <= np.maximum.accumulate(lasts[order[:-1]])
    wins = np.ones(len(firsts), bool)
    wins[order[1:][overlaps]] = wins[order[:-1][overlaps]] = False
    rivals = np.flatnonzero(~wins)
    rivals = rivals[np.lexsort((firsts[rivals], -lengths[rivals]))]
    taken: set[int] = set()
    stretches = map(range, firsts[rivals].tolist(), (lasts[rivals] + 1).tolist())
    for rival, stretch in zip(rivals.tolist(), stretches, strict=True):
        if taken.isdisjoint(stretch):
            taken.update(stretch)
            wins[rival] = True
    return wins
