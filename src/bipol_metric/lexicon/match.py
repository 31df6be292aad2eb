"""Find a lexicon's terms in a batch of texts."""

import hashlib
import json
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from functools import cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from bipol_metric.lexicon.contexts import ANYWHERE, Context, Neighbours, context_keys, spelled
from bipol_metric.lexicon.hashtags import Hashtags
from bipol_metric.lexicon.scan import Scanner, Tokens
from bipol_metric.metric.tally import Hit
from bipol_metric.text.arrays import Ints, Mask, ranges
from bipol_metric.text.packed import PackedTexts

Phrase = tuple[str, ...]
# axis -> type -> a term's token keys -> the term as results spell it
Terms = Mapping[str, Mapping[str, Mapping[Phrase, str]]]
_ByAxis = dict[str, list[tuple[str, str]]]  # axis -> types and terms
_Claim = tuple[str, list[tuple[str, str]], Context, Context]  # such an entry; after, and before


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


class Rule(NamedTuple):
    """A phrase that counts only in a context."""

    phrase: Phrase
    hit: Hit | None  # None ignores the phrase, on every axis
    before: Context
    after: Context


class Lexicon:
    def __init__(
        self,
        terms: Terms,
        ignored: Iterable[Phrase] = (),
        warnings: Sequence[str] = (),
        rules: Iterable[Rule] = (),
        hashtag_words: Set[str] | None = None,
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
        self._rules = sorted(set(rules), key=lambda rule: (rule.phrase, rule.hit or ()))
        self.digest = self._digest(hashtag_words)
        self._compile()
        self._hashtags = None
        if hashtag_words is not None:
            self._hashtags = Hashtags(self._scanner.codes.keys(), hashtag_words)

    def match(self, texts: PackedTexts, chosen: Ints, with_offsets: bool = False) -> Matches:
        """In the chosen texts. Within an axis the longest term wins, then the leftmost."""
        tagged = self._hashtags.spaced(texts, chosen) if self._hashtags else {}
        if not tagged:
            return self._match(texts, chosen, with_offsets)
        owners, (spaced, spaces) = np.array(list(tagged)), zip(*tagged.values(), strict=True)
        in_tagged = self._match(PackedTexts(spaced), np.arange(len(owners)), with_offsets)
        for at, text in enumerate(in_tagged.texts.tolist() if with_offsets else ()):
            for offsets in (in_tagged.starts, in_tagged.ends):
                offsets[at] -= bisect_left(spaces[text], offsets[at])
        in_others = self._match(texts, chosen[~np.isin(chosen, owners)], with_offsets)
        both = np.hstack([in_others, in_tagged._replace(texts=owners[in_tagged.texts])])
        return Matches(*both[:, np.argsort(both[0], kind="stable")])

    def _match(self, texts: PackedTexts, chosen: Ints, with_offsets: bool) -> Matches:
        tokens = self._scanner.scan(texts, chosen, with_offsets)
        firsts, lasts, nodes = self._walk(tokens)
        found, claims = ranges(*self._claims_of_node.take(nodes, axis=0).T)
        for neighbours, edges in zip(self._neighbours, (lasts, firsts), strict=True):
            fitting = np.flatnonzero(neighbours.fit(claims, edges[found], tokens.codes))
            found, claims = found[fitting], claims[fitting]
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

    def _digest(self, hashtag_words: Set[str] | None) -> str:
        """Lists without patterns have the digest that they had before there were patterns."""
        content = json.dumps(sorted(self.entries.items()), sort_keys=True)
        if self._rules or hashtag_words is not None:
            short = cache(lambda context: _short_hash(json.dumps(spelled(context))))
            rules = [
                (*r.phrase, *(r.hit or ()), short(r.before), short(r.after)) for r in self._rules
            ]
            content += json.dumps([sorted(rules), sorted(hashtag_words or ())])
        return _short_hash(content)

    def _claims_by_phrase(self) -> dict[Phrase, list[_Claim]]:
        """Of a phrase's claims on one axis, the first that has its context wins."""
        claims: dict[Phrase, list[_Claim]] = defaultdict(list)
        for phrase, hit, before, after in self._rules:
            if hit is None:
                claims[phrase] += [(axis, [], after, before) for axis in self.types_by_axis]
        for phrase, by_axis in self.entries.items():
            claims[phrase] += [(*claim, ANYWHERE, ANYWHERE) for claim in by_axis.items()]
        for phrase, hit, before, after in self._rules:
            if hit is not None:
                claims[phrase].append((hit[0], [hit[1:]], after, before))
        return claims

    def _compile(self) -> None:
        """The phrases as a trie. A node that ends one has a claim on each of its axes."""
        by_phrase = self._claims_by_phrase()
        keys = context_keys(side for rule in self._rules for side in (rule.before, rule.after))
        self._scanner = Scanner(sorted(keys.union(*by_phrase)))
        self.groups = [(axis, kind) for axis, kinds in self.types_by_axis.items() for kind in kinds]
        self.terms: list[Hit] = []
        axis_numbers = {axis: number for number, axis in enumerate(self.types_by_axis)}
        nodes: dict[int, int] = {0: 0}  # a parent's number and a token's code -> a node's number
        claims: list[tuple[int, int, int, int]] = []
        claims_of_node = {}
        for phrase, own in by_phrase.items():
            node = 0
            for key in phrase:
                node = nodes.setdefault(node << 32 | self._scanner.codes[key], len(nodes))
            claims_of_node[node] = len(claims), len(own)
            length = len(" ".join(phrase))
            for axis, entries, _, _ in own:
                claims.append((axis_numbers[axis], length, len(self.terms), len(entries)))
                self.terms += [(axis, *entry) for entry in entries]
        _, _, afters, befores = zip(*chain.from_iterable(by_phrase.values()), strict=True)
        codes = self._scanner.codes
        self._neighbours = Neighbours(afters, codes, 1), Neighbours(befores, codes, -1)
        group_numbers = {group: number for number, group in enumerate(self.groups)}
        self.group_of_term = np.array([group_numbers[term[:2]] for term in self.terms])
        self.axis_of_group = np.array([axis_numbers[axis] for axis, _ in self.groups])
        edges = np.array(list(nodes))
        self._children = np.argsort(edges)
        self._edges = edges[self._children]
        self._roots = self._child(np.arange(len(self._scanner.codes) + 1))
        self._starts_a_phrase = self._roots != 0
        self._goes_on = np.isin(np.arange(len(self._roots)), edges[edges >> 32 > 0] & 0xFFFFFFFF)
        self._has_children = np.bincount(edges >> 32, minlength=len(nodes)) > 0
        self._claims = np.array(claims)
        self._claims_of_node = np.zeros((len(nodes), 2), np.int64)
        self._claims_of_node[list(claims_of_node)] = list(claims_of_node.values())
        self._ends_a_phrase = self._claims_of_node[:, 1] > 0

    def _walk(self, tokens: Tokens) -> tuple[Ints, Ints, Ints]:
        """The first token, the last token and the node of every phrase that occurs."""
        codes, (words, parts) = tokens.codes, tokens.compounds
        known = np.flatnonzero(self._starts_a_phrase.take(codes))
        nodes = self._roots.take(codes.take(known))
        lasts, found = known, [np.array([words, words, self._roots[parts]])]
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


def _short_hash(content: str) -> str:
    return hashlib.sha256(content.encode()).hexdigest()[:12]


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
