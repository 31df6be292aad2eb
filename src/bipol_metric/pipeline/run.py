"""The one loop behind every door: batches of samples in, a tally and rows out."""

from collections.abc import Callable, Iterable
from functools import partial

from bipol_metric.metric.signature import Signature
from bipol_metric.metric.tally import Tally
from bipol_metric.pipeline.executors import Map
from bipol_metric.pipeline.job import Job
from bipol_metric.system.errors import BipolError
from bipol_metric.text.batch import Batch, RowColumns, RowSink

MAX_GROUPS = 100_000


def run(
    batches: Iterable[Batch],
    workers: Map,
    signature: Signature,
    sink: RowSink | None = None,
    *,
    details: bool = True,
    on_batch: Callable[[Tally, RowColumns], object] | None = None,
) -> Tally:
    """Without `details`, the sink gets only `row` and `flagged`, which is quicker."""
    total = Tally()
    score = partial(Job.score, signature=signature, details=details, with_rows=sink is not None)
    for tally, columns in workers(score, batches):
        total += tally
        if len(total.groups) > MAX_GROUPS:
            raise BipolError(f"The rows fall into over {MAX_GROUPS:,} groups. Is the column an id?")
        if on_batch:
            on_batch(tally, columns)
        if sink is not None:
            sink(columns)
    return total
