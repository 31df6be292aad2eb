"""Score a corpus. One process reads and cuts it into shards; an executor scores them."""

import uuid
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from tqdm import tqdm

from bipol_metric.metric.result import Result, Setup
from bipol_metric.metric.signature import Signature, require_same
from bipol_metric.metric.tally import Tally
from bipol_metric.pipeline import executors, shard
from bipol_metric.pipeline.engine import RowHandler
from bipol_metric.pipeline.progress import Checkpoint, open_checkpoint
from bipol_metric.pipeline.samples import Sample, Selector, draw, shards
from bipol_metric.pipeline.settings import Plan, Settings
from bipol_metric.readers.corpus import Corpus
from bipol_metric.system import folders
from bipol_metric.system.errors import BipolError
from bipol_metric.text.batch import RowSink, to_columns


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
    on_row: RowHandler | None = (lambda row: sink(to_columns([row]))) if sink else None
    job = shard.Job(executors.portable(settings) if plan.scheduler else settings, uuid.uuid4().hex)
    with ExitStack() as stack:
        run = stack.enter_context(executors.executor(plan.workers, plan.scheduler))
        ((setup, shard_size),) = run(shard.describe, [job])
        if to_compare_with is not None:
            require_same(to_compare_with, str(setup.signature), "compare")
        checkpoint = None
        if plan.checkpoint is not None:
            identity = _identity(corpus, setup.signature, plan, on_row is not None)
            checkpoint = stack.enter_context(open_checkpoint(plan.checkpoint, identity))

        # Saved rows are units already, and distinct if that was asked for.
        is_saved = corpus.reading.rescore
        selector = Selector("text", False) if is_saved else Selector(settings.unit, settings.unique)
        samples, total, sampled_from = _samples(corpus, selector, settings, plan)
        tally = _resume(checkpoint, samples, on_row) if checkpoint else Tally()
        progress = stack.enter_context(
            tqdm(total=total, initial=tally.samples, unit=" texts", disable=None, leave=False)
        )

        def begun() -> Iterator[list[Sample]]:
            for part in shards(samples, shard_size):
                if checkpoint:
                    checkpoint.begin(part)
                yield part

        score = partial(shard.score_shard, job, setup.signature, on_row is not None)
        for counts, rows in run(score, begun()):
            tally += counts
            if checkpoint:
                checkpoint.finish(counts, rows)
            if on_row:
                for row in rows:
                    on_row(row)
            progress.update(counts.samples)
        if checkpoint:
            checkpoint.save()
    tally += selector.left_out
    return replace(_result(corpus, setup, tally), sampled_from=sampled_from)


def _samples(
    corpus: Corpus, selector: Selector, settings: Settings, plan: Plan
) -> tuple[Iterator[Sample], int | None, int | None]:
    """The samples, their number if it is known, and how many they were drawn from."""
    samples = selector.samples(corpus.records())
    if plan.sample is not None:
        with tqdm(samples, "Sampling", unit=" texts", disable=None, leave=False) as reading:
            drawn, population = draw(reading, plan.sample, plan.seed)
        return iter(drawn), len(drawn), population if population > len(drawn) else None
    if settings.model in (None, "fast") or not corpus.sources:
        return samples, None, None
    # Reading is cheap next to this model, so a bad last row is found now and not in an hour.
    rehearsal = Selector(settings.unit, settings.unique).samples(corpus.records())
    return samples, sum(1 for _ in rehearsal), None


def _resume(checkpoint: Checkpoint, samples: Iterator[Sample], on_row: RowHandler | None) -> Tally:
    checkpoint.skip_done(samples)
    if on_row:
        for row in checkpoint.saved_rows():
            on_row(row)
    tally = Tally()
    tally += checkpoint.tally
    return tally


def _identity(corpus: Corpus, signature: Signature, plan: Plan, with_rows: bool) -> dict[str, Any]:
    reading = asdict(corpus.reading)
    del reading["skip_malformed"]  # so that a run which met a malformed row can go on
    return {
        "settings": str(signature),
        **{f"{role} column": name for role, name in reading.pop("columns").items()},
        **{f"--{option}": value for option, value in reading.items()},
        "--sample and --seed": None if plan.sample is None else [plan.sample, plan.seed],
        "need of rows, as for --rows or --report": with_rows,
        "input": [folders.digest([path]) for path in corpus.paths] or corpus.name,
    }


def _result(corpus: Corpus, setup: Setup, tally: Tally) -> Result:
    if not tally.samples:
        left_out = f"{tally.skipped:,} blank and {tally.malformed:,} malformed rows"
        role = f" for the role {corpus.reading.role!r}" if corpus.reading.role else ""
        raise BipolError(f"There is no text to score{role} in {corpus.name} ({left_out}).")
    columns, notes = corpus.reading.columns, corpus.warnings()
    if columns.label is not None and not tally.confusion:
        notes.append(f"The column {columns.label!r} holds no labels.")
    by = columns.groups[0] if columns.groups else ("group" if tally.groups else None)
    return replace(setup, warnings=[*notes, *setup.warnings], by=by).summarise(tally)
