"""A small network over a table of word vectors. It needs no tokenizer, which makes it quick."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bipol_metric.text.windows import windows

TABLE = "words.npz"
WINDOW = 150  # words
UNKNOWN = 0

_KEPT_MARKS = b"'*!?"
_TO_SPACES = bytes(
    byte if byte > 127 or chr(byte).isalnum() or byte in _KEPT_MARKS else 32 for byte in range(256)
)
_OTHER_MARK = re.compile(r"[^\x00-\x7f\w]")
_SHORTEST_PART, _LONGEST_WORD = 4, 40  # bytes
_REMEMBERED_WORDS = 50_000
_POOLED_WINDOWS = 512


def split_words(text: str) -> list[bytes]:
    """
    >>> b" ".join(split_words("Don\u2019t, 'MÄN'…ok?!")).decode()
    "don't män ok ? !"
    """
    if not text.isascii():
        text = _OTHER_MARK.sub(_mark, unicodedata.normalize("NFKC", text))
    spaced = b" " + text.lower().encode(errors="replace").translate(_TO_SPACES) + b" "
    spaced = spaced.replace(b"!", b" ! ").replace(b"?", b" ? ")
    return spaced.replace(b" '", b" ").replace(b"' ", b" ").split()


def _mark(found: re.Match[str]) -> str:
    kind = unicodedata.category(found[0])
    if kind in ("Cf", "Mn"):  # invisible, or an accent with no letter of its own
        return ""
    return "'" if found[0] == "\u2019" else f" {found[0]} " if kind == "So" else " "


class Vocabulary(dict[bytes, int]):
    """Word -> row. An unknown word stands in for a known word that it starts or ends with.

    That covers inflections and Swedish compounds. Of the two, the one with more `salience` wins.
    """

    def __init__(self, words: Iterable[bytes], salience: Sequence[float]) -> None:
        super().__init__(zip(words, range(len(salience)), strict=True))
        self._known, self._salience = dict(self), salience

    def __missing__(self, word: bytes) -> int:
        known, lengths = (
            self._known,
            range(min(len(word) - 1, _LONGEST_WORD), _SHORTEST_PART - 1, -1),
        )
        start = next((known[word[:n]] for n in lengths if word[:n] in known), UNKNOWN)
        end = next((known[word[-n:]] for n in lengths if word[-n:] in known), UNKNOWN)
        row = max(start, end, key=self._salience.__getitem__) if start and end else start or end
        if len(self) < len(known) + _REMEMBERED_WORDS and len(word) <= _LONGEST_WORD:
            self[word] = row
        return row


class WordTable:
    def __init__(self, folder: Path) -> None:
        with np.load(folder / TABLE, allow_pickle=False) as saved:
            self._weights = dict(saved)
        words = self._weights["words"].tobytes().split(b"\n")
        self._vocabulary = Vocabulary(words, self._weights["salience"].tolist())

    def logits(self, texts: Sequence[str]) -> NDArray[np.float64]:
        """Each text's highest window. Pooling is in integers, so neighbours change nothing."""
        row_of = self._vocabulary.__getitem__
        pieces: list[list[int]] = []
        firsts = []
        for text in texts:
            rows = list(map(row_of, split_words(text))) or [UNKNOWN]
            firsts.append(len(pieces))
            pieces += [rows] if len(rows) <= WINDOW else windows(rows, WINDOW)
        starts = range(0, len(pieces), _POOLED_WINDOWS)
        scores = np.concatenate([self._run(pieces[at : at + _POOLED_WINDOWS]) for at in starts])
        highest: NDArray[np.float64] = np.maximum.reduceat(scores, firsts)
        return highest

    def _run(self, pieces: list[list[int]]) -> Any:
        weights = self._weights
        lengths = np.fromiter(map(len, pieces), np.int64, len(pieces))
        rows = np.fromiter(chain.from_iterable(pieces), np.int64, lengths.sum())
        # Longest first, the windows that reach any one position are a slice, pooled in one step.
        order = np.argsort(-lengths, kind="stable")
        starts, lengths = (lengths.cumsum() - lengths)[order], lengths[order]
        reaching = np.searchsorted(-lengths, -np.arange(lengths[0]))
        highest = weights["vectors"].take(rows[starts], axis=0)
        total = highest.astype(np.int16)  # WINDOW values of int8 fit
        for position, count in enumerate(reaching[1:].tolist(), 1):
            vectors = weights["vectors"].take(rows[starts[:count] + position], axis=0)
            total[:count] += vectors
            np.maximum(highest[:count], vectors, out=highest[:count])

        pooled = np.hstack([total / lengths[:, None], highest, np.log(lengths)[:, None]])
        # One product a window: a single large one would set every core spinning for no gain.
        hidden = np.maximum(pooled[:, None] @ weights["hidden"] + weights["hidden_bias"], 0)
        scores = np.empty(len(pieces))
        scores[order] = ((hidden @ weights["output"])[:, 0] + weights["output_bias"]).round(5)
        return scores
