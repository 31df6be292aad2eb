"""A batch of texts as one stream of the tokens that a lexicon knows."""

from array import array
from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bipol_metric.lexicon.compounds import SHORTEST_COMPOUND, Compounds
from bipol_metric.text.arrays import Ints
from bipol_metric.text.kernel.splitter import Splitter
from bipol_metric.text.packed import PackedTexts, encode
from bipol_metric.text.tokens import token_rule, tokenise

OTHER = 0  # a token that is in no term
END = ""  # the key of the token that follows each text


class Tokens(NamedTuple):
    codes: NDArray[Any]
    offsets: NDArray[Any]  # each token's start and end in its text, if they were asked for
    texts: Ints  # in the order in which they come
    firsts: Ints  # where each of those begins
    compounds: Ints  # two rows: a token, and the code of a part of it


class Scanner:
    """Gives the tokens that `tokenise` gives, each as its place in `keys`, from 1."""

    def __init__(self, keys: Sequence[str]) -> None:
        self.codes = {key: code for code, key in enumerate(keys, 1)}
        self._splitter = Splitter([b"", *map(encode, keys)], token_rule)
        self._compounds = Compounds(self.codes)

    def scan(self, texts: PackedTexts, chosen: Ints, with_offsets: bool) -> Tokens:
        with_offsets |= bool(self._compounds)
        split = self._splitter.split(texts, chosen, with_offsets=with_offsets)
        firsts, codes, offsets = split.firsts[:-1].tolist(), array("I"), array("I")
        for index in chosen[split.hard].tolist():
            firsts.append(len(split.places) + len(codes))
            for key, start, end in chain(tokenise(texts[index]), [(END, 0, 0)]):
                codes.append(self.codes.get(key, OTHER))
                offsets.extend((start, end) if with_offsets else ())
        split.places[split.firsts[1:] - 1] = self.codes.get(END, OTHER)
        tokens = Tokens(
            np.append(split.places, np.array(codes, np.uint32)),
            np.append(split.offsets, np.array(offsets, np.uint32)).reshape(-1, 2),
            np.append(chosen, chosen[split.hard]),
            np.array(firsts, np.int64),
            np.empty((2, 0), np.int64),
        )
        if not self._compounds:
            return tokens
        tokens.offsets[split.firsts[1:] - 1] = 0  # the kernel leaves an end's unwritten
        return tokens._replace(compounds=self._compounds_in(texts, tokens, len(split.places)))

    def _compounds_in(self, texts: PackedTexts, tokens: Tokens, first_hard: int) -> Ints:
        words = np.flatnonzero(tokens.offsets[:, 1] - tokens.offsets[:, 0] >= SHORTEST_COMPOUND)
        lengths = texts.lengths[tokens.texts]
        counts = np.diff(np.searchsorted(words, tokens.firsts), append=len(words))
        shifts = np.repeat(np.cumsum(lengths) - lengths, counts)
        starts, ends = (column + shifts for column in tokens.offsets.take(words, axis=0).T)
        joined = "".join(texts.take(tokens.texts))
        found, codes = self._compounds.find(joined, starts, ends, words >= first_hard)
        return np.array([words[found], codes])
