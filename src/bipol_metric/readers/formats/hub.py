"""A dataset on the Hugging Face Hub, or a folder laid out as one, streamed."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from bipol_metric.readers.discovery import saved_splits
from bipol_metric.readers.formats.arrow import arrow_table
from bipol_metric.readers.table import Table
from bipol_metric.system.errors import BipolError, first_line
from bipol_metric.system.hub_access import ANSWER_SECONDS, HUB_ID

_STREAMED_ROWS = 256


def open_dataset(name: str, config: str | None, split: str | None) -> Table:
    splits = open_splits(name, config)
    return splits[_chosen(name, list(splits), split)]


def is_saved_to_disk(name: str) -> bool:
    """`load_dataset` refuses such a folder, or takes its state for the rows."""
    return any(
        Path(name, state).is_file() for state in ("state.json", "dataset_dict.json")
    ) and any(Path(name).rglob("data-*.arrow"))


def saved_split(name: str, config: str | None, split: str | None) -> str:
    """The folder that holds the split's shards."""
    splits = sorted(saved_splits(Path(name)))
    if config is not None or (split is not None and not splits):
        raise BipolError(f"{name} is from save_to_disk, and has no {config or split!r}.")
    return str(Path(name, _chosen(name, splits, split))) if splits else name


def _chosen(name: str, splits: list[str], split: str | None) -> str:
    if split is None and len(splits) == 1:
        return splits[0]
    if split is None or split not in splits:
        raise BipolError(f"{name} has the splits {', '.join(splits)}; choose with --split.")
    return split


def open_splits(name: str, config: str | None = None) -> "_Splits":
    import datasets

    path, revision = (name, None) if Path(name).is_dir() else _locate(name)
    with _named_errors(name):
        streams = datasets.load_dataset(path, config, revision=revision, streaming=True)
        if streams and all(_reads_csv(stream) for stream in streams.values()):
            # The CSV loader would turn the texts "NA" and "null" into nothing.
            options = {"keep_default_na": False, "revision": revision, "streaming": True}
            streams = datasets.load_dataset(path, config, **options)
    return _Splits(name, streams)


class _Splits:
    """Split -> table. Opening one reads its first rows, so that waits until it is asked for."""

    def __init__(self, name: str, streams: Any) -> None:
        self._name, self._streams = name, streams

    def __iter__(self) -> Iterator[str]:
        return map(str, self._streams)

    def __len__(self) -> int:
        return len(self._streams)

    def __getitem__(self, split: str) -> Table:
        import pyarrow

        name = f"{self._name} ({split})"

        def batches(_needed: object) -> Iterator[Any]:
            with _named_errors(name):
                for table in self._streams[split].with_format("arrow").iter(_STREAMED_ROWS):
                    yield from table.to_batches()

        first = list(islice(batches(None), 1))
        return arrow_table(name, first[0].schema if first else pyarrow.schema([]), batches)


def _reads_csv(stream: Any) -> bool:
    return bool(stream.info.builder_name == "csv")


def _locate(name: str) -> tuple[str, str | None]:
    """The id and its commit, so that every pass reads the same rows."""
    from huggingface_hub import dataset_info, errors

    if not (match := HUB_ID.fullmatch(name)):
        raise BipolError(f"{name} is neither a folder nor a Hub id (OWNER/NAME[@REVISION]).")
    try:
        return match[1], dataset_info(match[1], revision=match[2], timeout=ANSWER_SECONDS).sha
    except (errors.RepositoryNotFoundError, errors.RevisionNotFoundError):
        raise BipolError(
            f"{name} is neither a folder nor a dataset on the Hub. Check the name, "
            "or run `hf auth login` if it is private."
        ) from None
    except Exception as error:  # the HTTP client and its errors vary with the library's version
        raise BipolError(f"The Hub did not serve {name} ({first_line(error)}).") from error


@contextmanager
def _named_errors(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # each file format and transport has errors of its own
        raise BipolError(f"Cannot read {name}: {' '.join(str(error).split())[:400]}") from error
