"""A result from the verdicts that the page holds, at any threshold and without the model."""

from collections.abc import Sequence
from dataclasses import replace

import msgspec
import numpy as np

from bipol_metric.demo.judging import Share, Verdict
from bipol_metric.demo.offer import GROUPS, Choice, Offer, job_for, named
from bipol_metric.estimate.correction import Check
from bipol_metric.estimate.drawing import check_size, draw_positions, sheet_rows
from bipol_metric.estimate.population import Collector
from bipol_metric.library.checking import sheet_of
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
    """All that a visitor has. Texts, verdicts, numbers and cells go row by row."""

    choice: Choice
    texts: list[str]
    verdicts: list[Verdict | None]
    numbers: list[int]
    name: str = ""
    threshold: Share | None = None
    empty: Empty = "skip"
    unique: bool = False
    cluster: Column | None = None
    gold: Column | None = None
    groups: list[Column] = []
    columns: list[Column] = []  # the visitor's own, for a download
    labels: list[tuple[int, bool | None]] = []  # of the drawn rows, by position
    notes: list[str] = []
    size: int = 0  # of a draw

    def __post_init__(self) -> None:
        columns = filter(None, [self.cluster, self.gold, *self.groups, *self.columns])
        lists: list[Sequence[object]] = [self.verdicts, self.numbers, *(x.cells for x in columns)]
        if any(len(cells) != len(self.texts) for cells in lists):
            raise ValueError("the columns differ in length")


def count(offer: Offer, work: Work, *sinks: RowSink) -> Result:
    offer.check_size(work.choice, work.texts)
    settings = replace(offer.settings(work.choice, work.threshold, work.empty), unique=work.unique)
    setup = job_for(settings).engine.setup
    cut, identity = setup.signature.threshold, setup.signature.model
    engine = Job(replace(settings, model=None, threshold=cut, saved_model=identity)).engine
    is_labelled = any(label is not None for _, label in work.labels)
    check = Check(sheet_of(dict(work.labels) if is_labelled else None))

    tally, selector = Tally(), Selector("text", work.unique)
    for batch in recut(selector.samples([_batch(work)])):
        counted, rows = engine.score(batch, with_details=bool(sinks or check.sink))
        tally += counted
        for sink in filter(None, [*sinks, check.sink]):
            sink(rows)
    close_rows(tally)
    tally += selector.left_out
    tally.languages.update(x.lang for x in work.verdicts if x and x.probability is None)

    by = by_columns([column.name for column in work.groups])
    shown = named(setup.model, work.choice.model)
    result = check.apply(replace(setup, by=by, model=shown).summarise(tally), settings)
    return replace(result, warnings=[*map(without_flags, result.warnings), *work.notes])


def draw(offer: Offer, work: Work) -> list[int]:
    """The rows that `bipol draw` would give."""
    check_size(work.size)
    collector = Collector()
    result = count(offer, work, collector.add)
    if not result.samples:
        raise BipolError("There is no text to draw from.")
    population = collector.population()
    positions = draw_positions(population, result.signature, work.size, seed=0)
    return [row["row"] for row in sheet_rows(population, positions)]


def _batch(work: Work) -> Batch:
    scored = {at: x for at, x in enumerate(work.verdicts) if x and x.probability is not None}
    names = ["probability", *FINDINGS, *(["lang"] if work.choice.lang == AUTO else [])]
    columns = {name: [getattr(verdict, name) for verdict in scored.values()] for name in names}
    if work.cluster:
        columns["cluster"] = [group_value(work.cluster.cells[at]) for at in scored]
    if work.gold:
        columns["label"] = [_label(work.gold.cells[at], work.numbers[at]) for at in scored]
    groups = tuple([group_value(column.cells[at]) for at in scored] for column in work.groups)
    if (found := len(set(zip(*groups, strict=True)))) > GROUPS:
        raise BipolError(
            f"That makes {found:,} groups, and the demo shows up to {GROUPS:,}. "
            "Group by another column."
        )
    texts, rows = [work.texts[at] for at in scored], np.array([*scored], np.int64)
    return Batch(texts, rows, columns, groups, blank=work.verdicts.count(None))


def _label(cell: Cell, number: int) -> bool | None:
    try:
        return parse_label(cell, "label")
    except BipolError as error:
        raise BipolError(f"Row {number:,}: {error}") from None
