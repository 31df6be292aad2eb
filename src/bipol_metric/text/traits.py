"""Signs that a text is in another language, repetitive, long or garbled."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from bipol_metric.text.arrays import Mask
from bipol_metric.text.kernel.splitter import Kind, Rule, Splitter
from bipol_metric.text.languages import (
    FUNCTION_WORDS,
    HINTS,
    LANGUAGES,
    guess_language,
    looks_garbled,
)
from bipol_metric.text.packed import PackedTexts

TRAITS = (*LANGUAGES, "repetitive", "long", "garbled")
LONG_CHARACTERS = 2000
_INSPECTED_CHARACTERS = 200
_ENOUGH_TO_REPEAT = 8
_FEWEST_FOR_THE_KERNEL = 16  # texts
_REPETITIVE_SHARE = 1 / 3  # of words in a text, or of texts in a corpus, that are distinct

# Each function word is one bit of a number, so that a text's set of them is an OR.
_WORDS = [(lang, word) for lang, words in FUNCTION_WORDS.items() for word in words.split()]
_HINT_BITS = {code: 1 << len(_WORDS) + place for place, code in enumerate(LANGUAGES)}
_BITS = {word: _HINT_BITS[code] for word, code in HINTS.items()}
for _bit, (_, _word) in enumerate(_WORDS):
    _BITS[_word] = _BITS.get(_word, 0) | 1 << _bit
_WORD_BITS = np.array([0, *_BITS.values()], np.uint64)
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
    """`traits_of` as a table of texts by `TRAITS`."""
    if len(texts) >= _FEWEST_FOR_THE_KERNEL:
        return traits_by_kernel(texts)
    return np.array(list(map(_trait_row, texts)), bool).reshape(-1, len(TRAITS))


def _trait_row(text: str) -> list[bool]:
    return list(map(set(traits_of(text)).__contains__, TRAITS))


def traits_by_kernel(texts: PackedTexts) -> Mask:
    """The kernel settles all but the doubtful texts."""
    split = _splitter().split(texts, most_characters=_INSPECTED_CHARACTERS)
    found = np.bitwise_or.reduceat(_WORD_BITS.take(split.places), split.firsts[:-1])
    counts = np.array([np.bitwise_count(found & bits) for bits in _LANGUAGE_BITS.values()])
    is_tied = counts[0] == counts[1]
    counts += np.array([(found & np.uint64(bit) > 0) & is_tied for bit in _HINT_BITS.values()])
    leading = counts == counts.max(axis=0)
    table = np.zeros((len(texts), len(TRAITS)), bool)
    table[:, : len(LANGUAGES)] = (leading & (leading.sum(axis=0) == 1)).T
    table[:, TRAITS.index("long")] = texts.lengths > LONG_CHARACTERS

    words = np.diff(split.firsts) - 1
    doubtful = (words >= _ENOUGH_TO_REPEAT) & (
        np.bitwise_count(split.sketches) < _REPETITIVE_SHARE * words
    )
    doubtful |= (words == 1) & (texts.lengths >= 2 * _ENOUGH_TO_REPEAT)
    is_wide = np.diff(texts.joined.spans)[:, 0] > texts.lengths
    doubtful |= is_tied & is_wide  # it may have Swedish letters
    doubtful[split.hard] = True
    for index in np.flatnonzero(doubtful).tolist():
        table[index] = _trait_row(texts[index])
    for index in np.flatnonzero(is_wide).tolist():
        if "Ã" in (text := texts[index]) or "\ufffd" in text:
            table[index, TRAITS.index("garbled")] = looks_garbled(text)
    return table


def repeats(distinct: float, total: int) -> bool:
    return total >= _ENOUGH_TO_REPEAT and distinct < _REPETITIVE_SHARE * total


def _is_one_run(word: str) -> bool:
    return len(word) >= 2 * _ENOUGH_TO_REPEAT and len(set(word)) <= 3


@cache
def _splitter() -> Splitter:
    def rule(character: str) -> Rule:
        if character == "Σ":  # it has two lower cases
            return Kind.HARD, ""
        return (Kind.SPACE, "") if character.isspace() else (Kind.LETTER, character.lower())

    words = [b"", *(word.encode() for word in _BITS)]
    return Splitter(words, rule)
