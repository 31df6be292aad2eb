"""Gather records into batches."""

from collections.abc import Iterable, Iterator

import numpy as np

from bipol_metric.text.batch import BATCH_CHARACTERS, BATCH_ROWS, FINDINGS, Batch
from bipol_metric.text.inputs import Record


def to_batches(records: Iterable[Record | None]) -> Iterator[Batch]:
    """None stands for a malformed row."""
    part: list[Record | None] = []
    first = characters = 0
    for record in records:
        part.append(record)
        characters += len(record.text or "") if record else 0
        if len(part) >= BATCH_ROWS or characters >= BATCH_CHARACTERS:
            yield _batch(part, first)
            part, first, characters = [], first + len(part), 0
    if part:
        yield _batch(part, first)


def _batch(part: list[Record | None], first: int) -> Batch:
    kept = {row: record for row, record in enumerate(part, first) if record and record.text}
    columns = {
        name: [getattr(record, name) for record in kept.values()]
        for name in ("id", "label", "probability")
    }
    findings = zip(*(record.findings for record in kept.values()), strict=True)
    columns |= zip(FINDINGS, map(list, findings), strict=False)
    width = max((len(record.groups) for record in kept.values()), default=0)
    groups = zip(*(record.groups or ("",) * width for record in kept.values()), strict=True)
    malformed = part.count(None)
    return Batch(
        [record.text or "" for record in kept.values()],
        np.array([row if r.row is None else r.row for row, r in kept.items()], np.int64),
        {name: cells for name, cells in columns.items() if cells.count(None) < len(cells)},
        tuple(map(list, groups)),
        blank=len(part) - len(kept) - malformed,
        malformed=malformed,
    )
