"""Each sample's details, as a rows sink gets them."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from bipol_metric.classifiers.protocol import Verdicts
from bipol_metric.lexicon.match import Matches
from bipol_metric.metric.counting import Occurrences
from bipol_metric.text.arrays import Mask
from bipol_metric.text.batch import OPTIONAL_COLUMNS, Batch, Row, RowColumns
from bipol_metric.text.prompts import as_text


def columns(
    batch: Batch,
    groups: list[str] | None,
    verdicts: Verdicts,
    is_flagged: Mask,
    matches: Matches,
    found: Mapping[str, Occurrences],
) -> RowColumns:
    flags, count = is_flagged.tolist(), len(batch)
    skews = found["skews"]._replace(values=list(map(float, found["skews"].values)))
    scored = {
        "row": batch.rows.tolist(),
        "text": batch.texts,
        "probability": verdicts.probability.tolist(),
        "flagged": flags,
        "skew": [skew[0] if skew else None for skew in skews.by_text(count)],
        "matches": _matches(matches, found["terms"], count),
        "passage": _passages(batch, verdicts, is_flagged),
    }
    for name, kind in (("targets", list), ("target_groups", dict)):
        if name in found:
            pairs = zip(found[name].by_text(count), flags, strict=True)
            scored[name] = [kind(cell) if flagged else None for cell, flagged in pairs]
    given = {**batch.columns, "group": groups}
    given["prompt"] = list(map(as_text, batch.columns.get("prompt", ())))
    return scored | {name: cells for name in OPTIONAL_COLUMNS if (cells := given.get(name))}


def whole_passage(text: str) -> Row:
    return {"start": 0, "end": len(text)}


def _matches(matches: Matches, terms: Occurrences, count: int) -> list[list[Row]]:
    lists: list[list[Row]] = [[] for _ in range(count)]
    for text, code, start, end in zip(*(column.tolist() for column in matches), strict=True):
        axis, group, term = terms.values[code]
        lists[text].append({"axis": axis, "type": group, "term": term, "start": start, "end": end})
    return lists


def _passages(batch: Batch, verdicts: Verdicts, is_flagged: Mask) -> list[Any]:
    passages: list[Row | None] = [None] * len(batch)
    saved = batch.columns.get("passage", passages)
    for text in np.flatnonzero(is_flagged).tolist():
        if verdicts.passage is None:
            passages[text] = saved[text] or whole_passage(batch.texts[text])
        else:
            start, end = verdicts.passage[text].tolist()
            passages[text] = {"start": int(start), "end": int(end)}
    return passages
