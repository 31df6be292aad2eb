"""Find a lexicon's terms in a batch of texts."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bipol_metric.lexicon.scan import OTHER, Scanner
from bipol_metric.metric.tally import Hit
from bipol_metric.text.arrays import Ints, Mask, ranges
from bipol_metric.text.packed import PackedTexts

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

    def match(self, texts: PackedTexts, chosen: Ints, with_offsets: bool = False) -> Matches:
        """In the chosen texts. Within an axis the longest term wins, then the leftmost."""
        tokens = self._scanner.scan(texts, chosen, with_offsets)
        firsts, lasts, nodes = self._walk(tokens.codes)
        found, claims = ranges(*self._claims_of_node[nodes].T)
        firsts, lasts = firsts[found], lasts[found]
        axes, lengths, first_terms, term_counts = self._claims[claims].T
        apart = axes * len(tokens.codes)  # so that no two axes' claims overlap
        won = np.flatnonzero(_winners(firsts + apart, lasts + apart, lengths))
        of_claim, terms = ranges(first_terms[won], term_counts[won])
        firsts, lasts = firsts[won[of_claim]], lasts[won[of_claim]]
        owners = tokens.texts[np.searchsorted(tokens.firsts, firsts, "right") - 1]
        order = np.lexsort((terms, self.group_of_term[terms], firsts, owners))
        starts, ends = firsts[order], lasts[order]
        if with_offsets:
            starts, ends = tokens.offsets[starts, 0], tokens.offsets[ends, 1]
        return Matches(owners[order], terms[order], starts, ends)

    def find(self, text: str) -> list[Match]:
        _, *columns = self.match(PackedTexts([text]), np.arange(1), with_offsets=True)
        found = zip(*(column.tolist() for column in columns), strict=True)
        return [Match._make((*self.terms[term], *span)) for term, *span in found]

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
        edges = np.array(list(nodes))
        self._children = np.argsort(edges)
        self._edges = edges[self._children]
        self._roots = self._child(np.arange(len(self._scanner.codes) + 1))
        self._goes_on = np.isin(np.arange(len(self._roots)), edges[edges >> 32 > 0] & 0xFFFFFFFF)
        self._has_children = np.bincount(edges >> 32, minlength=len(nodes)) > 0
        self._claims = np.array(claims)
        self._claims_of_node = np.zeros((len(nodes), 2), np.int64)
        self._claims_of_node[list(claims_of_node)] = list(claims_of_node.values())
        self._ends_a_phrase = self._claims_of_node[:, 1] > 0

    def _walk(self, codes: NDArray[Any]) -> tuple[Ints, Ints, Ints]:
        """The first token, the last token and the node of every phrase that occurs."""
        known = np.flatnonzero(codes != OTHER)
        nodes = self._roots.take(codes.take(known))
        lasts, found = known, [np.empty((3, 0), np.int64)]
        while len(lasts):  # every text ends in a token that is in no phrase
            whole = np.flatnonzero(self._ends_a_phrase.take(nodes))
            found.append(np.array([lasts[whole] - (len(found) - 1), lasts[whole], nodes[whole]]))
            following = codes.take(lasts + 1)
            may_go_on = (
                (nodes != 0) & self._has_children.take(nodes) & self._goes_on.take(following)
            )
            going_on = np.flatnonzero(may_go_on)
            lasts = lasts[going_on] + 1
            nodes = self._child(nodes[going_on] << 32 | following[going_on])
        firsts, lasts, nodes = np.concatenate(found, axis=1)
        return firsts, lasts, nodes

    def _child(self, edges: Ints) -> Ints:
        """The node that each edge leads to, or 0."""
        at = np.searchsorted(self._edges, edges, "right") - 1
        return np.where(self._edges[at] == edges, self._children[at], 0)


def _winners(firsts: Ints, lasts: Ints, lengths: Ints) -> Mask:
    """Which stretches of tokens are left when the longest, then the leftmost, take theirs."""
    order = np.argsort(firsts)
    overlaps = firsts[order[1:]] <= np.maximum.accumulate(lasts[order[:-1]])
    wins = np.ones(len(firsts), bool)
    wins[order[1:][overlaps]] = wins[order[:-1][overlaps]] = False
    rivals = np.flatnonzero(~wins)
    rivals = rivals[np.lexsort((firsts[rivals], -lengths[rivals]))]
    taken = bytearray(lasts.max(initial=0) + 1)
    for rival, first, last in zip(
        rivals.data, firsts[rivals].data, lasts[rivals].data, strict=True
    ):
        if taken.find(1, first, last + 1) < 0:
            taken[first : last + 1] = b"\1" * (last + 1 - first)
            wins[rival] = True
    return wins
