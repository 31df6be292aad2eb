"""Make sure that saved progress is from the job that is about to use it, and is its alone."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from bipol_metric.system.errors import BipolError, brief
from bipol_metric.system.outputs import sole_use, write_whole

FORMAT_VERSION = 1


@contextmanager
def claim(folder: Path, job: Mapping[str, Any]) -> Iterator[None]:
    """Lock the folder, and note the job there or check it against the one that is noted."""
    path, job = folder / "job.json", {"format_version": FORMAT_VERSION, **job}
    with sole_use(folder, "lock"):
        if not path.exists():
            write_whole(path, json.dumps(job, indent=2))
        try:
            saved = dict(json.loads(path.read_bytes()))
        except (ValueError, TypeError) as error:
            raise BipolError(f"{path} is damaged ({brief(error)}). Use a new folder.") from None
        if change := first_change(saved, job):
            key, before, now = change
            raise BipolError(
                f"{folder.parent} holds a run with another {key.replace('_', ' ')} "
                f"({before}, now {now}). Use a new folder."
            )
        yield


def first_change(saved: Mapping[str, Any], job: Mapping[str, Any]) -> tuple[str, Any, Any] | None:
    """A setting in which `job` differs from the one that was saved as JSON, with both values."""
    for key, value in json.loads(json.dumps(job)).items():
        if saved.get(key) != value:
            return key, saved.get(key), value
    return None
