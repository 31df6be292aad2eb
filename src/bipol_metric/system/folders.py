"""Identify a folder's contents."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

Stamp = tuple[tuple[str, int, int], ...]


def stamp(folder: Path) -> Stamp:
    """A cheap cache key that changes when a file in the folder does."""
    files = ((path.name, path.stat()) for path in sorted(folder.iterdir()) if path.is_file())
    return tuple((name, stat.st_size, stat.st_mtime_ns) for name, stat in files)


def digest(files: Iterable[Path], settings: str = "") -> str:
    """A short hash of the files' bytes, the same wherever they lie."""
    combined = hashlib.sha256(settings.encode())
    for path in sorted(files):
        with path.open("rb") as file:
            combined.update(hashlib.file_digest(file, "sha256").digest())
    return combined.hexdigest()[:12]
