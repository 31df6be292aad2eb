"""Outputs appear whole or not at all, and never replace an input."""

import os
import shutil
import uuid
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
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
        if path.exists():  # it may be private, and then so is the half-written one
            unfinished.touch(0o600)
        yield unfinished
        with unfinished.open("ab") as file:
            os.fsync(file.fileno())
        _copy_permissions(path, unfinished)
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
    try:
        unfinished.mkdir(parents=True)
        _copy_permissions(path, unfinished)
        yield unfinished
        if path.exists():
            path.rmdir()
        unfinished.rename(path)
    finally:
        shutil.rmtree(unfinished, ignore_errors=True)


def _copy_permissions(replaced: Path, new: Path) -> None:
    if not replaced.exists():
        return
    if hasattr(os, "chown"):
        status = replaced.stat()
        with suppress(OSError):  # only root may give a file away, so the group goes first
            os.chown(new, -1, status.st_gid)
            os.chown(new, status.st_uid, -1)
    with suppress(PermissionError):  # some mounted drives have no modes
        shutil.copymode(replaced, new)
