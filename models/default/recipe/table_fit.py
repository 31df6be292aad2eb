"""Train the word table. Its vectors start from what the encoder makes of each word alone."""

import logging
import random
from collections.abc import Callable
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from bipol_metric.classifiers.builtin import word_table

from .examples import Example
from .network import Network, main_directions

WIDTH, HIDDEN, FEATURES = 64, 64, 192
EPOCHS, BATCH_ROWS = 3, 256
LEARNING_RATE = 3e-3
WORD_DROPOUT = 0.1

log = logging.getLogger(__name__)


@torch.no_grad()
def word_features(network: Network, words: list[bytes]) -> tuple[torch.Tensor, torch.Tensor]:
    """Whitened encoder states, in which Swedish words lie near English ones; and each logit."""
    states = network.pool_all([word.decode() for word in words])
    means = states[:, : states.shape[1] // 2]
    return main_directions(means, FEATURES), network.head(states)[:, 0]


class Table(torch.nn.Module):
    def __init__(self, features: torch.Tensor) -> None:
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
        self.output = torch.nn.Linear(HIDDEN, 1)

    def vectors(self, rows: torch.Tensor) -> torch.Tensor:
        vectors: torch.Tensor = self.shared(self.features[rows]) + self.own[rows]
        return vectors

    def forward(self, texts: list[list[int]]) -> torch.Tensor:
        lengths = torch.tensor([len(text) for text in texts])
        distinct, rows = torch.unique(torch.tensor([*chain(*texts)]), return_inverse=True)
        vectors, starts = self.vectors(distinct), lengths.cumsum(0) - lengths
        pooled = [
            functional.embedding_bag(rows, vectors, starts, mode=how) for how in ("mean", "max")
        ]
        states = functional.dropout(torch.cat(pooled, 1), 0.1, self.training)
        hidden = self.hidden(torch.cat([states, lengths.log()[:, None]], 1)).relu()
        logits: torch.Tensor = self.output(hidden)[:, 0]
        return logits


def fit(
    vocabulary: word_table.Vocabulary,
    features: torch.Tensor,
    epoch_rows: Callable[[random.Random], list[Example]],
    seed: int,
) -> Table:
    torch.manual_seed(seed)
    rng, table = random.Random(seed), Table(features).train()
    optimizer = torch.optim.AdamW(table.parameters(), LEARNING_RATE, weight_decay=0.05, fused=True)
    for epoch in range(EPOCHS):
        rows = epoch_rows(rng)
        rng.shuffle(rows)
        for start in range(0, len(rows), BATCH_ROWS):
            batch = rows[start : start + BATCH_ROWS]
            for group in optimizer.param_groups:
                group["lr"] = LEARNING_RATE * (1 - (epoch + start / len(rows)) / EPOCHS)
            logits = table([_encode(vocabulary, row.text, rng) for row in batch])
            targets, weights = torch.tensor([(row.biased, row.weight) for row in batch]).T
            loss = functional.binary_cross_entropy_with_logits(logits, targets, weights)
            loss.backward()  # type: ignore[no-untyped-call]
            optimizer.step()
            optimizer.zero_grad()
        log.info("word table: epoch %d/%d", epoch + 1, EPOCHS)
    return table.eval()


def _encode(vocabulary: word_table.Vocabulary, text: str, rng: random.Random) -> list[int]:
    words = word_table.split_words(text)[: word_table.WINDOW]
    kept = [word for word in words if rng.random() > WORD_DROPOUT] if len(words) > 8 else words
    return [vocabulary[word] for word in kept] or [word_table.UNKNOWN]


@torch.no_grad()
def export(table: Table, words: list[bytes], salience: torch.Tensor, path: Path) -> None:
    """Vectors become int8, and their scales move into the hidden layer."""
    vectors = table.vectors(torch.arange(len(words)))
    scales = vectors.abs().amax(0).clamp(min=1e-6) / 127
    hidden = table.hidden.weight * torch.cat([scales, scales, torch.ones(1)])
    np.savez_compressed(
        path,
        words=np.frombuffer(b"\n".join(words), np.uint8),
        salience=salience.half().numpy(),
        vectors=(vectors / scales).round().to(torch.int8).numpy(),
        hidden=hidden.T.double().numpy(),
        hidden_bias=table.hidden.bias.double().numpy(),
        output=table.output.weight[0].double().numpy(),
        output_bias=table.output.bias.double().numpy(),
    )
