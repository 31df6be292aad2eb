"""From input rows to the samples that get a vote, in batches of bounded size."""

import hashlib
import random
from collections.abc import Iterable, Iterator, Set
from copy import copy
from dataclasses import replace
from typing import Generic, Self, TypeVar

import numpy as np

from bipol_metric.metric.tally import Tally
from bipol_metric.pipeline import prompted
from bipol_metric.system.errors import BipolError
from bipol_metric.text import units
from bipol_metric.text.arrays import lengths_of
from bipol_metric.text.batch import BATCH_CHARACTERS, BATCH_ROWS, Batch
from bipol_metric.text.identifying import identify
from bipol_metric.text.languages import AUTO, LANGUAGES
from bipol_metric.text.packed import encode

Item = TypeVar("Item")


class Selector:
    """Splits rows into units, and counts the rows that are no samples in `left_out`."""

    def __init__(
        self,
        unit: units.Unit,
        unique: bool,
        seen_before: Set[bytes] = frozenset(),
        lang: str = "en",
    ) -> None:
        self._lang = lang
        self._unit, self._unique, self._seen_before = unit, unique, seen_before
        self.rows = 0
        self.seen: set[bytes] = set()
        self.left_out = Tally()

    def samples(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        for batch in batches:
            self.rows += len(batch) + batch.blank + batch.malformed
            self.left_out.skipped += batch.blank
            self.left_out.malformed += batch.malformed
            batch = self._in_known_languages(batch) if self._lang == AUTO else batch
            parts = batch if self._unit == "text" else self._split(batch)
            yield self._new_ones(parts) if self._unique else parts

    def _in_known_languages(self, batch: Batch) -> Batch:
        """A whole row says more about its language than a sentence of it."""
        languages = list(map(identify, batch.texts))
        self.left_out.languages.update(lang for lang in languages if lang not in LANGUAGES)
        known = [index for index, lang in enumerate(languages) if lang in LANGUAGES]
        return replace(batch, columns={**batch.columns, "lang": languages}).take(known)

    def _split(self, batch: Batch) -> Batch:
        for name in ("label", "probability"):
            if any(cell is not None for cell in batch.columns.get(name, ())):
                raise BipolError(f"Labels and flags are for whole texts, not each {self._unit}.")
        if "prompt" in batch.columns:
            return prompted.split(batch, self._unit)
        owners, parts = list[int](), list[str]()
        for index, text in enumerate(batch.texts):
            parts += units.split(text, self._unit)
            owners += [index] * (len(parts) - len(owners))
        return replace(batch.take(owners), texts=parts)

    def _new_ones(self, batch: Batch) -> Batch:
        new, contexts = [], batch.columns.get("prompt")
        for index, text in enumerate(batch.texts):
            if contexts and contexts[index]:  # "Yes." to another question is another answer
                text += f"\0{contexts[index]}"
            key = hashlib.blake2b(encode(text), digest_size=16).digest()
            if key not in self.seen and key not in self._seen_before:
                self.seen.add(key)
                new.append(index)
        self.left_out.duplicates += len(batch) - len(new)
        return batch.take(new)


class Reservoir(Generic[Item]):
    """A uniform sample of a stream whose length is not known."""

    def __init__(self, size: int, seed: int) -> None:
        self._size, self._random = size, random.Random(int(seed))
        self._kept: dict[int, tuple[int, Item]] = {}
        self.offered = 0

    def offer(self) -> int | None:
        """The slot for the next item, if it is to be kept."""
        self.offered += 1
        if self.offered <= self._size:
            return self.offered - 1
        slot = int(self._random.random() * self.offered)  # the same in every Python version
        return slot if slot < self._size else None

    def keep(self, slot: int, item: Item) -> None:
        self._kept[slot] = self.offered, item

    def items(self) -> list[Item]:
        """In input order."""
        return [item for _, item in sorted(self._kept.values())]

    @property
    def drawn_from(self) -> int | None:
        return self.offered if self.offered > self._size else None

    def copy(self) -> Self:
        twin = copy(self)
        twin._random, twin._kept = copy(self._random), dict(self._kept)
        return twin


def draw(items: Iterable[Item], size: int, seed: int) -> tuple[list[Item], int]:
    """A uniform sample in input order, and how many it was drawn from."""
    reservoir = Reservoir[Item](size, seed)
    for item in items:
        if (slot := reservoir.offer()) is not None:
            reservoir.keep(slot, item)
    return reservoir.items(), reservoir.offered


def draw_rows(batch: Batch, reservoir: Reservoir[Batch]) -> None:
    for index in range(len(batch)):
        if (slot := reservoir.offer()) is not None:
            reservoir.keep(slot, batch.take([index]))


def recut(batches: Iterable[Batch], rows: int = BATCH_ROWS) -> Iterator[Batch]:
    """The same samples, in batches of up to `rows` and of about `BATCH_CHARACTERS` at most."""
    waiting: list[Batch] = []
    count = characters = 0
    for batch in batches:
        ends, start = np.append(0, np.cumsum(lengths_of(batch.texts))), 0
        while start < len(batch):
            fitting = int(np.searchsorted(ends, ends[start] + BATCH_CHARACTERS - characters))
            stop = min(fitting, start + rows - count, len(batch))
            waiting.append(batch.take(slice(start, stop)))
            count, characters = count + stop - start, characters + ends[stop] - ends[start]
            start = stop
            if count >= rows or characters >= BATCH_CHARACTERS:
                yield Batch.join(waiting)
                waiting, count, characters = [], 0, 0
    if waiting:
        yield Batch.join(waiting)
