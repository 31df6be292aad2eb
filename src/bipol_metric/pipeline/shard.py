"""The work that a worker does, wherever it runs."""

import threading
from functools import lru_cache
from typing import NamedTuple

from bipol_metric.metric.result import Setup
from bipol_metric.metric.signature import Signature
from bipol_metric.metric.tally import Tally
from bipol_metric.pipeline.engine import Engine, Row
from bipol_metric.pipeline.samples import Sample
from bipol_metric.pipeline.settings import Settings
from bipol_metric.system.errors import BipolError

_LOADING = threading.Lock()  # a Dask worker has several threads, and one should load the model


class Job(NamedTuple):
    settings: Settings
    run: str  # a lasting worker must notice files that changed between two runs


def describe(job: Job) -> tuple[Setup, int]:
    """The setup, and the number of samples that make a shard."""
    engine = _engine(job)
    return engine.setup, engine.shard_size


def score_shard(
    job: Job, signature: Signature, with_rows: bool, shard: list[Sample]
) -> tuple[Tally, list[Row]]:
    engine = _engine(job)
    if engine.setup.signature != signature:
        raise BipolError(f"The workers differ: {engine.setup.signature} against {signature}.")
    rows: list[Row] = []
    return engine.count(shard, rows.append if with_rows else None), rows


def _engine(job: Job) -> Engine:
    with _LOADING:
        return _load(job)


@lru_cache(maxsize=2)
def _load(job: Job) -> Engine:
    return Engine(job.settings)
