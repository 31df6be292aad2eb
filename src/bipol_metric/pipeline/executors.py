"""Where batches are scored: in this process, in local workers or on a Dask cluster."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from bipol_metric.pipeline.job import Job
from bipol_metric.pipeline.settings import Settings
from bipol_metric.system import bundled
from bipol_metric.system.errors import BipolError, first_line, require_extra
from bipol_metric.system.threads import thread_count

Task = Callable[[Job, Any], Any]
# Calls a task with the job and each item, and gives the answers in the items' order.
Map = Callable[[Task, Iterable[Any]], Iterator[Any]]

_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS")
_CONNECT_SECONDS, _PARENT_POLL_SECONDS = 10, 0.2
_WAITING_PER_WORKER = 3
_LEAD = 8  # items that this process may get ahead, as while the others start
_MOST_ON_WINDOWS = 60
_own_job: list[Job] = []  # in a local worker, which so gets a large callable model only once


@contextmanager
def executor(job: Job, workers: int, scheduler: str | None = None) -> Iterator[Map]:
    if scheduler is not None:
        with _cluster(job, scheduler) as on_cluster:
            yield on_cluster
    elif workers > 1:
        with _local_pool(job, workers) as in_pool:
            yield in_pool
    else:
        yield lambda task, items: map(partial(task, job), items)


def portable(settings: Settings) -> Settings:
    """With absolute paths, since a cluster's workers start in other folders."""
    model, lexicon = settings.model, settings.lexicon
    if isinstance(model, str) and model not in bundled.MODELS and Path(model).is_dir():
        model = os.path.abspath(model)
    return replace(settings, model=model, lexicon=lexicon and os.path.abspath(lexicon))


def _in_order(
    submit: Callable[..., Any], workers: Callable[[], int], task: Task, items: Iterable[Any]
) -> Iterator[Any]:
    """Only a few items a worker are under way at a time, which keeps memory flat."""
    waiting: deque[Any] = deque()
    for item in items:
        waiting.append(submit(task, item))
        while len(waiting) >= _WAITING_PER_WORKER * max(1, workers()):
            yield waiting.popleft().result()
    while waiting:
        yield waiting.popleft().result()


def _sharing(
    submit: Callable[..., Any], others: int, job: Job, task: Task, items: Iterable[Any]
) -> Iterator[Any]:
    """As `_in_order`, but this process does the first item, and any for which none is free."""
    waiting: deque[Future[Any]] = deque()
    for index, item in enumerate(items):
        if index and sum(not each.done() for each in waiting) < _WAITING_PER_WORKER * others:
            waiting.append(submit(task, item))
        else:
            waiting.append(Future())
            waiting[-1].set_result(task(job, item))
        while waiting and (
            waiting[0].done() or len(waiting) > _WAITING_PER_WORKER * others + _LEAD
        ):
            yield waiting.popleft().result()
    while waiting:
        yield waiting.popleft().result()


@contextmanager
def _local_pool(job: Job, workers: int) -> Iterator[Map]:
    # Unlike the standard pool, this needs no `__main__` guard and takes a lambda for a model.
    from loky import ProcessPoolExecutor

    if sys.platform == "win32":
        workers = min(workers, _MOST_ON_WINDOWS)
    threads = dict.fromkeys(_THREAD_VARIABLES, str(max(1, thread_count() // workers)))
    # For these, starting a process and sending it texts is a large share of the work.
    others = workers - 1 if job.settings.model in (None, "fast") else workers
    context = None
    if others < workers and _may_fork():
        job.describe()  # the copies then have nothing to import or load
        context = multiprocessing.get_context("fork")
    pool = ProcessPoolExecutor(
        others, context=context, initializer=_start_worker, initargs=(job,), env=threads
    )
    submit = partial(pool.submit, _with_own_job)
    try:
        if others < workers:
            submit(Job.describe, None)  # which starts them, before this process has a thread
            yield partial(_sharing, submit, others, job)
        else:
            yield partial(_in_order, submit, lambda: workers)
    except BrokenExecutor:
        raise BipolError("A worker died, perhaps out of memory. Try fewer --workers.") from None
    finally:
        pool.shutdown(kill_workers=True)


def _may_fork() -> bool:
    """Another thread could hold a lock, which nobody would release in the copy."""
    return sys.platform == "linux" and threading.active_count() == 1


def _with_own_job(task: Task, item: Any) -> Any:
    return task(_own_job[0], item)


def _start_worker(job: Job) -> None:
    def end_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(_PARENT_POLL_SECONDS)
        os._exit(1)

    parent = multiprocessing.parent_process().pid  # type: ignore[union-attr]
    _own_job[:] = [job]
    gc.freeze()  # collecting would copy the pages that a forked worker shares
    os.dup2(2, 1)  # standard output is for the result alone
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=end_with_parent, daemon=True).start()


@contextmanager
def _cluster(job: Job, address: str) -> Iterator[Map]:
    require_extra("dask", "--scheduler", "distributed")
    from distributed import Client, KilledWorker
    from distributed.client import FutureCancelledError

    where = {"scheduler_file": address} if Path(address).is_file() else {"address": address}
    try:
        client = Client(**where, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise BipolError(f"No Dask scheduler at {address}: {first_line(error)}") from None
    with client:
        if not client.nthreads():
            print(f"Waiting for a worker to join {address}.", file=sys.stderr)

        def submit(task: Task, item: Any) -> Any:
            return client.submit(task, job, item, pure=False)

        try:
            yield partial(_in_order, submit, lambda: sum(client.nthreads().values()))
        except (KilledWorker, FutureCancelledError) as error:
            raise BipolError(f"The cluster gave up a batch: {first_line(error)}") from None
