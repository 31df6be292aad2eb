"""Make sure that saved progress is from the job that is about to use it."""

import json
from pathlib import Path
from typing import Any

from bipol_metric.system.errors import BipolError
from bipol_metric.system.outputs import write_whole

FORMAT_VERSION = 1


def claim(folder: Path, job: dict[str, Any]) -> None:
    """Note the job in a new folder, or check it against the one that is noted there."""
    path, job = (
        folder / "job.json",
        json.loads(json.dumps({"format_version": FORMAT_VERSION, **job})),
    )
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        write_whole(path, json.dumps(job, indent=2))
    saved = json.loads(path.read_bytes())
    for key, value in job.items():
        if saved.get(key) != value:
            raise BipolError(
                f"{folder.parent} holds a run with another {key.replace('_', ' ')} "
                f"({saved.get(key)}, now {value}). Use a new folder."
            )
