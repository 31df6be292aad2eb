"""Outputs appear whole or not at all, and never replace an input."""

import os
import shutil
import uuid
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from bipol_metric.system.errors import BipolError


def check_output(path: Path, suffixes: Collection[str], inputs: Iterable[Path] = ()) -> str:
    """Fail now and not after the work. Returns the name's ending."""
    suffix = next((end for end in suffixes if path.name.lower().endswith(end)), None)
    if suffix is None:
        raise BipolError(f"{path}: the name must end in {', '.join(suffixes)}.")
    if not path.parent.is_dir():
        raise BipolError(f"{path}: the folder {path.parent} does not exist.")
    if not os.access(path.parent, os.W_OK):
        raise BipolError(f"{path}: the folder {path.parent} is not writable.")
    if path.exists() and not path.is_file():
        raise BipolError(f"{path} exists and is not a plain file.")
    if path.exists() and any(path.samefile(source) for source in inputs):
        raise BipolError(f"{path} is also an input; choose another name.")
    return suffix


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """Yields a hidden file to write, which takes the place of `path` if all goes well."""
    unfinished = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        yield unfinished
        with unfinished.open("ab") as file:
            os.fsync(file.fileno())
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


@contextmanager
def sole_use(folder: Path, lock_name: str) -> Iterator[None]:
    from filelock import FileLock, Timeout

    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / lock_name)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise BipolError(f"Another run is using {folder}.") from None
    try:
        yield
    finally:
        lock.release()


def write_whole(path: Path, text: str) -> None:
    with whole_file(path) as unfinished:
        unfinished.write_text(text, encoding="utf-8", errors="replace", newline="\n")


@contextmanager
def whole_folder(path: Path) -> Iterator[Path]:
    """As `whole_file`, for a folder that is new or empty."""
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise BipolError(f"{path} exists and is not an empty folder; choose another or remove it.")
    path = path.resolve()
    unfinished = path.with_name(f".{uuid.uuid4().hex}.part")
    unfinished.mkdir(parents=True)
    try:
        yield unfinished
        if path.exists():
            path.rmdir()
        unfinished.rename(path)
    finally:
        shutil.rmtree(unfinished, ignore_errors=True)
