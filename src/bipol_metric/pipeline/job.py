"""The work that a worker does, wherever it runs."""

import threading
import uuid
from collections.abc import Callable
from typing import Any

from bipol_metric.metric.result import Setup
from bipol_metric.metric.signature import Signature
from bipol_metric.metric.tally import Tally
from bipol_metric.pipeline.engine import Engine
from bipol_metric.pipeline.mixed_engine import MixedEngine, new_engine
from bipol_metric.pipeline.settings import Settings
from bipol_metric.system.errors import BipolError
from bipol_metric.text.batch import Batch, RowColumns

_JOBS_KEPT = 2
_arrived: dict[str, "Job"] = {}
_ARRIVING = threading.Lock()


class Job:
    """Settings that load their engine once in each process. Only the settings are pickled."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._name = uuid.uuid4().hex  # a lasting worker must notice files that changed since
        self._engine: Engine | MixedEngine | None = None
        self._loading = threading.Lock()

    def __reduce__(self) -> tuple[Callable[..., "Job"], tuple[Any, ...]]:
        return _arrive, (self._name, self.settings)

    @property
    def engine(self) -> Engine | MixedEngine:
        with self._loading:
            self._engine = self._engine or new_engine(self.settings)
            return self._engine

    def describe(self, _nothing: None = None) -> tuple[Setup, int]:
        """The setup, and the number of samples that make a batch."""
        return self.engine.setup, self.engine.batch_rows

    def score(
        self, batch: Batch, *, signature: Signature, details: bool, with_rows: bool
    ) -> tuple[Tally, RowColumns]:
        if (own := self.engine.setup.signature) != signature:
            raise BipolError(
                "The model or lexicon has changed since scoring began, or differs between the "
                f"workers: {own} against {signature}."
            )
        tally, columns = self.engine.score(batch, with_rows and details)
        return tally, columns if with_rows else {}


def _arrive(name: str, settings: Settings) -> Job:
    with _ARRIVING:
        job = _arrived[name] = _arrived.pop(name) if name in _arrived else Job(settings)
        for oldest in list(_arrived)[:-_JOBS_KEPT]:
            del _arrived[oldest]
        return job
