"""A batch of texts as one stream of the tokens that a lexicon knows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bipol_metric.text.packed import BORDER, Bytes, Ints, PackedTexts, encode
from bipol_metric.text.spans import Spans, WordIndex, runs
from bipol_metric.text.tokens import is_letter, key_anywhere, tokenise

OTHER = 0  # a token that is in no term, or the border between two texts
_OTHER_MARK = "\x01"
_SPELLING = bytes(
    ord(key_anywhere(chr(byte)) or _OTHER_MARK) if 0 < byte < 128 and byte != 10 else byte or 1
    for byte in range(256)
)


class Tokens(NamedTuple):
    """Texts that only `tokenise` can split come last."""

    codes: Ints
    spans: Spans  # of the first tokens, in bytes
    last_places: Ints  # of the last ones: the text, and the first and last character

    def places(self, texts: PackedTexts, firsts: Ints, lasts: Ints | None) -> Ints:
        """For each run of tokens, its text and, given `lasts`, its first and last character."""
        starts, lengths = self.spans
        places = np.zeros((len(firsts), 3), np.int64)
        early = firsts < len(starts)
        first_bytes = starts[firsts[early]]
        places[early, 0] = texts.text_at(first_bytes)
        places[~early] = self.last_places[firsts[~early] - len(starts)]
        if lasts is not None:
            last_bytes = starts[lasts[early]] + lengths[lasts[early]] - 1
            places[early, 1:] = texts.character_at(np.column_stack([first_bytes, last_bytes]))
            places[~early, 2] = self.last_places[lasts[~early] - len(starts), 2]
        return places


class Scanner:
    """Gives the tokens that `tokenise` gives, each as its place in `keys`, from 1."""

    def __init__(self, keys: Sequence[str]) -> None:
        self.codes = {key: code for code, key in enumerate(keys, 1)}
        self._index = WordIndex([b"", *map(encode, keys)])

    def scan(self, texts: PackedTexts) -> Tokens:
        data = texts.respelled(_SPELLING, self._stand_in)
        codes, places = [], []
        for index in texts.holding(lambda character: self._stand_in(character) is None).tolist():
            data[texts.joined.starts[index] : texts.joined.starts[index + 1] - 1] = ord(" ")
            for key, start, end in (*tokenise(texts[index]), ("", 0, 0)):
                codes.append(self.codes.get(key, OTHER))
                places += index, start, end - 1
        spans = _token_spans(data)
        return Tokens(
            np.concatenate([self._index.find(data, spans), np.array(codes, np.int64)]),
            spans,
            np.array(places, np.int64).reshape(-1, 3),
        )

    def _stand_in(self, character: str) -> str | None:
        key = key_anywhere(character)
        if key is None or key == " ":
            return key
        if is_letter(character):
            return key if len(encode(key)) == len(encode(character)) else None
        if key not in self.codes:
            return _OTHER_MARK
        return key if len(key) == 1 and key.isascii() and not key.isalnum() and key != "-" else None


def _token_spans(data: Bytes) -> Spans:
    letters = (data - ord("a") < 26) | (data - ord("0") < 10) | (data - 128 < BORDER - 128)
    visible = data > ord(" ")
    visible |= (data < ord(" ")) & (data != ord("\n"))
    marks = visible ^ letters
    hyphens = np.flatnonzero(data == ord("-"))
    marks[hyphens[letters[hyphens - 1] & letters[hyphens + 1]]] = False
    if len(line_ends := np.flatnonzero(data == ord("\n"))):
        marks[line_ends[~np.logical_or.reduceat(visible, line_ends)]] = True  # an empty line
    marks[0] = False
    return runs(letters, marks)
