"""Find a lexicon's terms in a batch of texts."""

import hashlib
import json
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bipol_metric.lexicon.contexts import context_keys, spelled
from bipol_metric.lexicon.hashtags import Hashtags
from bipol_metric.lexicon.scan import Scanner
from bipol_metric.metric.tally import Hit
from bipol_metric.text.arrays import Ints, ranges
from bipol_metric.text.kernel.phrases import ANYWHERE, Claim, Context, Phrases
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
    starts: NDArray[Any]  # these two mean something only if offsets were asked for
    ends: NDArray[Any]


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
        firsts, lasts, claims = self._phrases.find(tokens.codes, tokens.compounds)
        if not len(claims):
            return Matches(*np.empty((4, 0), np.int64))
        of_claim, terms = ranges(*self._terms_of_claim.take(claims, axis=1))
        firsts = firsts[of_claim].astype(np.int64)
        order = np.argsort(firsts << 32 | self._term_ranks[terms], kind="stable")
        owners = tokens.texts[np.searchsorted(tokens.firsts, firsts, "right") - 1]
        order = order[np.argsort(owners[order], kind="stable")]  # hard texts come last
        starts = ends = np.zeros(len(order), np.int8)
        if with_offsets:
            starts = tokens.offsets[firsts[order], 0]
            ends = tokens.offsets[lasts[of_claim[order]], 1]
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
        by_phrase = self._claims_by_phrase()
        keys = context_keys(side for rule in self._rules for side in (rule.before, rule.after))
        self._scanner = Scanner(sorted(keys.union(*by_phrase)))
        self.groups = [(axis, kind) for axis, kinds in self.types_by_axis.items() for kind in kinds]
        self.terms: list[Hit] = []
        axis_numbers = {axis: number for number, axis in enumerate(self.types_by_axis)}
        claims: dict[Phrase, list[Claim]] = {}
        counts = []
        for phrase, own in by_phrase.items():
            length, claims[phrase] = len(" ".join(phrase)), []
            for axis, entries, after, before in own:
                claims[phrase].append(Claim(axis_numbers[axis], length, before, after))
                counts.append(len(entries))
                self.terms += [(axis, *entry) for entry in entries]
        self._phrases = Phrases(claims, self._scanner.codes)
        self._terms_of_claim = np.array([np.cumsum(counts) - counts, counts])
        group_numbers = {group: number for number, group in enumerate(self.groups)}
        self.group_of_term = np.array([group_numbers[term[:2]] for term in self.terms])
        self.axis_of_group = np.array([axis_numbers[axis] for axis, _ in self.groups])
        self._term_ranks = np.argsort(np.argsort(self.group_of_term, kind="stable"))


def _short_hash(content: str) -> str:
    return hashlib.sha256(content.encode()).hexdigest()[:12]
