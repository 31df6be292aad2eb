"""A small network over a table of word vectors. It needs no tokenizer, which makes it quick."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from bipol_metric.classifiers.builtin.vocabulary import UNKNOWN, Vocabulary
from bipol_metric.text.arrays import Floats, Ints
from bipol_metric.text.kernel.pooling import LONGEST_WINDOW, Pooler
from bipol_metric.text.packed import PackedTexts
from bipol_metric.text.windows import window_spans
from bipol_metric.text.words import split_words

__all__ = ["TABLE", "UNKNOWN", "WINDOW", "Reading", "Vocabulary", "WordTable", "split_words"]

TABLE = "words.npz"
WINDOW = 150  # words
_DECIMALS = 5  # which hides that a product's last bits depend on the rows beside it
_MOST_TEXTS = 16_384  # at a time, which bounds the kernel's memory
_PRODUCT_ROWS = 24  # a larger product would set every core spinning for no gain


class Reading(NamedTuple):
    """One entry for each text."""

    logits: Floats  # output 0 of the window where it is highest
    hidden: Floats  # that window's hidden state, for `WordTable.outputs`
    words: Ints
    windows: Ints


class WordTable:
    def __init__(self, arrays: Mapping[str, Any], window: int = WINDOW) -> None:
        """`arrays` are those of a table's file. Its `output` has one column or several."""
        self.vocabulary = Vocabulary(arrays["words"].tobytes().split(b"\n"), arrays["salience"])
        vectors = arrays["vectors"]
        if not 0 < window <= LONGEST_WINDOW or len(vectors) != len(self.vocabulary):
            raise ValueError(f"It needs one vector a word, and windows of 1 to {LONGEST_WINDOW}.")
        self._window, self._pooler = window, Pooler(vectors)
        self._hidden, self._hidden_bias, output, self._output_bias = (
            np.ascontiguousarray(arrays[name], np.float64)
            for name in ("hidden", "hidden_bias", "output", "output_bias")
        )
        self._output = output.reshape(len(output), -1)

    @classmethod
    def load(cls, folder: Path, window: int = WINDOW) -> Self:
        with np.load(folder / TABLE, allow_pickle=False) as saved:
            return cls(saved, window)

    def read(self, texts: Sequence[str]) -> Reading:
        """Pooling is in integers, so a text's neighbours change nothing."""
        if len(texts) > _MOST_TEXTS:
            parts = (texts[at : at + _MOST_TEXTS] for at in range(0, len(texts), _MOST_TEXTS))
            return Reading(*map(np.concatenate, zip(*map(self.read, parts), strict=True)))
        rows, starts, counts = self.vocabulary.rows(PackedTexts.of(texts))
        # A text with no word is read as one unknown word.
        owners, windows = window_spans(starts, np.maximum(counts, 1), self._window)
        hidden = np.empty((len(windows), len(self._hidden_bias)))
        self._pooler.pool(rows, windows, lambda at, pooled: self._fill(hidden[at], pooled))
        logits = self._layer(hidden, slice(1))[:, 0]
        window_counts = np.bincount(owners, minlength=len(counts))
        if len(windows) == len(counts):
            return Reading(logits, hidden, counts, window_counts)
        firsts = np.cumsum(window_counts) - window_counts
        highest = np.flatnonzero(~(logits < np.maximum.reduceat(logits, firsts)[owners]))
        best = highest[np.searchsorted(highest, firsts)]
        return Reading(logits[best], hidden[best], counts, window_counts)

    def logits(self, texts: Sequence[str]) -> Floats:
        return self.read(texts).logits

    def outputs(self, hidden: Floats) -> Floats:
        """Every output's logit, for some rows of a reading's `hidden`."""
        return self._layer(hidden, slice(None))

    def _layer(self, hidden: Floats, columns: slice) -> Floats:
        weights = self._output[:, columns]
        logits = np.empty((len(hidden), weights.shape[1]))
        _multiply(hidden, weights, logits)
        logits += self._output_bias[columns]
        return logits.round(_DECIMALS, logits)

    def _fill(self, hidden: Floats, pooled: Floats) -> None:
        _multiply(pooled, self._hidden, hidden)
        hidden += self._hidden_bias
        np.maximum(hidden, 0, out=hidden)


def _multiply(rows: Floats, weights: Floats, product: Floats) -> None:
    if even := len(rows) - len(rows) % _PRODUCT_ROWS:
        blocks = rows[:even].reshape(-1, _PRODUCT_ROWS, rows.shape[1])
        np.matmul(blocks, weights, out=product[:even].reshape(-1, _PRODUCT_ROWS, weights.shape[1]))
    np.matmul(rows[even:], weights, out=product[even:])
