"""Make sure that saved progress is from the job that is about to use it, and is its alone."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from textwrap import shorten
from typing import Any

from bipol_metric.system.errors import BipolError, brief
from bipol_metric.system.outputs import sole_use, write_whole

FORMAT_VERSION = 1
_SHOWN = 200  # characters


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
        require_same_job(saved, job, folder.parent)
        yield


def require_same_job(saved: Mapping[str, Any], job: Mapping[str, Any], folder: Path) -> None:
    """An option that is newer than the saved job must be unset."""
    for key, value in json.loads(json.dumps(job)).items():
        if saved.get(key) != value and (key in saved or value):
            raise BipolError(
                f"{folder} holds a run with another {key.replace('_', ' ')} "
                f"({shorten(str(saved.get(key)), _SHOWN)}, now {shorten(str(value), _SHOWN)}). "
                "Use a new folder."
            )
