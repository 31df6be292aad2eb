"""Bring the tallies of `num_process` processes together, through evaluate's cache folder."""

import hashlib
import json
import time
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from bipol_metric.metric.tally import Tally
from bipol_metric.system.errors import BipolError

_POLL_SECONDS = 0.02


class Gathering:
    """The main process posts a fresh token, and each other process answers it and waits.

    An answer counts only for its token, so rounds cannot mix and a crashed run's files are inert.
    """

    def __init__(self, module: Any) -> None:
        self._root = Path(module.data_dir)
        self._experiment: str = module.experiment_id
        self._rank: int = module.process_id
        self._size: int = module.num_process
        self._timeout: float = module.timeout
        self._lock: FileLock | None = None

    def join(self, signature: str) -> None:
        """Hold this process's place for the round, which shows up a second job under this name."""
        if self._lock is not None:
            return
        lock = FileLock(self._folder(signature) / f"{self._rank}.lock", thread_local=False)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise BipolError(
                f"Another job is process {self._rank} of the experiment {self._experiment!r}. "
                "Give each job its own experiment_id."
            ) from None
        self._lock = lock

    def exchange(self, tally: Tally, signature: str) -> Tally | None:
        """On the main process, the sum of the others' tallies. Elsewhere, None."""
        self.join(signature)
        folder = self._folder(signature)
        try:
            if self._rank == 0:
                return self._collect(folder)
            self._answer(folder, tally)
            return None
        finally:
            if self._lock is not None:
                self._lock.release()
            self._lock = None

    def _collect(self, folder: Path) -> Tally:
        token = uuid.uuid4().hex
        for leftover in folder.glob("*.token"):
            leftover.unlink()
        (folder / f"{token}.token").touch()
        answers = [folder / f"{token}-{rank}.json" for rank in range(1, self._size)]
        try:
            for _ in self._polls("the other processes"):
                if all(answer.exists() for answer in answers):
                    break
            total = Tally()
            for answer in answers:
                total += Tally.from_json(json.loads(answer.read_text(encoding="utf-8")))
        finally:
            (folder / f"{token}.token").unlink()
        for answer in answers:  # which lets the others go on
            answer.unlink()
        return total

    def _answer(self, folder: Path, tally: Tally) -> None:
        written: list[Path] = []
        try:
            for _ in self._polls("process 0"):
                # In this order: the next round's token appears only after our answer has gone.
                tokens = list(folder.glob("*.token"))
                if not all(answer.exists() for answer in written):
                    return
                for token in tokens:
                    answer = folder / f"{token.stem}-{self._rank}.json"
                    if answer not in written:
                        unfinished = answer.with_suffix(".part")
                        unfinished.write_text(json.dumps(tally.to_json()), encoding="utf-8")
                        written.append(unfinished.replace(answer))
        finally:
            for answer in written:
                answer.unlink(missing_ok=True)

    def _polls(self, awaited: str) -> Iterator[None]:
        deadline = time.monotonic() + self._timeout
        while time.monotonic() < deadline:
            yield
            time.sleep(_POLL_SECONDS)
        raise TimeoutError(
            f"Process {self._rank} waited {self._timeout} s for {awaited}. All must call compute() "
            "with the same settings, cache_dir and experiment_id; timeout= allows more time."
        )

    def _folder(self, signature: str) -> Path:
        name = hashlib.sha256(f"{self._experiment}|{self._size}|{signature}".encode()).hexdigest()
        folder = self._root / name[:16]
        folder.mkdir(exist_ok=True)
        return folder
