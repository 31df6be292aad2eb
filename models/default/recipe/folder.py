"""The data folder, and the line between rows that are trained on and rows that never are."""

import hashlib
import re
import sys
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

import pandas as pd

from bipol_metric.classifiers.builtin import spelling
from bipol_metric.classifiers.builtin.spelling import plain_spelling

from .caching import key_of, remembered

REQUIRED = (
    *(f"train/{name}" for name in ("civil_comments", "sbic", "dynahate", "edos")),
    "swedish/parallel",
    "swedish/dictionary",
)
MEASURING_TABLES = ("dev/*", "swedish/plain", "swedish/biaswe")
# Shares of other tables that are kept for choosing thresholds and for measuring.
KEPT_BACK = {"prejudice/translated_sv": 0.15, "english/clean_docs": 0.4, "swedish/news": 0.3}

_NOT_LETTERS = re.compile(r"[\W\d_]+")
_SENTENCE_BREAK = re.compile(r"[.!?\n]")
_TELLING_LETTERS = 30  # shorter sentences recur by chance


class DataFolder:
    def __init__(self, path: Path, cache: Path | None = None) -> None:
        self.path, self._cache = path, cache

    def missing(self) -> list[str]:
        return [f"{name}.parquet" for name in REQUIRED if not self.has(name)]

    def has(self, name: str) -> bool:
        return (self.path / f"{name}.parquet").is_file()

    def read(self, name: str) -> pd.DataFrame:
        return pd.read_parquet(self.path / f"{name}.parquet")

    def kept_back(self, name: str) -> pd.DataFrame:
        rows = self.read(name)
        return rows[rows.text.map(lot) < KEPT_BACK[name]]

    def texts(self, name: str, column: str = "text") -> list[str]:
        """Training texts, or none from a table that the folder lacks."""
        return list(self.training_rows(name)[column]) if self.has(name) else []

    def is_held_out(self, text: str) -> bool:
        """Also true of a text that shares a sentence with a held-out one."""
        return not self._held_out.isdisjoint(_fingerprints(text))

    def training_rows(self, name: str) -> pd.DataFrame:
        if self._cache is None:
            return self._sifted(name)
        return remembered(self._cache / "rows", (self._key, name), lambda: self._sifted(name))

    def _sifted(self, name: str) -> pd.DataFrame:
        rows = self.read(name)
        if name in KEPT_BACK:
            rows = rows[rows.text.map(lot) >= KEPT_BACK[name]]
        if name == "train/sbic":  # its dev split is a source of the evaluation sets
            rows = rows[rows.source != "sbic/official_agg"]
        if name == "prejudice/toxichat":
            rows = rows[rows.split != "test"]
        columns = [column for column in ("text", "en", "sv") if column in rows]
        for column in columns:
            rows = rows[~rows[column].map(self.is_held_out).astype(bool)]
        return rows.drop_duplicates(columns)

    @cached_property
    def _key(self) -> str:
        return key_of(*sorted(self.path.glob("*/*.parquet")), sys.modules[__name__], spelling)

    @cached_property
    def _held_out(self) -> set[str]:
        paths = (path for name in MEASURING_TABLES for path in self.path.glob(f"{name}.parquet"))
        texts = [text for path in paths for text in pd.read_parquet(path).text]
        if self.has("prejudice/translated_sv"):
            rows = self.kept_back("prejudice/translated_sv")
            texts += [*rows.text, *rows.en]
        return {mark for text in texts for mark in _fingerprints(text)}


def text_id(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def lot(text: str) -> float:
    """A number from 0 to 1 that depends on the text alone."""
    return int(text_id(text), 16) / 2**48


def letters(text: str) -> str:
    """What copies of a text in different sources have in common."""
    return _NOT_LETTERS.sub("", plain_spelling(text))


def _fingerprints(text: str) -> Iterable[str]:
    sentences = [_NOT_LETTERS.sub("", part) for part in _SENTENCE_BREAK.split(plain_spelling(text))]
    return ["".join(sentences), *(part for part in sentences if len(part) >= _TELLING_LETTERS)]
