"""From the names on a command line to files, and from a file to its format."""

import glob
import json
import os
import re
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from bipol_metric.readers.source import COMPRESSED_SUFFIXES, Source
from bipol_metric.system.errors import BipolError, brief

FORMATS = {
    "text": (".txt", ".text", ".md"),
    "document": (),
    "csv": (".csv", ".tsv"),
    "json": (".json",),
    "jsonl": (".jsonl", ".ndjson"),
    "parquet": (".parquet", ".pq"),
    "arrow": (".arrow", ".feather"),
    "xlsx": (".xlsx", ".xlsm"),
}
_BY_SUFFIX = {suffix: kind for kind, suffixes in FORMATS.items() for suffix in suffixes}
_BY_MAGIC = {b"PAR1": "parquet", b"ARROW1": "arrow", b"\xff" * 4: "arrow", b"PK\x03\x04": "xlsx"}
_DESCRIPTIONS = {"readme", "license", "licence", "notice", "_success", "_metadata"}
_LISTINGS = ("state.json", "dataset_dict.json")
_DATASET_STATE = {"dataset_info.json", "dataset_infos.json", *_LISTINGS}


def find_files(
    names: Sequence[str],
    any_suffix: bool,
    excluded: Collection[Path],
    stack: ExitStack,
    notes: list[str],
) -> list[tuple[Path, str]]:
    """Each file once, with the name to show for it. `-` is standard input."""
    files: dict[object, tuple[Path, str]] = {}
    repeated = [name for name, times in Counter(names).items() if times > 1]
    for name in dict.fromkeys(names):
        for path, shown in _files_of(name, any_suffix, excluded, stack, notes):
            status = path.stat()  # links have the same number, where the file system has numbers
            identity = (status.st_dev, status.st_ino) if status.st_ino else path.resolve()
            if identity in files:
                repeated.append(shown)
            files.setdefault(identity, (path, shown))
    if repeated:
        notes.append(f"Read only once, though named or linked again: {brief(repeated)}.")
    return list(files.values())


def _files_of(
    name: str, any_suffix: bool, excluded: Collection[Path], stack: ExitStack, notes: list[str]
) -> Iterator[tuple[Path, str]]:
    path = Path(name)
    if name == "-" or (path.exists() and not path.is_file() and not path.is_dir()):
        yield _copy_of_pipe(name, stack), "standard input" if name == "-" else name
    elif path.is_file():
        if path.suffix == ".arrow" and _leftovers([path], [path.absolute().parent]):
            notes.append(f"{name} was read, though the saved dataset does not list it.")
        yield path, name
    else:
        if path.is_dir():
            found = list(_walk(path))
        else:
            matches = map(Path, glob.glob(name, recursive=True))
            found = [
                file for match in matches for file in (_walk(match) if match.is_dir() else [match])
            ]
        if not found:
            hint = " For a dataset on the Hub, use --dataset." if _may_be_hub_id(name) else ""
            raise BipolError(f"{name}: no {'files in it' if path.is_dir() else 'such file'}.{hint}")
        files = sorted({file for file in found if not _is_within(file, excluded)})
        folders = {file.absolute().parent for file in files if file.name in _LISTINGS}
        if path.is_dir():
            _check_shards(folders)
        else:
            shards = (file.absolute() for file in files if file.suffix == ".arrow")
            folders.update(folder for shard in shards for folder in shard.parents[:2])
        kept = [file for file in files if _holds_texts(file, any_suffix)]
        leftovers = _leftovers(kept, folders)
        kept = [file for file in kept if file not in leftovers]
        left_out = sorted(map(str, set(files).difference(kept, leftovers)))
        if not kept:
            others = brief([*map(str, files)])
            raise BipolError(f"{name}: no data file of a known format, only {others}.")
        if left_out := [file for file in left_out if Path(file).name not in _DATASET_STATE]:
            notes.append(f"Not read, as they seem to hold no texts: {brief(left_out)}.")
        if leftovers:
            names = brief(sorted(map(str, leftovers)))
            notes.append(f"Not read, as the saved dataset does not list them: {names}.")
        yield from ((file, str(file)) for file in kept)


