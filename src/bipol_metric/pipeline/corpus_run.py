"""The loop on files or a dataset, with a progress bar, a cluster and resuming."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import asdict, replace
from typing import Any

from tqdm import tqdm

from bipol_metric.metric.clusters import close_rows
from bipol_metric.metric.result import Result, Setup, by_columns
from bipol_metric.metric.signature import Signature, require_same
from bipol_metric.metric.tally import Tally
from bipol_metric.pipeline import executors
from bipol_metric.pipeline.job import Job
from bipol_metric.pipeline.progress import open_progress
from bipol_metric.pipeline.run import run
from bipol_metric.pipeline.samples import Reservoir, Selector, draw_rows, recut
from bipol_metric.pipeline.settings import Plan, Settings
from bipol_metric.readers.corpus import Corpus
from bipol_metric.system import folders
from bipol_metric.system.errors import BipolError
from bipol_metric.text.batch import BATCH_ROWS, Batch, RowColumns, RowSink

_BAR: dict[str, Any] = {"unit": " texts", "disable": None, "leave": False}


def score_corpus(
    corpus: Corpus,
    settings: Settings,
    plan: Plan,
    sink: RowSink | None = None,
    *,
    details: bool = True,
    to_compare_with: str | None = None,
) -> Result:
    """Without `details`, the sink may get only `row` and `flagged`, which is quicker."""
    by = by_columns(corpus.reading.columns.groups)
    job = Job(executors.portable(settings) if plan.scheduler else settings)
    with ExitStack() as stack:
        workers = stack.enter_context(executors.executor(job, plan.workers, plan.scheduler))
        ((setup, batch_rows),) = workers(Job.describe, [None])
        if to_compare_with is not None:
            require_same(to_compare_with, str(setup.signature), "compare")
        progress = None
        if plan.checkpoint is not None:
            identity = _identity(corpus, setup.signature, plan, sink is not None)
            progress = stack.enter_context(open_progress(plan.checkpoint, identity))

        selector = _selector(corpus, settings)
        samples, total, sampled_from = selector.samples(corpus.batches()), None, None
        if plan.sample is not None:
            samples, total, sampled_from = _drawn(samples, plan.sample, plan.seed)
        elif batch_rows < BATCH_ROWS and corpus.sources:
            # Reading is cheap next to this model, so a bad last row is found now, not in an hour.
            total = sum(map(len, _selector(corpus, settings).samples(corpus.batches())))

        tally = Tally()
        if progress:
            samples = progress.skip_done(samples)
            tally += progress.tally
            for scored in progress.saved_rows() if sink else ():
                sink(scored)  # type: ignore[misc]
        bar = stack.enter_context(tqdm(total=total, initial=tally.samples, **_BAR))

        def on_batch(counts: Tally, scored: RowColumns) -> None:
            if progress:
                progress.finish(counts, scored)
            bar.update(counts.samples)

        batches = recut(samples, batch_rows)
        if progress:  # its rows must serve whichever command resumes it
            batches, details = progress.begin(batches), True
        tally += run(batches, workers, setup.signature, sink, details=details, on_batch=on_batch)
        if progress:
            progress.save()
    corpus.check_unchanged()  # reading runs ahead, and may have ended long before scoring
    tally += selector.left_out
    close_rows(tally)
    setup = replace(setup, by=by or ("group" if tally.groups else None))
    return replace(_result(corpus, setup, tally), sampled_from=sampled_from)


def _selector(corpus: Corpus, settings: Settings) -> Selector:
    if corpus.reading.rescore:  # saved rows are units already, and distinct if that was asked for
        return Selector("text", False)
    return Selector(settings.unit, settings.unique, lang=settings.lang)


def _drawn(
    samples: Iterator[Batch], size: int, seed: int
) -> tuple[Iterator[Batch], int, int | None]:
    """The sample, its size, and how many it was drawn from if that is more."""
    reservoir = Reservoir[Batch](size, seed)
    with tqdm(desc="Sampling", **_BAR) as bar:
        for batch in samples:
            draw_rows(batch, reservoir)
            bar.update(len(batch))
    return iter(reservoir.items()), min(size, reservoir.offered), reservoir.drawn_from


def _identity(corpus: Corpus, signature: Signature, plan: Plan, with_rows: bool) -> dict[str, Any]:
    reading = asdict(corpus.reading)
    del reading["skip_malformed"]  # so that a run which met a malformed row can go on
    columns = reading.pop("columns")
    columns["group"] = by_columns(columns.pop("groups"))
    return {
        "settings": str(signature),
        **{f"{role} column": name for role, name in columns.items()},
        **{f"--{option}": value for option, value in reading.items()},
        "--sample and --seed": None if plan.sample is None else [plan.sample, plan.seed],
        "need of rows, as for --rows or --report": with_rows,
        "input": [folders.digest([path]) for path in corpus.paths] or corpus.name,
    }


def _result(corpus: Corpus, setup: Setup, tally: Tally) -> Result:
    if not tally.samples:
        left_out = f"{tally.skipped:,} blank and {tally.malformed:,} malformed rows"
        if others := tally.other_languages().total():
            left_out += f", and {others:,} in other languages than English and Swedish"
        role = f" for the role {corpus.reading.role!r}" if corpus.reading.role else ""
        raise BipolError(f"There is no text to score{role} in {corpus.name} ({left_out}).")
    label, notes = corpus.reading.columns.label, corpus.warnings()
    if label is not None and not tally.confusion:
        notes.append(f"The column {label!r} holds no labels.")
    return replace(setup, warnings=[*notes, *setup.warnings]).summarise(tally)
