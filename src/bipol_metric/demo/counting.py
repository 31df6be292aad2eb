"""A result from the verdicts that the page holds, at any threshold and without the model."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np

from bipol_metric.demo.judging import Position, Share, Verdict
from bipol_metric.demo.offer import GROUPS, Choice, Offer, job_for, named
from bipol_metric.demo.word_lists import with_word_lists
from bipol_metric.estimate.correction import Check
from bipol_metric.estimate.drawing import check_size, draw_positions
from bipol_metric.estimate.population import Collector, occurrence_numbers
from bipol_metric.estimate.sheet import Sheet, parse_sheet
from bipol_metric.metric.clusters import close_rows
from bipol_metric.metric.equations import Empty
from bipol_metric.metric.result import Result, by_columns
from bipol_metric.metric.tally import Tally
from bipol_metric.pipeline.job import Job
from bipol_metric.pipeline.samples import Selector, recut
from bipol_metric.present.wording import without_flags
from bipol_metric.system.errors import BipolError
from bipol_metric.text.batch import FINDINGS, Batch, RowSink
from bipol_metric.text.inputs import group_value, parse_label
from bipol_metric.text.languages import AUTO

Cell = str | int | float | bool | None


class Column(msgspec.Struct):
    name: str
    cells: list[Cell]


class Work(msgspec.Struct):
    """All that a visitor has. Numbers and cells go row by row, and a blank row has no verdict."""

    choice: Choice
    verdicts: list[Verdict]
    numbers: list[int]
    name: str = ""
    threshold: Share | None = None
    empty: Empty = "skip"
    unique: bool = False
    cluster: Column | None = None
    gold: Column | None = None
    groups: list[Column] = []
    columns: list[Column] = []  # the visitor's own, for a download
    labels: list[tuple[Position, bool | None]] = []  # of the drawn verdicts
    notes: list[str] = []
    size: int = 0  # of a draw

    def __post_init__(self) -> None:
        columns = filter(None, [self.cluster, self.gold, *self.groups, *self.columns])
        if any(len(column.cells) != len(self.numbers) for column in columns):
            raise ValueError("the columns differ in length")
        if any(verdict.row >= len(self.numbers) for verdict in self.verdicts):
            raise ValueError("a verdict is on no row")


def count(offer: Offer, work: Work, *sinks: RowSink) -> Result:
    """The `id` that the sinks get is a sample's position among the verdicts."""
    offer.check_size(work.choice, [verdict.text for verdict in work.verdicts])
    settings = replace(offer.settings(work.choice, work.threshold, work.empty), unique=work.unique)
    own = job_for(settings).engine.setup
    tally, selector = Tally(), Selector("text", work.unique)
    (samples,) = selector.samples([_batch(work)])
    samples.columns.pop("prompt")  # digests, which only tell repeats apart
    check = Check(_sheet(samples, dict(work.labels)))

    with with_word_lists(settings, work.choice.lexicon) as settings:
        cut, identity = own.signature.threshold, own.signature.model
        engine = Job(replace(settings, model=None, threshold=cut, saved_model=identity)).engine
        for batch in recut([samples]):
            counted, rows = engine.score(batch, with_details=bool(sinks or check.sink))
            tally += counted
            for sink in filter(None, [*sinks, check.sink]):
                sink(rows)
        close_rows(tally)
        tally += selector.left_out
        tally.languages.update(x.lang for x in work.verdicts if x.probability is None)

        by = by_columns([column.name for column in work.groups])
        setup = replace(engine.setup, by=by, model=named(own.model, work.choice.model))
        result = check.apply(setup.summarise(tally), settings)
    return replace(result, warnings=[*map(without_flags, result.warnings), *work.notes])


def draw(offer: Offer, work: Work) -> list[int]:
    """The positions of the verdicts on the texts that `bipol draw` would give."""
    check_size(work.size)
    collector, ids = Collector(), list[int]()
    result = count(offer, work, collector.add, lambda scored: ids.extend(scored["id"]))
    if not result.samples:
        raise BipolError("There is no text to draw from.")
    positions = draw_positions(collector.population(), result.signature, work.size, seed=0)
    return [ids[position] for position in positions]


def _batch(work: Work) -> Batch:
    scored = {at: x for at, x in enumerate(work.verdicts) if x.probability is not None}
    rows = [verdict.row for verdict in scored.values()]

    def by_sample(column: Column, read: Callable[[Cell, int], Any]) -> list[Any]:
        values = {row: read(column.cells[row], work.numbers[row]) for row in dict.fromkeys(rows)}
        return [values[row] for row in rows]

    names = ["probability", "prompt", *FINDINGS, *(["lang"] if work.choice.lang == AUTO else [])]
    columns = {name: [getattr(verdict, name) for verdict in scored.values()] for name in names}
    columns["id"] = list(scored)
    if work.cluster:
        columns["cluster"] = by_sample(work.cluster, _group)
    if work.gold and work.choice.unit != "text":
        raise BipolError(f"Your column of labels is for whole texts, not each {work.choice.unit}.")
    if work.gold:
        columns["label"] = by_sample(work.gold, _label)
    groups = tuple(by_sample(column, _group) for column in work.groups)
    if (found := len(set(zip(*groups, strict=True)))) > GROUPS:
        raise BipolError(
            f"That makes {found:,} groups, and the demo shows up to {GROUPS:,}. "
            "Group by another column."
        )
    texts = [verdict.text for verdict in scored.values()]
    blank = len(work.numbers) - len({verdict.row for verdict in work.verdicts})
    return Batch(texts, np.array(rows, np.int64), columns, groups, blank)


def _sheet(samples: Batch, labels: dict[int, bool | None]) -> Sheet | None:
    if all(label is None for label in labels.values()):
        return None
    parts = occurrence_numbers(samples.rows).tolist()
    places = zip(samples.columns["id"], samples.rows.tolist(), parts, strict=True)
    lines = [
        {"row": row, "part": part, "label": labels[at]} for at, row, part in places if at in labels
    ]
    return parse_sheet("the sample", (("The sample", line) for line in lines))


def _group(cell: Cell, _number: int) -> str:
    return group_value(cell)


def _label(cell: Cell, number: int) -> bool | None:
    try:
        return parse_label(cell, "label")
    except BipolError as error:
        raise BipolError(f"Row {number:,}: {error}") from None
