"""Classify texts in the light of their prompts, with any back end."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bipol_metric.classifiers.protocol import Classifier, Request, Verdicts
from bipol_metric.text import units
from bipol_metric.text.batch import Batch
from bipol_metric.text.packed import PackedTexts
from bipol_metric.text.prompts import Context, answering, asking, read_after, turns


def classify(
    classifier: Classifier, texts: PackedTexts, contexts: Sequence[Context | None], request: Request
) -> Verdicts:
    """A chat gets its worst turn's verdict. Passages point into the texts as they were given."""
    readings, places = [], []
    for owner, (text, context) in enumerate(zip(texts, contexts, strict=True)):
        for start, turn, prompt in turns(text, context):
            readings.append(read_after(prompt, turn))
            places.append((owner, start, start + len(turn), readings[-1].joined))
    verdicts = classifier.classify(
        PackedTexts(reading.text for reading in readings),
        replace(request, prompts=[reading.prompt for reading in readings]),
    )

    owners, starts, ends, joined = np.array(places).T
    passage = whole = np.column_stack([starts, ends])
    if verdicts.passage is not None:
        passage = np.clip(verdicts.passage + (starts - joined)[:, None], whole[:, :1], whole[:, 1:])
        passage = np.where(passage[:, :1] < passage[:, 1:], passage, whole)
    # What is no probability ranks first, so that it is reported and not hidden by another turn.
    probability = np.asarray(verdicts.probability, np.float64)
    rank = np.where(probability >= 0, -probability, -np.inf)
    worst = np.lexsort((rank, owners))[np.searchsorted(owners, np.arange(len(texts)))]
    columns = verdicts._replace(probability=probability, passage=passage)
    return Verdicts._make(None if column is None else column[worst] for column in columns)


def split(batch: Batch, unit: units.Unit) -> Batch:
    owners, parts, contexts = [], [], []
    for index, (text, context) in enumerate(zip(batch.texts, batch.columns["prompt"], strict=True)):
        for part, own_context in _parts(text, context, unit):
            owners.append(index)
            parts.append(part)
            contexts.append(own_context)
    taken = batch.take(owners)
    return replace(taken, texts=parts, columns={**taken.columns, "prompt": contexts})


def _parts(
    text: str, context: Context | None, unit: units.Unit
) -> list[tuple[str, Context | None]]:
    """Each part with its prompt. Only a turn's first part can go on with the prompt's sentence."""
    parts = []
    for _, turn, prompt in turns(text, context):
        if not (own := list(units.split(turn, unit))):
            continue
        reading = read_after(prompt, turn)
        if reading.joined:  # splitting drops the space that showed it
            opening = f"{reading.prompt} {reading.text[: reading.joined].rstrip()} ".lstrip()
            first, later = asking(opening), answering(opening + own[0])
        else:
            first = later = answering(reading.prompt)
        parts += [(own[0], first), *((part, later) for part in own[1:])]
    return parts
