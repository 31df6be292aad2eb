"""Where shards are scored: in this process, in local workers or on a Dask cluster."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from bipol_metric.pipeline.settings import Settings
from bipol_metric.system import bundled
from bipol_metric.system.errors import BipolError, first_line, require_extra
from bipol_metric.system.threads import thread_count

Item = TypeVar("Item")
# Calls a function on each item, and gives the answers in the items' order.
Map = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]

_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS")
_CONNECT_SECONDS = 10
_WAITING_PER_WORKER = 3


@contextmanager
def executor(workers: int, scheduler: str | None) -> Iterator[Map]:
    if scheduler is not None:
        with _cluster(scheduler) as on_cluster:
            yield on_cluster
    elif workers > 1:
        with _local_pool(workers) as in_pool:
            yield in_pool
    else:
        yield map


def portable(settings: Settings) -> Settings:
    """With absolute paths, since a cluster's workers start in other folders."""
    model, lexicon = settings.model, settings.lexicon
    if isinstance(model, str) and model not in bundled.MODELS and Path(model).is_dir():
        model = os.path.abspath(model)
    return replace(settings, model=model, lexicon=lexicon and os.path.abspath(lexicon))


def _in_order(
    submit: Callable[..., Any],
    workers: Callable[[], int],
    function: Callable[[Item], Any],
    items: Iterable[Item],
) -> Iterator[Any]:
    """Only a few items a worker are under way at a time, which keeps memory flat."""
    waiting: deque[Any] = deque()
    for item in items:
        waiting.append(submit(function, item))
        while len(waiting) >= _WAITING_PER_WORKER * max(1, workers()):
            yield waiting.popleft().result()
    while waiting:
        yield waiting.popleft().result()


@contextmanager
def _local_pool(workers: int) -> Iterator[Map]:
    # Libraries read these as they load, so they must be in place before a worker starts.
    before = {name: os.environ.get(name) for name in _THREAD_VARIABLES}
    os.environ.update(dict.fromkeys(before, str(max(1, thread_count() // workers))))
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker)
    try:
        yield partial(_in_order, pool.submit, lambda: workers)
    except BrokenExecutor:
        raise BipolError("A worker died, perhaps out of memory. Try fewer --workers.") from None
    finally:
        pool.shutdown(cancel_futures=True)
        for name, value in before.items():
            os.environ.pop(name)
            os.environ.update({} if value is None else {name: value})


def _start_worker() -> None:
    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    os.dup2(2, 1)  # standard output is for the result alone
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    threading.Thread(target=end_with_parent, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[Map]:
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
        try:
            submit = partial(client.submit, pure=False)
            yield partial(_in_order, submit, lambda: sum(client.nthreads().values()))
        except (KilledWorker, FutureCancelledError) as error:
            raise BipolError(f"The cluster gave up a shard: {first_line(error)}") from None
