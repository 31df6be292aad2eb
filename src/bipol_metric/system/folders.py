"""Identify a folder's contents."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

Stamp = tuple[tuple[str, int, int], ...]


def stamp(folder: Path) -> Stamp:
    """A cheap cache key that changes when a file in the folder does."""
    with os.scandir(folder) as entries:
        files = [(entry.name, entry.stat()) for entry in entries if entry.is_file()]
    return tuple(sorted((name, stat.st_size, stat.st_mtime_ns) for name, stat in files))


def digest(files: Iterable[Path], settings: str = "") -> str:
    """A short hash of the files' bytes, the same wherever they lie."""
    combined = hashlib.sha256(settings.encode())
    for path in sorted(files):
        with path.open("rb") as file:
            combined.update(hashlib.file_digest(file, "sha256").digest())
    return combined.hexdigest()[:12]
