"""Progress on disk, from which a killed run goes on to exactly the same result."""

import hashlib
import json
import os
import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import IO, Any

from bipol_metric.metric.tally import Tally
from bipol_metric.pipeline.samples import Sample
from bipol_metric.system.errors import BipolError, brief
from bipol_metric.system.outputs import sole_use, write_whole
from bipol_metric.writers.formats import Row

FORMAT_VERSION = 1
STATE, _ROWS, _LOCK = "bipol_checkpoint.json", "bipol_checkpoint.rows", "bipol_checkpoint.lock"
_SAVE_SECONDS = 1.0


class Checkpoint:
    """The state file is replaced whole, and says how much of the rows file counts."""

    def __init__(self, folder: Path, job: dict[str, Any], rows: IO[bytes]) -> None:
        self._folder, self._job, self._rows = folder, json.loads(json.dumps(job)), rows
        self._hash = hashlib.sha256()
        self._hashes_under_way: deque[str] = deque()
        self._saved_at = 0.0
        self.tally, self._hash_so_far, row_bytes = self._load()
        if rows.seek(0, os.SEEK_END) < row_bytes:
            raise self._refusal("is damaged: its rows are cut short")
        rows.truncate(row_bytes)

    def skip_done(self, samples: Iterator[Sample]) -> None:
        """A dataset on the Hub has no digest, so the texts themselves are compared."""
        self._digest(islice(samples, self.tally.samples))
        if self._hash.hexdigest() != self._hash_so_far:
            raise self._refusal("is from other input")

    def saved_rows(self) -> Iterator[Row]:
        self._rows.seek(0)
        return map(json.loads, self._rows)

    def begin(self, shard: list[Sample]) -> None:
        self._digest(shard)
        self._hashes_under_way.append(self._hash.hexdigest())

    def finish(self, tally: Tally, rows: list[Row]) -> None:
        """For each shard, in the order in which they began."""
        self._rows.write("".join(json.dumps(row) + "\n" for row in rows).encode())
        self.tally += tally
        self._hash_so_far = self._hashes_under_way.popleft()
        if time.monotonic() - self._saved_at >= _SAVE_SECONDS:
            self.save()

    def save(self) -> None:
        self._rows.flush()
        os.fsync(self._rows.fileno())
        state = {
            "format_version": FORMAT_VERSION,
            "job": self._job,
            "texts_hash": self._hash_so_far,
            "row_bytes": os.fstat(self._rows.fileno()).st_size,
            "tally": self.tally.to_json(),
        }
        write_whole(self._folder / STATE, json.dumps(state))
        self._saved_at = time.monotonic()

    def _digest(self, samples: Iterable[Sample]) -> None:
        for row, text, record in samples:
            self._hash.update(f"{(row, len(text), *record[1:])!a}".encode())
            self._hash.update(text.encode(errors="surrogatepass"))

    def _load(self) -> tuple[Tally, str, int]:
        if not (self._folder / STATE).exists():
            return Tally(), self._hash.hexdigest(), 0
        try:
            state = json.loads((self._folder / STATE).read_bytes())
            if state["format_version"] != FORMAT_VERSION:
                raise self._refusal(f"has format {state['format_version']}, from a newer bipol")
            for key, value in self._job.items():
                if (saved := state["job"].get(key)) != value:
                    detail = "" if key == "input" else f" ({saved}, now {value})"
                    raise self._refusal(f"is from a run with other {key}{detail}")
            return Tally.from_json(state["tally"]), state["texts_hash"], int(state["row_bytes"])
        except BipolError:
            raise
        except (ValueError, TypeError, LookupError, AttributeError) as error:
            raise self._refusal(f"is damaged ({brief(error)})") from None

    def _refusal(self, reason: str) -> BipolError:
        return BipolError(f"The checkpoint {self._folder} {reason}. Use a new folder.")


@contextmanager
def open_checkpoint(folder: Path, job: dict[str, Any]) -> Iterator[Checkpoint]:
    """`job` is whatever must be the same for the saved progress to count."""
    with sole_use(folder, _LOCK), (folder / _ROWS).open("a+b") as rows:
        yield Checkpoint(folder, job, rows)
