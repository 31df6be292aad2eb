"""Open a dataset by its splits, be it a Hub id, a folder or one file."""

from pathlib import Path

from bipol_metric.mab.layout import SPLITS, files_by_split
from bipol_metric.readers.corpus import Reading, open_table
from bipol_metric.readers.discovery import has_known_format
from bipol_metric.readers.formats.hub import open_splits
from bipol_metric.readers.source import Source
from bipol_metric.readers.table import Table
from bipol_metric.system.errors import BipolError
from bipol_metric.system.hub_access import HUB_ID


def open_by_split(name: str, reading: Reading, prefer: str = "") -> dict[str, list[Table]]:
    """One file is a train split. Among a split's files, those with `prefer` in the name win."""
    path = Path(name)
    if path.is_file():
        files = {"train": [path]}
    elif path.is_dir():
        files = files_by_split(path)
    elif HUB_ID.fullmatch(name) and not has_known_format(name):
        streams = open_splits(name)
        tables = {split: [streams[split]] for split in SPLITS if split in streams}
        if not tables:
            raise BipolError(f"{name} has none of the splits {', '.join(SPLITS)}.")
        return tables
    else:
        raise BipolError(f"{name} is not a file, a folder or a Hub id (OWNER/NAME).")
    if not files:
        raise BipolError(f"{name} has no data file with train, val, dev or test in its name.")
    return {
        split: [
            open_table(Source(file, str(file), reading.encoding), reading)
            for file in [file for file in paths if prefer in file.name] or paths
        ]
        for split, paths in files.items()
    }


def public_name(name: str) -> str:
    """For cards, which should not show the publisher's folders."""
    return Path(name).resolve().name if Path(name).exists() else name
