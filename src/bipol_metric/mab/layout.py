"""What MAB is made of (Adewumi et al. 2023, Tables 3 and 4), and how its files are named."""

import re
from pathlib import Path
from typing import NamedTuple

from bipol_metric.readers.discovery import has_known_format
from bipol_metric.system.errors import BipolError, brief

RELEASE_URL = "https://drive.google.com/drive/folders/11MilcAVKBtk-m86aJsYGzeTrMGxy7TpS"
LABELS = ("unbiased", "biased")
TABLE_3 = {  # split -> unbiased, biased
    "train": (1_209_433, 533_544),
    "validation": (69_649, 32_338),
    "test": (68_541, 33_470),
}
SPLITS = tuple(TABLE_3)
RELEASE_PREFIXES = {"sv": "swedish_mab_", "en": "new_"}
_SPLIT_WORDS = {
    "train": {"train", "trn", "training"},
    "validation": {"validation", "val", "valid", "dev"},
    "test": {"test", "tst"},
}


class MabRow(NamedTuple):
    comment_text: str
    label: int
    old_id: str
    id: int


class BadRow(NamedTuple):
    where: str
    reason: str


def files_by_split(folder: Path) -> dict[str, list[Path]]:
    """The data files below a folder whose names say which split they hold."""
    if not folder.is_dir():
        raise BipolError(f"{folder} is not a folder.")
    found: dict[str, list[Path]] = {split: [] for split in SPLITS}
    for path in sorted(folder.rglob("*")):
        is_hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
        if path.is_file() and has_known_format(path.name) and not is_hidden:
            words = set(re.split(r"[^a-z]+", path.name.lower()))
            for split in (split for split in SPLITS if words & _SPLIT_WORDS[split]):
                found[split].append(path)
    return {split: paths for split, paths in found.items() if paths}


def release_files(folder: Path, lang: str | None) -> tuple[str, dict[str, Path]]:
    """The language, and one file for each split: by the authors' names, or else any others."""
    found = files_by_split(folder)

    def starting(prefix: str | tuple[str, ...], paths: list[Path]) -> list[Path]:
        return [path for path in paths if path.name.lower().startswith(prefix)]

    everything = [path for paths in found.values() for path in paths]
    present = [code for code, prefix in RELEASE_PREFIXES.items() if starting(prefix, everything)]
    lang = lang or (present or ["sv"])[0]
    prefix, chosen = RELEASE_PREFIXES[lang], {}
    for split in SPLITS:
        paths = found.get(split, [])
        theirs = starting(tuple(RELEASE_PREFIXES.values()), paths)
        fitting = starting(prefix, paths) or [path for path in paths if path not in theirs]
        if len(fitting) != 1:
            expected = f"{prefix}{split.replace('validation', 'val')}.csv"
            has = brief([path.name for path in fitting]) if fitting else "none"
            raise BipolError(f"{folder} needs one {split} file, such as {expected}; it has {has}.")
        chosen[split] = fitting[0]
    return lang, chosen
