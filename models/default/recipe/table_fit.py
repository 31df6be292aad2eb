"""Train a word table. Its vectors start from what the encoder makes of each word alone."""

import logging
import random
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from bipol_metric.classifiers.builtin.vocabulary import UNKNOWN, Vocabulary
from bipol_metric.text.words import split_words

from .steps import swap_loss, target_loss
from .table_rows import Row
from .table_words import Words

WIDTH, HIDDEN = 64, 64
BATCH_ROWS, LONGEST = 384, 150
LEARNING_RATE = 3e-3
WORD_DROPOUT = 0.1
TARGET_WEIGHT, SWAP_WEIGHT = 0.3, 0.7

log = logging.getLogger(__name__)


class Table(torch.nn.Module):
    """Its outputs are the verdict and, with `groups`, assent and a logit for each group."""

    def __init__(self, features: Tensor, groups: int) -> None:
        super().__init__()
        self.features = features
        # What is learnt here carries over to words that have no labelled text.
        self.shared = torch.nn.Sequential(
            torch.nn.Dropout(0.1),
            torch.nn.Linear(features.shape[1], 256),
            torch.nn.GELU(),
            torch.nn.Linear(256, WIDTH),
        )
        self.own = torch.nn.Parameter(torch.zeros(len(features), WIDTH))
        self.hidden = torch.nn.Linear(2 * WIDTH + 1, HIDDEN)
        self.output = torch.nn.Linear(HIDDEN, 2 + groups if groups else 1)

    def vectors(self, rows: Tensor) -> Tensor:
        vectors: Tensor = self.shared(self.features[rows]) + self.own[rows]
        return vectors

    def forward(self, texts: list[list[int]], noisy: int = 0) -> Tensor:
        """The first `noisy` texts get dropout."""
        lengths = torch.tensor([len(text) for text in texts])
        distinct, rows = torch.unique(torch.tensor([*chain(*texts)]), return_inverse=True)
        vectors, starts = self.vectors(distinct), lengths.cumsum(0) - lengths
        pooled = [
            functional.embedding_bag(rows, vectors, starts, mode=how) for how in ("mean", "max")
        ]
        states = torch.cat(pooled, 1)
        states = torch.cat([functional.dropout(states[:noisy], 0.1), states[noisy:]])
        hidden = self.hidden(torch.cat([states, lengths.log()[:, None]], 1)).relu()
        logits: Tensor = self.output(hidden)
        return logits


def fit(
    words: Words,
    features: Tensor,
    salience: Tensor,
    epochs: Sequence[list[Row]],
    groups: int,
    seed: int,
) -> dict[str, Any]:
    """Returns the arrays of the table's file."""
    torch.manual_seed(seed)
    rng, table = random.Random(seed), Table(features, groups).train()
    salience = salience[: len(words.words)].half()
    vocabulary = Vocabulary(words.words, salience.numpy())
    in_swedish = {row: at for at, row in enumerate(words.shared, len(words.words))}

    def encode(text: str, lang: str) -> list[int]:
        found = [vocabulary[word] for word in split_words(text)[:LONGEST]]
        return ([in_swedish.get(at, at) for at in found] if lang == "sv" else found) or [UNKNOWN]

    def thinned(found: list[int]) -> list[int]:
        kept = [at for at in found if rng.random() > WORD_DROPOUT] if len(found) > 8 else found
        return kept or found

    def loss_of(batch: list[Row]) -> Tensor:
        texts = [encode(row.text, row.lang) for row in batch]
        pairs = [
            found
            for row, text in zip(batch, texts, strict=True)
            if row.swapped
            for found in (text, encode(row.swapped, row.lang))
        ]
        logits, paired = table([*map(thinned, texts), *pairs], len(batch)).tensor_split(
            [len(batch)]
        )
        swaps = swap_loss(paired[::2, 0], paired[1::2, 0]).sum() / len(batch)
        return _loss(logits, batch) + SWAP_WEIGHT * swaps

    optimizer = torch.optim.AdamW(table.parameters(), LEARNING_RATE, weight_decay=0.05, fused=True)
    for number, epoch in enumerate(epochs):
        rows = rng.sample(epoch, len(epoch))
        for start in range(0, len(rows), BATCH_ROWS):
            batch = rows[start : start + BATCH_ROWS]
            for group in optimizer.param_groups:
                group["lr"] = LEARNING_RATE * (1 - (number + start / len(rows)) / len(epochs))
            loss_of(batch).backward()  # type: ignore[no-untyped-call]
            optimizer.step()
            optimizer.zero_grad()
        log.info("word table: epoch %d of %d, %d rows", number + 1, len(epochs), len(rows))
    return arrays_of(table.eval(), words, salience)


def _loss(logits: Tensor, batch: list[Row]) -> Tensor:
    def cross_entropy(column: int, pairs: list[tuple[float, float]]) -> Tensor:
        labels, weights = torch.tensor(pairs, dtype=torch.float32).T
        return functional.binary_cross_entropy_with_logits(logits[:, column], labels, weights)

    loss = cross_entropy(0, [(row.label, row.weight) for row in batch])
    if logits.shape[1] == 1:
        return loss
    loss = loss + cross_entropy(1, [(row.assents or 0, row.assents is not None) for row in batch])
    attacked = [row.attacked for row in batch]
    return loss + TARGET_WEIGHT * target_loss(logits[:, 2:], attacked) / len(batch)


@torch.no_grad()
def arrays_of(table: Table, words: Words, salience: Tensor) -> dict[str, Any]:
    """Vectors become int8, and their scales move into the hidden layer."""
    vectors = table.vectors(torch.arange(len(table.own)))
    scales = vectors.abs().amax(0).clamp(min=1e-6) / 127
    rounded = (vectors / scales).round().to(torch.int8).numpy()
    hidden = table.hidden.weight * torch.cat([scales, scales, torch.ones(1)])
    return {
        "words": np.frombuffer(b"\n".join(words.words), np.uint8),
        "salience": salience.half().numpy(),
        "vectors": rounded[: len(words.words)],
        "sv_rows": np.array(words.shared, np.int64),
        "sv_vectors": rounded[len(words.words) :],
        "hidden": hidden.T.double().numpy(),
        "hidden_bias": table.hidden.bias.double().numpy(),
        "output": table.output.weight.T.double().numpy(),
        "output_bias": table.output.bias.double().numpy(),
    }
