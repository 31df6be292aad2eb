"""Read #BanMuslims and #banmuslims as the words that they are made of."""

from collections.abc import Set
from functools import lru_cache
from itertools import accumulate, pairwise

import regex

from bipol_metric.text.arrays import Ints
from bipol_metric.text.packed import PackedTexts

_HASHTAG = regex.compile(r"#(?<![\w&/]#)(\w{4,60})\b")
_CHANGE_OF_CASE = regex.compile(
    r"(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})|(?<=\p{L})(?=\d)|(?<=\d)(?=\p{L})"
)
_SHORTEST_WORD = 3


class Hashtags:
    """A tag is cut where its case changes, or else where that leaves only known words."""

    def __init__(self, lexicon_words: Set[str], other_words: Set[str]) -> None:
        self._known = {word for word in lexicon_words if len(word) >= _SHORTEST_WORD} | other_words
        self._cuts_in = lru_cache(maxsize=1 << 14)(self._cuts)

    def spaced(self, texts: PackedTexts, chosen: Ints) -> dict[int, tuple[str, list[int]]]:
        """The chosen texts whose tags need spaces: with those, and where the new ones are."""
        changed = {}
        for index in [index for index in chosen.tolist() if "#" in texts[index]]:
            tags = list(_HASHTAG.finditer(text := texts[index]))
            cuts = [tag.start(1) + cut for tag in tags for cut in self._cuts_in(tag[1])]
            if cuts or any("_" in tag[0] for tag in tags):
                text = _HASHTAG.sub(lambda tag: tag[0].replace("_", " "), text)
                spaced = " ".join(text[a:b] for a, b in pairwise([0, *cuts, len(text)]))
                changed[index] = spaced, [cut + before for before, cut in enumerate(cuts)]
        return changed

    def _cuts(self, tag: str) -> list[int]:
        if (lower := tag.lower()) in self._known or len(lower) != len(tag):
            return []
        if cuts := [change.start() for change in _CHANGE_OF_CASE.finditer(tag)]:
            return cuts
        fewest: dict[int, list[int]] = {0: []}  # the lengths of the words up to each place
        for end in range(1, len(lower) + 1):
            ways = [[*fewest[at], end - at] for at in fewest if lower[at:end] in self._known]
            if ways:
                fewest[end] = min(ways, key=len)
        return list(accumulate(fewest.get(len(lower), [])))[:-1]
