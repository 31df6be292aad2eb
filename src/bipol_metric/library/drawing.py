"""`draw`: the texts to label, so that `score` can correct for the classifier's errors."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from bipol_metric.estimate.drawing import check_size, draw_positions, sheet_rows
from bipol_metric.estimate.population import Collector
from bipol_metric.estimate.sheet_files import check_new_sheet, write_sheet
from bipol_metric.library.scorer import Scorer, Texts, score_once
from bipol_metric.system.errors import BipolError
from bipol_metric.text.batch import Row


def draw(
    texts: Texts,
    size: int = 300,
    *,
    seed: int = 0,
    out: str | os.PathLike[str] | None = None,
    flags: Iterable[object] | None = None,
    prompts: Iterable[object] | None = None,
    **settings: Any,
) -> list[Row]:
    """A stratified sample, shuffled, as dicts of `row`, any `prompt`, `text` and an empty `label`.

    Fill in the labels, in these dicts or in the .csv or .xlsx file `out`, and give them to `score`
    as `checked`, with the same texts and `settings`.

    >>> draw(["Go away!"], model=lambda texts: [0.9] * len(texts))
    [{'row': 0, 'text': 'Go away!', 'label': None}]
    """
    check_size(size)
    if "checked" in settings:
        raise BipolError("checked is for score. With the same seed, a larger draw holds its rows.")
    if out is not None:
        check_new_sheet(Path(out))
    collector = Collector()
    if flags is not None:
        settings.setdefault("model", None)
    scorer = Scorer(seed=seed, **settings)
    result = score_once(scorer, texts, None, flags, None, collector.add, prompts=prompts)
    if not result.samples:
        raise BipolError("There is no text to draw from.")
    population = collector.population()
    rows = sheet_rows(population, draw_positions(population, result.signature, size, seed))
    if out is not None:
        write_sheet(Path(out), rows)
    return rows