def format_of(source: Source, has_columns: bool) -> str:
    """By the name's ending or, where it has none, by the content."""
    suffix = _suffix(source.name)
    if suffix in _BY_SUFFIX:
        return _BY_SUFFIX[suffix]
    if suffix:
        raise BipolError(
            f"{source.name}: cannot tell the format from {suffix!r}. Save it as one of "
            f"{', '.join(FORMATS)}, or say which it is with --format."
        )
    with source.open_bytes() as file:
        start = file.read(6)
    for magic, kind in _BY_MAGIC.items():
        if start.startswith(magic):
            return kind
    line = re.split("[\r\n]", source.opening(), maxsplit=1)[0].rstrip()
    if line in ("[", "{") or line.startswith(('{"', "[{")) or _is_json_list(line):
        return "json"
    return "csv" if has_columns else "text"


def has_known_format(name: str) -> bool:
    return _suffix(name) in _BY_SUFFIX


def _is_json_list(line: str) -> bool:
    try:
        return line.startswith('["') and bool(json.loads(line))
    except (ValueError, RecursionError):
        return False


def _walk(folder: Path) -> Iterator[Path]:
    def fail(error: OSError) -> None:
        raise error

    for parent, folders, names in os.walk(folder, onerror=fail, followlinks=True):
        here = Path(parent).resolve()
        folders[:] = [
            name
            for name in folders
            if not name.startswith(".") and not here.is_relative_to((here / name).resolve())
        ]
        yield from (Path(parent, name) for name in names if not name.startswith((".", "~$")))


def _holds_texts(file: Path, any_suffix: bool) -> bool:
    if file.stem.lower() in _DESCRIPTIONS or file.name in _DATASET_STATE:
        return False
    return any_suffix or has_known_format(file.name)


def saved_splits(folder: Path) -> list[str]:
    return [str(split) for split in _listing(folder / "dataset_dict.json", "splits") or []]


def _leftovers(files: Collection[Path], folders: Collection[Path]) -> set[Path]:
    """In a folder from `save_to_disk`: a cache, an export, or a part of an earlier save."""
    saved = _saved_datasets(folders)
    return {
        file
        for file in files
        for folder in file.absolute().parents
        if folder in saved and file.absolute() not in saved[folder]
    }


def _check_shards(folders: Collection[Path]) -> None:
    for shards in _saved_datasets(folders).values():
        if missing := sorted(shard for shard in shards if not shard.exists()):
            raise BipolError(f"{missing[0]} is missing, so the saved dataset is not whole.")


def _saved_datasets(folders: Collection[Path]) -> dict[Path, set[Path]]:
    """The outermost of the folders that are from `save_to_disk`, each with its shards."""
    saved: dict[Path, set[Path]] = {}
    for folder in sorted(folders):
        if saved.keys().isdisjoint(folder.parents) and (shards := _shards(folder)):
            saved[folder] = shards
    return saved


def _shards(folder: Path) -> set[Path]:
    """Those that `load_from_disk` would read."""
    if shards := _listing(folder / "state.json", "_data_files"):
        return {folder / shard["filename"] for shard in shards}
    splits = [folder / split for split in saved_splits(folder)]
    return {shard for split in splits for shard in _shards(split) or [split]}


def _listing(path: Path, key: str) -> list[Any] | None:
    try:
        return list(json.loads(path.read_bytes())[key])
    except (OSError, ValueError, LookupError, TypeError):  # none, or another program's
        return None


def _is_within(file: Path, folders: Collection[Path]) -> bool:
    return any(file.resolve().is_relative_to(folder.resolve()) for folder in folders)


def _may_be_hub_id(name: str) -> bool:
    return name.count("/") == 1 and not _suffix(name) and not Path(name).parent.exists()


def _suffix(name: str) -> str:
    path = Path(name.lower())
    return (Path(path.stem) if path.suffix in COMPRESSED_SUFFIXES else path).suffix


def _copy_of_pipe(name: str, stack: ExitStack) -> Path:
    """A source is read more than once."""
    copy = Path(stack.enter_context(tempfile.TemporaryDirectory()), "input")
    with copy.open("wb") as target, sys.stdin.buffer if name == "-" else open(name, "rb") as pipe:
        shutil.copyfileobj(pipe, target)
    return copy
