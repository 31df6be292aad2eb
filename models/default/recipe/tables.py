"""Build both word tables, keeping each finished step."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from bipol_metric.classifiers.builtin.findings import sigmoid
from bipol_metric.classifiers.builtin.word_table import WordTable

from . import groups, steps, table_fit, table_rows, table_words
from .caching import key_of, remembered
from .folder import DataFolder
from .mixture import Draw
from .network import Network
from .table_rows import Row

EPOCHS = 3


def build(
    network: Network, network_key: str, data: DataFolder, out: Path, seed: int, scale: float
) -> dict[str, dict[str, Any]]:
    """Each detector's arrays."""
    words = table_words.choose(data)
    key = key_of(network_key, words, table_words)
    features, salience = remembered(
        out / "features", [key], lambda: table_words.features(network, words)
    )

    def fit(detect: str, rows_of: Callable[[Draw], list[Row]], targets: int = 0) -> dict[str, Any]:
        epochs = [rows_of(Draw(data, seed, scale, turn)) for turn in range(EPOCHS)]
        train = partial(table_fit.fit, words, features, salience[detect], epochs, targets, seed)
        return remembered(out / detect, [key, epochs, seed, table_fit, steps], train)

    teacher = WordTable(fit("mab", table_rows.comment_rows))
    mab_rows = partial(
        table_rows.mab_rows, teacher=lambda texts: sigmoid(teacher.logits(texts)).tolist()
    )
    return {
        "mab": fit("mab", mab_rows),
        "prejudice": fit("prejudice", table_rows.prejudice_rows, len(groups.NAMES)),
    }
