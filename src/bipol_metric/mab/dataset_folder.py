"""A dataset as `datasets` loads it with no script: Parquet files, and a card that lists them."""

import hashlib
import json
import shutil
import tempfile
from array import array
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field
from itertools import combinations
from pathlib import Path
from typing import IO, Any

import numpy as np
from tqdm import tqdm

from bipol_metric.mab import cards
from bipol_metric.mab.layout import LABELS, SPLITS, BadRow, MabRow
from bipol_metric.system import folders
from bipol_metric.system.errors import BipolError
from bipol_metric.text.surrogates import without_surrogates
from bipol_metric.writers.formats import parquet_batches

FORMAT_VERSION = 1
MANIFEST, BAD_ROWS = "bipol_dataset.json", "bad_rows.jsonl"
_BATCH_ROWS = 4096


@dataclass
class Manifest:
    lang: str
    origin: str  # how the rows came to be, for the card
    files: dict[str, str] = field(default_factory=dict)
    counts: dict[str, list[int]] = field(default_factory=dict)  # split -> unbiased, biased
    overlap: dict[str, int] = field(default_factory=dict)  # "a and b" -> texts in both
    bad_rows: int = 0
    notes: list[str] = field(default_factory=list)
    format_version: int = FORMAT_VERSION


def features() -> Any:
    from datasets import ClassLabel, Features, Value

    text = Value("string")
    label = ClassLabel(names=list(LABELS))
    return Features(comment_text=text, label=label, old_id=text, id=Value("int64"))


def read_manifest(folder: Path) -> Manifest:
    try:
        saved = json.loads((folder / MANIFEST).read_bytes())
        if saved["format_version"] == FORMAT_VERSION:
            return Manifest(**saved)
    except (OSError, ValueError, TypeError, KeyError):
        raise BipolError(
            f"{folder} was not made by `bipol dataset`: no sound {MANIFEST}."
        ) from None
    raise BipolError(f"{folder} has format {saved['format_version']}, which needs a newer bipol.")


def check_destination(out: Path, inputs: Iterable[Path] = ()) -> None:
    """It may hold an earlier dataset of ours, which is replaced, but nothing else."""
    if any(path.resolve().is_relative_to(out.resolve()) for path in inputs):
        raise BipolError(f"{out} holds the input; choose another folder.")
    in_use = out.exists() and (not out.is_dir() or any(p.name[0] != "." for p in out.iterdir()))
    if in_use and not (out / MANIFEST).is_file():
        raise BipolError(f"{out} is not empty and holds no dataset of ours; choose another folder.")


def write_dataset(
    out: Path, splits: Mapping[str, Iterable[MabRow | BadRow]], manifest: Manifest
) -> Manifest:
    """Fills in `manifest`. Nothing in `out` changes until every split has been read."""
    check_destination(out)
    earlier = read_manifest(out).files.values() if (out / MANIFEST).exists() else ()
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=out) as scratch:
        stage, hashes = Path(scratch), {}
        with (stage / BAD_ROWS).open("w", encoding="utf-8") as rejects:
            for split, rows in splits.items():
                hashes[split] = _write_split(stage, split, rows, manifest, rejects)
        manifest.files = {split: manifest.files[split] for split in SPLITS if split in splits}
        manifest.counts = {split: manifest.counts[split] for split in manifest.files}
        for first, second in combinations(manifest.files, 2):
            shared = np.intersect1d(hashes[first], hashes[second])
            manifest.overlap[f"{first} and {second}"] = len(shared)
        (stage / MANIFEST).write_text(json.dumps(asdict(manifest), indent=2) + "\n", "utf-8")
        (stage / "README.md").write_text(cards.dataset_card(asdict(manifest)), "utf-8")

        for name in (MANIFEST, *manifest.files.values(), BAD_ROWS, "README.md"):
            (out / name).parent.mkdir(exist_ok=True)
            shutil.move(stage / Path(name).name, out / name)
    for name in {*earlier} - {*manifest.files.values()}:
        (out / "data" / Path(name).name).unlink(missing_ok=True)
    if not manifest.bad_rows:
        (out / BAD_ROWS).unlink()
    return manifest


def text_hash(text: str) -> int:
    digest = hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=8).digest()
    return int.from_bytes(digest)


def _write_split(
    stage: Path, split: str, rows: Iterable[MabRow | BadRow], manifest: Manifest, rejects: IO[str]
) -> "array[int]":
    import pyarrow

    schema, path = features().arrow_schema, stage / "split.parquet"
    counts, hashes = [0, 0], array("Q")
    first_problem = None

    def batches() -> Iterator[list[MabRow]]:
        nonlocal first_problem
        batch: list[MabRow] = []
        for row in tqdm(rows, split, unit=" rows", disable=None, leave=False):
            if isinstance(row, BadRow):
                first_problem = first_problem or f" The first bad row: {row.where}: {row.reason}"
                manifest.bad_rows += 1
                rejects.write(json.dumps(row._asdict()) + "\n")
                continue
            counts[row.label] += 1
            hashes.append(text_hash(row.comment_text))
            batch.append(MabRow(without_surrogates(row.comment_text), *row[1:]))
            if len(batch) == _BATCH_ROWS:
                yield batch
                batch = []
        yield batch

    with parquet_batches(path, schema) as write:
        for batch in filter(None, batches()):
            write(pyarrow.record_batch(list(zip(*batch, strict=True)), schema=schema))
    if not sum(counts):
        raise BipolError(f"The {split} split has no usable row.{first_problem or ''}")
    # `datasets` serves cached rows until the card changes, so the names carry the content's hash.
    name = f"{split}-{folders.digest([path])}.parquet"
    path.rename(stage / name)
    manifest.files[split], manifest.counts[split] = f"data/{name}", counts
    return hashes
