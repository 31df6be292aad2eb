"""A small network over a table of word vectors. It needs no tokenizer, which makes it quick."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from bipol_metric.classifiers.builtin.vocabulary import UNKNOWN, Vocabulary
from bipol_metric.text.packed import Ints, PackedTexts
from bipol_metric.text.spans import Spans
from bipol_metric.text.windows import window_spans
from bipol_metric.text.words import split_batch, split_words

__all__ = ["TABLE", "UNKNOWN", "WINDOW", "Reading", "Vocabulary", "WordTable", "split_words"]

Floats = NDArray[np.float64]

TABLE = "words.npz"
WINDOW = 150  # words
_DECIMALS = 5  # which hides that a product's last bits depend on the rows beside it
_POOLED_WORDS = 8192  # their vectors fit the processor's cache
_PRODUCT_ROWS = 16  # a larger product would set every core spinning for no gain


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
        self._window, self._vectors = window, np.ascontiguousarray(arrays["vectors"], np.int8)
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
        words = split_batch(PackedTexts.of(texts))
        counts = np.diff(words.firsts)
        # A text with no word is read as one unknown word, which is kept after the others.
        rows = np.append(self.vocabulary.rows(words.data, words.spans), UNKNOWN)
        starts = np.where(counts > 0, words.firsts[:-1], len(rows) - 1)
        owners, windows = window_spans(Spans(starts, np.maximum(counts, 1)), self._window)

        order = np.argsort(-windows.lengths)
        hidden = self._hidden_states(rows, Spans(windows.starts[order], windows.lengths[order]))
        logits = self._layer(hidden, slice(1))[:, 0]
        window_counts = np.bincount(owners, minlength=len(counts))
        ranked = np.lexsort((order, -logits, owners[order]))
        best = ranked[np.cumsum(window_counts) - window_counts]
        return Reading(logits[best], hidden[best], counts, window_counts)

    def logits(self, texts: Sequence[str]) -> Floats:
        return self.read(texts).logits

    def outputs(self, hidden: Floats) -> Floats:
        """Every output's logit, for some rows of a reading's `hidden`."""
        return self._layer(hidden, slice(None))

    def _layer(self, hidden: Floats, columns: slice) -> Floats:
        logits = _product(hidden, self._output[:, columns]) + self._output_bias[columns]
        return logits.round(_DECIMALS)

    def _hidden_states(self, rows: Ints, windows: Spans) -> Floats:
        """For windows that are sorted longest first, so that neighbours are about as long."""
        starts, lengths = windows
        lasts, width = starts + lengths - 1, self._vectors.shape[1]
        totals = np.empty((len(starts), width), np.int16 if self._window <= 256 else np.int32)
        highest = np.empty((len(starts), width), np.int8)
        padded_to = np.empty_like(lengths)
        positions, done = np.arange(self._window)[:, None], 0
        while done < len(starts):
            longest = lengths.item(done)
            part = slice(done, done + max(1, _POOLED_WORDS // longest))
            # A shorter window repeats its last word, which leaves its maximum as it is.
            padded = np.minimum(starts[part] + positions[:longest], lasts[part])
            vectors = self._vectors.take(rows.take(padded), axis=0)
            np.add.reduce(vectors, axis=0, dtype=totals.dtype, out=totals[part])
            np.maximum.reduce(vectors, axis=0, out=highest[part])
            padded_to[part], done = longest, part.stop
        repeats = (padded_to - lengths).astype(totals.dtype)
        totals -= self._vectors.take(rows[lasts], axis=0) * repeats[:, None]

        pooled = np.empty((len(starts), 2 * width + 1))
        np.divide(totals, lengths[:, None], out=pooled[:, :width])
        pooled[:, width:-1] = highest
        pooled[:, -1] = np.log(lengths)
        hidden = _product(pooled, self._hidden)
        hidden += self._hidden_bias
        return np.maximum(hidden, 0, out=hidden)


def _product(rows: Floats, weights: Floats) -> Floats:
    product = np.empty((len(rows), weights.shape[1]))
    even = len(rows) - len(rows) % _PRODUCT_ROWS
    blocks = rows[:even].reshape(-1, _PRODUCT_ROWS, rows.shape[1])
    np.matmul(blocks, weights, out=product[:even].reshape(-1, _PRODUCT_ROWS, weights.shape[1]))
    np.matmul(rows[even:], weights, out=product[even:])
    return product
