"""Signs that a text is in another language, repetitive, long or garbled."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from bipol_metric.text.languages import FUNCTION_WORDS, LANGUAGES, guess_language, looks_garbled
from bipol_metric.text.packed import BORDER, Ints, PackedTexts, encode
from bipol_metric.text.spans import KeyIndex, Keys, Mask, first_bytes, hashed, runs

TRAITS = (*LANGUAGES, "repetitive", "long", "garbled")
LONG_CHARACTERS = 2000
_INSPECTED_CHARACTERS = 200
_ENOUGH_TO_REPEAT = 8
_REPETITIVE_SHARE = 1 / 3  # of words in a text, or of texts in a corpus, that are distinct

_SPELLING = bytes(
    32 if byte == BORDER or (byte < 128 and chr(byte).isspace()) else byte or 1
    for byte in range(256)
).lower()
# Each function word is one bit of a number, so that a text's set of them is an OR.
_WORDS = [(lang, word) for lang, words in FUNCTION_WORDS.items() for word in words.split()]
_WORD_INDEX = KeyIndex(
    np.array([0, *(int.from_bytes(word.encode(), "little") for _, word in _WORDS)], np.uint64)
)
_WORD_BITS = np.array([0, *(1 << bit for bit in range(len(_WORDS)))], np.uint64)
_LANGUAGE_BITS = {
    code: np.uint64(sum(1 << bit for bit, (lang, _) in enumerate(_WORDS) if lang == code))
    for code in LANGUAGES
}


def traits_of(text: str) -> Iterator[str]:
    opening = text[:_INSPECTED_CHARACTERS]
    words = opening.lower().split()
    distinct = set(words)
    if lang := guess_language(distinct):
        yield lang
    if repeats(len(distinct), len(words)) or (len(words) == 1 and _is_one_run(opening)):
        yield "repetitive"
    if len(text) > LONG_CHARACTERS:
        yield "long"
    if looks_garbled(text):
        yield "garbled"


def batch_traits(texts: PackedTexts) -> Mask:
    """`traits_of` as a table of texts by `TRAITS`. Arrays settle all but the doubtful texts."""
    openings = PackedTexts([text[:_INSPECTED_CHARACTERS] for text in texts])
    data = openings.respelled(_SPELLING, _lower_case)
    spans = runs(data != ord(" "))
    keys = first_bytes(data, spans)
    firsts = np.searchsorted(spans.starts, openings.joined.starts)
    words = np.diff(firsts)

    def union(bits: Keys) -> Keys:
        sets = np.zeros(len(texts), np.uint64)
        sets[words > 0] = np.bitwise_or.reduceat(bits, firsts[:-1][words > 0])
        return sets

    function_words = union(_WORD_BITS.take(_WORD_INDEX.find(keys)))
    counts = np.array([_count(function_words & bits) for bits in _LANGUAGE_BITS.values()])
    leading = counts == counts.max(axis=0)
    table = np.zeros((len(texts), len(TRAITS)), bool)
    table[:, : len(LANGUAGES)] = (leading & (leading.sum(axis=0) == 1)).T
    table[:, TRAITS.index("long")] = texts.lengths > LONG_CHARACTERS

    distinct_at_least = _count(union(np.uint64(1) << hashed(keys, 6).view(np.uint64)))
    doubtful = (words >= _ENOUGH_TO_REPEAT) & (distinct_at_least < _REPETITIVE_SHARE * words)
    doubtful |= (words == 1) & (texts.lengths >= 2 * _ENOUGH_TO_REPEAT)
    doubtful[openings.holding(lambda character: _lower_case(character) is None)] = True
    doubtful[texts.holding(lambda character: character in "Ã\ufffd")] = True
    for index in np.flatnonzero(doubtful).tolist():
        found = set(traits_of(texts[index]))
        table[index] = [trait in found for trait in TRAITS]
    return table


def repeats(distinct: float, total: int) -> bool:
    return total >= _ENOUGH_TO_REPEAT and distinct < _REPETITIVE_SHARE * total


def _is_one_run(word: str) -> bool:
    return len(word) >= 2 * _ENOUGH_TO_REPEAT and len(set(word)) <= 3


@lru_cache(maxsize=4096)
def _lower_case(character: str) -> str | None:
    lower = character.lower()
    if character.isspace():
        return " "
    is_in_place = len(encode(lower)) == len(encode(character)) and character != "Σ"
    return lower if is_in_place else None


def _count(sets: Keys) -> Ints:
    counts: Ints = np.unpackbits(sets.view(np.uint8)).reshape(-1, 64).sum(axis=1, dtype=np.uint8)
    return counts
