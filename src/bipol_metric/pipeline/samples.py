"""From input rows to the samples that get a vote, in groups of bounded size."""

import hashlib
import random
from collections.abc import Iterable, Iterator, Set
from typing import NamedTuple, TypeVar

from bipol_metric.metric.tally import Tally
from bipol_metric.system.errors import BipolError
from bipol_metric.text import units
from bipol_metric.text.inputs import Record

_SHARD_CHARACTERS = 1_000_000
Item = TypeVar("Item")


class Sample(NamedTuple):
    row: int
    text: str
    record: Record


class Selector:
    """Splits rows into units, and counts the rows that are no samples in `left_out`."""

    def __init__(
        self, unit: units.Unit, unique: bool, rows: int = 0, seen_before: Set[bytes] = frozenset()
    ) -> None:
        self._unit, self._unique, self._seen_before = unit, unique, seen_before
        self.rows = rows
        self.seen: set[bytes] = set()
        self.left_out = Tally()

    def samples(self, records: Iterable[Record | None]) -> Iterator[Sample]:
        """None stands for a malformed row."""
        for record in records:
            self.rows += 1
            if record is None:
                self.left_out.malformed += 1
                continue
            if record.text is None:
                self.left_out.skipped += 1
                continue
            row = self.rows - 1 if record.row is None else record.row
            if self._unit == "text":
                if not (self._unique and self._is_repeat(record.text)):
                    yield Sample(row, record.text, record)
                continue
            if record.label is not None or record.probability is not None:
                raise BipolError(f"Labels and flags are for whole texts, not each {self._unit}.")
            rest = record._replace(text=None)  # or each part would carry the whole text along
            for part in units.split(record.text, self._unit):
                if not (self._unique and self._is_repeat(part)):
                    yield Sample(row, part, rest)

    def _is_repeat(self, text: str) -> bool:
        key = hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()
        if key in self.seen or key in self._seen_before:
            self.left_out.duplicates += 1
            return True
        self.seen.add(key)
        return False


def draw(samples: Iterable[Item], size: int, seed: int) -> tuple[list[Item], int]:
    """A uniform sample in input order, and how many it was drawn from."""
    uniform = random.Random(seed).random  # the one stream that Python keeps across versions
    kept: list[tuple[int, Item]] = []
    total = 0
    for total, sample in enumerate(samples, 1):
        if total <= size:
            kept.append((total, sample))
        elif (slot := int(uniform() * total)) < size:
            kept[slot] = total, sample
    return [sample for _, sample in sorted(kept)], total


def shards(samples: Iterable[Sample], size: int) -> Iterator[list[Sample]]:
    shard: list[Sample] = []
    characters = 0
    for sample in samples:
        shard.append(sample)
        characters += len(sample.text)
        if len(shard) >= size or characters >= _SHARD_CHARACTERS:
            yield shard
            shard, characters = [], 0
    if shard:
        yield shard
