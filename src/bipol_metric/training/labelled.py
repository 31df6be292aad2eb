"""Labelled texts for training, as Arrow files on disk, so that their number does not matter."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from bipol_metric.mab.dataset_folder import text_hash
from bipol_metric.mab.layout import SPLITS
from bipol_metric.mab.splits import open_by_split
from bipol_metric.pipeline.samples import draw
from bipol_metric.readers.corpus import Reading
from bipol_metric.readers.records import read_records
from bipol_metric.readers.table import Malformed, Table
from bipol_metric.system.errors import BipolError
from bipol_metric.text.languages import guess_language
from bipol_metric.text.surrogates import without_surrogates

_HELD_OUT_ONE_IN = 10
_BATCH_ROWS, _SAMPLE_ROWS = 4096, 1000
Example = tuple[str, int]


@dataclass
class Labelled:
    splits: dict[str, Any] = field(default_factory=dict)  # `datasets.Dataset`s
    digest: str = ""
    notes: list[str] = field(default_factory=list)

    def sample(self) -> list[str]:
        """Training texts, evenly spread."""
        train = self.splits["train"]
        return list(train[:: max(1, len(train) // _SAMPLE_ROWS)]["text"])

    def language(self) -> str:
        guesses = [guess_language(set(text.lower().split())) for text in self.sample()]
        return "en" if guesses.count("en") > guesses.count("sv") else "sv"


def load_labelled(
    name: str, validation: str | None, reading: Reading, max_rows: int | None, scratch: Path
) -> Labelled:
    tables = open_by_split(name, reading)
    if validation is not None:
        others = open_by_split(validation, reading)
        tables["validation"] = others.get("validation") or next(iter(others.values()))
    if "train" not in tables:
        raise BipolError(f"{name} has no train split, only {', '.join(tables)}.")

    labelled, blank = Labelled(), dict.fromkeys(tables, 0)

    def examples(split: str) -> Iterator[Example]:
        blank[split] = 0
        for example in _examples(tables[split], reading):
            blank[split] += example is None
            if example is not None:
                yield example

    streams: dict[str, Iterable[Example]] = {split: examples(split) for split in tables}
    if "validation" not in tables:  # by hash, so that copies of a text fall on the same side
        labelled.notes.append("A tenth of the training texts was held out for validation.")
        for split, held_out in (("train", False), ("validation", True)):
            streams[split] = _part(examples("train"), held_out)
    content = hashlib.sha256()
    for split in sorted(streams, key=SPLITS.index):
        rows = streams[split] if max_rows is None else draw(streams[split], max_rows, seed=0)[0]
        labelled.splits[split] = _store(rows, scratch / f"{split}.arrow", content, split)
    if len(labelled.splits["train"].unique("label")) < 2:
        raise BipolError(f"The training rows of {name} all have the same label.")
    if any(blank.values()):
        labelled.notes.append(f"{sum(blank.values()):,} blank rows were left out.")
    labelled.digest = content.hexdigest()[:12]
    return labelled


def _examples(tables: list[Table], reading: Reading) -> Iterator[Example | None]:
    for table in tables:
        for number, record in read_records(table, reading.columns):
            if isinstance(record, Malformed):
                raise table.error(number, record)
            if record.text is None:
                yield None
            elif record.label is None:
                raise table.error(number, "the text has no label.")
            else:
                yield without_surrogates(record.text), int(record.label)


def _part(examples: Iterator[Example], held_out: bool) -> Iterator[Example]:
    return (row for row in examples if (text_hash(row[0]) % _HELD_OUT_ONE_IN == 0) == held_out)


def _store(examples: Iterable[Example], path: Path, content: Any, split: str) -> Any:
    import pyarrow as pa

    import datasets

    schema = pa.schema({"text": pa.string(), "label": pa.int64(), "length": pa.int64()})
    rows, is_empty = iter(examples), True
    with pa.ipc.new_stream(str(path), schema) as writer:
        while batch := list(islice(rows, _BATCH_ROWS)):
            texts, labels = zip(*batch, strict=True)
            content.update(ascii((split, batch)).encode())
            writer.write_batch(pa.record_batch([texts, labels, [*map(len, texts)]], schema=schema))
            is_empty = False
    if is_empty:
        raise BipolError(f"There are no {split} rows. Give more data, or --validation FILE.")
    return datasets.Dataset.from_file(str(path))
