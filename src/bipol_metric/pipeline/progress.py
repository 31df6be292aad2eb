"""Progress on disk (`--checkpoint`), from which a killed run goes on to exactly the same result."""

import hashlib
import json
import os
import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import IO, Any

from bipol_metric.metric.tally import Tally
from bipol_metric.pipeline.details import whole_passage
from bipol_metric.system.errors import BipolError, brief
from bipol_metric.system.outputs import sole_use, write_whole
from bipol_metric.system.resuming import require_same_job
from bipol_metric.text.batch import BATCH_CHARACTERS, Batch, RowColumns, to_columns, to_rows
from bipol_metric.text.groups import group_names
from bipol_metric.text.packed import encode

FORMAT_VERSION = 1
STATE, _ROWS, _LOCK = "bipol_checkpoint.json", "bipol_checkpoint.rows", "bipol_checkpoint.lock"
_SAVE_SECONDS = 1.0
_WORK_PER_SAVE = 10  # so that saving very many groups takes a tenth of the time at most


class Progress:
    """The state file is replaced whole, and says how much of the rows file counts."""

    def __init__(self, folder: Path, job: dict[str, Any], rows: IO[bytes]) -> None:
        self._folder, self._job, self._rows = folder, job, rows
        self._hash = hashlib.sha256()
        self._hashes_under_way: deque[str] = deque()
        self._next_save = 0.0
        self.tally, self._hash_so_far, row_bytes = self._load()
        if rows.seek(0, os.SEEK_END) < row_bytes:
            raise self._refusal("is damaged: its rows are cut short")
        rows.truncate(row_bytes)

    def skip_done(self, samples: Iterator[Batch]) -> Iterator[Batch]:
        """A dataset on the Hub has no digest, so the texts themselves are compared."""
        left, rest, without_ids = self.tally.samples, [], hashlib.sha256()
        while left > 0 and (batch := next(samples, None)) is not None:
            done = batch.take(slice(left))
            self._hash.update(spelled := self._spelled(done))
            without_ids.update(self._spelled(_no_ids(done)) if "id" in done.columns else spelled)
            left, rest = left - len(batch), [batch.take(slice(left, None))]
        if self._hash.hexdigest() == self._hash_so_far:
            return chain(rest, samples)
        if without_ids.hexdigest() == self._hash_so_far:  # 0.1.0 took no pandas index for the id
            self._hash = without_ids
            return map(_no_ids, chain(rest, samples))
        if isinstance(self._job["input"], list):  # the files' digests, which have not changed
            raise self._refusal("is from a version of bipol that found other texts in this input")
        raise self._refusal("is from other input")

    def saved_rows(self) -> Iterator[RowColumns]:
        self._rows.seek(0)
        while rows := list(map(json.loads, self._rows.readlines(BATCH_CHARACTERS))):
            for row in rows:  # those of bipol 0.1.0 have no passage
                row.setdefault("passage", whole_passage(row["text"]) if row["flagged"] else None)
            yield to_columns(rows)

    def begin(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        for batch in batches:
            self._hash.update(self._spelled(batch))
            self._hashes_under_way.append(self._hash.hexdigest())
            yield batch

    def finish(self, tally: Tally, scored: RowColumns) -> None:
        """For each batch, in the order in which they began."""
        self._rows.write("".join(json.dumps(row) + "\n" for row in to_rows(scored)).encode())
        self.tally += tally
        self._hash_so_far = self._hashes_under_way.popleft()
        if time.monotonic() >= self._next_save:
            self.save()

    def save(self) -> None:
        self._rows.flush()
        os.fsync(self._rows.fileno())
        started = time.monotonic()
        state = {
            "format_version": FORMAT_VERSION,
            "job": self._job,
            "texts_hash": self._hash_so_far,
            "row_bytes": os.fstat(self._rows.fileno()).st_size,
            "tally": self.tally.to_json(),
        }
        write_whole(self._folder / STATE, json.dumps(state))
        self._next_save = started + _SAVE_SECONDS * max(
            1, _WORK_PER_SAVE * (time.monotonic() - started)
        )

    def _spelled(self, batch: Batch) -> bytes:
        """Format 1 fixes what is hashed, and how it is spelled."""
        rows, nothing = batch.rows.tolist(), [None] * len(batch)
        about = zip(
            rows,
            map(len, batch.texts),
            batch.columns.get("label", nothing),
            batch.columns.get("probability", nothing),
            group_names(batch.groups) if batch.groups else nothing,
            batch.columns.get("id", nothing),
            rows if self._job.get("--rescore") else nothing,
            strict=True,
        )
        parts = zip(map(ascii, about), batch.texts, strict=True)
        return encode("".join(chain.from_iterable(parts)))

    def _load(self) -> tuple[Tally, str, int]:
        if not (self._folder / STATE).exists():
            return Tally(), self._hash.hexdigest(), 0
        try:
            state = json.loads((self._folder / STATE).read_bytes())
            if state["format_version"] != FORMAT_VERSION:
                raise self._refusal(f"has format {state['format_version']}, from a newer bipol")
            require_same_job(state["job"], self._job, self._folder)
            return Tally.from_json(state["tally"]), state["texts_hash"], int(state["row_bytes"])
        except BipolError:
            raise
        except (ValueError, TypeError, LookupError, AttributeError) as error:
            raise self._refusal(f"is damaged ({brief(error)})") from None

    def _refusal(self, reason: str) -> BipolError:
        return BipolError(f"The checkpoint {self._folder} {reason}. Use a new folder.")


def _no_ids(batch: Batch) -> Batch:
    return replace(
        batch, columns={name: batch.columns[name] for name in batch.columns if name != "id"}
    )


@contextmanager
def open_progress(folder: Path, job: dict[str, Any]) -> Iterator[Progress]:
    """`job` is whatever must be the same for the saved progress to count."""
    with sole_use(folder, _LOCK), (folder / _ROWS).open("a+b") as rows:
        yield Progress(folder, job, rows)
