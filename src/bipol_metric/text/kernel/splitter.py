"""Split a batch of texts into words and look them up, with no Python object for any of them."""

import struct
from collections.abc import Callable, Sequence
from enum import IntEnum, auto
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bipol_metric.text.arrays import Ints, Keys
from bipol_metric.text.kernel.instance import Kernel
from bipol_metric.text.packed import PackedTexts, encode, join

_CODE_POINTS = 0x110000
_RULE, _LONGEST_SPELLING = struct.Struct("4sBBxx"), 4
_WORD_BYTES, _KEY_BYTES = 16, 12
_SLOTS_PER_WORD, _FEWEST_SLOTS = 2, 64_000


class Kind(IntEnum):
    LETTER = auto()
    SPACE = auto()
    ALONE = auto()  # a word by itself
    IGNORED = auto()
    HYPHEN = auto()  # a space between letters, and otherwise alone
    LINE_END = auto()  # a space, but two with no word between them are a word
    HARD = auto()  # it depends on its neighbours, so the caller must split this text


Rule = tuple[Kind, str]  # what a character is, and how it is spelt in a word


class Parts(NamedTuple):
    """An unknown word stands in for the longest known word that it starts or ends with."""

    salience: NDArray[Any]  # by place; it decides between the start and the end
    shortest: int  # bytes
    longest: int


class Split(NamedTuple):
    places: NDArray[np.uint32]  # of each word in the list, or 0; each text ends in an extra 0
    firsts: Ints  # where each text's places begin, and where the last text's end
    hard: Ints  # the texts that were not split
    offsets: NDArray[np.uint32]  # if asked for: each word's start and end in characters
    sketches: Keys  # each text's words as bits; it has at least as many distinct words as bits


class Splitter:
    def __init__(
        self,
        words: Sequence[bytes],
        rule_of: Callable[[str], Rule],
        *,
        trimmed: str = "\0",
        parts: Parts | None = None,
    ) -> None:
        """The first of `words` stands for all others. Words are told apart by a 64-bit hash.

        `trimmed` is a character to drop once from each end of a word.
        """
        self._kernel = kernel = Kernel()
        self._rule_of = rule_of
        self._rules = kernel.room(_CODE_POINTS * _RULE.size)
        bits = max(_SLOTS_PER_WORD * len(words), _FEWEST_SLOTS).bit_length()
        fields = [
            self._rules,
            kernel.room(8 * len(words)),
            kernel.room(4 << bits),
            bits,
            ord(trimmed),
        ]
        fields += [kernel.put(parts.salience, np.float32), *parts[1:]] if parts else [0, 0, 0]
        self._address = kernel.put([*_plain_sets(rule_of), *fields], np.uint32)
        self._learn(range(128))
        with kernel.turn():
            data, spans = join(words)
            at = kernel.put(data, np.uint8), kernel.put(spans, np.uint32)
            kernel.call("index_words", self._address, *at, len(words))

    def split(
        self,
        texts: PackedTexts,
        chosen: Ints | slice = slice(None),
        *,
        most_characters: int | None = None,
        with_offsets: bool = False,
    ) -> Split:
        """Of all the texts, or of the chosen ones."""
        kernel, (data, spans) = self._kernel, texts.joined
        lengths = texts.lengths[chosen]
        if most_characters is not None:
            lengths = np.minimum(lengths, most_characters)
        spans = np.array([spans[chosen, 0], lengths]).T
        count, longest = len(spans), int(lengths.max(initial=0))
        most_words = int(lengths.sum()) + count
        with kernel.turn():
            source = kernel.put(data, np.uint8)
            if not texts.is_ascii:
                codes = kernel.room(4 * min(len(data), _CODE_POINTS))
                new = kernel.call("list_unlearnt", self._rules, source, len(data), codes)
                self._learn(kernel.view(codes, new, np.uint32).tolist())
            inputs = source, kernel.put(spans, np.uint32), count
            sizes = _LONGEST_SPELLING, _WORD_BYTES, _KEY_BYTES
            scratch = [kernel.room(size * longest) for size in sizes]
            firsts, hard, places = map(kernel.room, (4 * count + 4, count, 4 * most_words))
            offsets = kernel.room(8 * most_words) if with_offsets else 0
            sketches = kernel.room(8 * count)
            outputs = firsts, hard, places, offsets, sketches
            total = kernel.call("split", self._address, *inputs, *scratch, *outputs)
            edges = kernel.view(firsts, count + 1, np.uint32).astype(np.int64)
            return Split(
                kernel.view(places, total, np.uint32).copy(),
                edges,
                np.flatnonzero(kernel.view(hard, count, np.bool_)),
                kernel.view(offsets, 2 * total * with_offsets, np.uint32).reshape(-1, 2).copy(),
                kernel.view(sketches, count, np.uint64).copy(),
            )

    def _learn(self, codes: Sequence[int]) -> None:
        rules = self._kernel.view(self._rules, _CODE_POINTS * _RULE.size, np.uint8).data
        for code in codes:
            kind, spelling = self._rule_of(chr(code))
            if len(spelt := encode(spelling)) > _LONGEST_SPELLING:
                kind, spelt = Kind.HARD, b""
            _RULE.pack_into(rules, code * _RULE.size, spelt, len(spelt), kind)


def _plain_sets(rule_of: Callable[[str], Rule]) -> NDArray[np.uint32]:
    bits = np.zeros((3, 16), np.uint8)
    for code in range(128):
        lower, rule = chr(code).lower(), rule_of(chr(code))
        for row, plain in enumerate([(Kind.LETTER, lower), (Kind.SPACE, ""), (Kind.ALONE, lower)]):
            bits[row, code & 15] |= (rule == plain) << (code >> 4)
    return bits.ravel().view("<u4")
