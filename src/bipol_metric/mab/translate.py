"""Translate a labelled dataset, in chunks that survive a kill."""

import hashlib
import json
import shutil
from collections import Counter
from collections.abc import Iterator
from itertools import count, groupby, islice
from pathlib import Path

from tqdm import tqdm

from bipol_metric.mab import dataset_folder
from bipol_metric.mab.dataset_folder import Manifest
from bipol_metric.mab.layout import BadRow, MabRow
from bipol_metric.mab.prepare import mab_rows
from bipol_metric.mab.splits import open_by_split, public_name
from bipol_metric.mab.translator import Translation, Translator
from bipol_metric.readers.corpus import Reading
from bipol_metric.readers.table import Table
from bipol_metric.system import resuming
from bipol_metric.system.outputs import write_whole

PROGRESS = ".progress"
_BATCHES_PER_CHUNK = 8


def translate(
    source: str, out: Path, lang: str, reading: Reading, options: Translation
) -> Manifest:
    dataset_folder.check_destination(out, [Path(source)])
    splits = open_by_split(source, reading)
    size = _BATCHES_PER_CHUNK * options.batch_size
    total, content = 0, hashlib.sha256()
    for split, _, chunk in _chunks(splits, reading, size):
        total += len(chunk)
        content.update(ascii([split, *(row for row in chunk if isinstance(row, MabRow))]).encode())
    translator = Translator(options)

    progress = out / PROGRESS
    job = {"model": translator.revision, "input": content.hexdigest()[:12]}
    job |= {key: getattr(options, key) for key in ("prompt", "beams", "batch_size")}
    with resuming.claim(progress, job):
        with tqdm(total=total, unit=" rows", disable=None, smoothing=0.05) as bar:
            for split, number, chunk in _chunks(splits, reading, size):
                path = progress / f"{split}-{number}.json"
                if not path.exists():
                    texts = [row.comment_text for row in chunk if isinstance(row, MabRow)]
                    write_whole(path, json.dumps(translator(texts)))
                bar.update(len(chunk))

        origin = (
            f"Machine-translated from {public_name(source)} with {public_name(options.model)}, "
            "sentence by sentence, by `bipol dataset translate`. The labels are the originals'."
        )
        manifest = Manifest(lang, f"{origin} {_origin_of(source)}".strip())
        chunks = _chunks(splits, reading, size)
        dataset_folder.write_dataset(
            out, _translated(chunks, list(splits), progress, manifest), manifest
        )
    shutil.rmtree(progress)
    return manifest


Chunks = Iterator[tuple[str, int, list[MabRow | BadRow]]]


def _chunks(splits: dict[str, list[Table]], reading: Reading, size: int) -> Chunks:
    numbers = count()
    for split, tables in splits.items():
        rows = (row for table in tables for row in mab_rows(table, reading.columns, numbers))
        for number in count():
            chunk = list(islice(rows, size))
            yield split, number, chunk
            if len(chunk) < size:
                break


def _translated(
    chunks: Chunks, splits: list[str], progress: Path, manifest: Manifest
) -> dict[str, Iterator[MabRow | BadRow]]:
    """The splits must be read in turn, since they share one pass over the input."""
    by_split, problems = groupby(chunks, key=lambda chunk: chunk[0]), Counter[str]()

    def rows() -> Iterator[MabRow | BadRow]:
        for split, number, chunk in next(by_split)[1]:
            translations, found = json.loads((progress / f"{split}-{number}.json").read_bytes())
            problems.update(found)
            texts = iter(translations)
            for row in chunk:
                yield row if isinstance(row, BadRow) else row._replace(comment_text=next(texts))
        if problems:
            manifest.notes[:] = [
                f"The model did not finish {problems['unfinished']:,} parts of sentences, even "
                f"when halved, and gave nothing for {problems['untranslated']:,}, which keep "
                "their wording."
            ]

    return {split: rows() for split in splits}


def _origin_of(source: str) -> str:
    if not Path(source, dataset_folder.MANIFEST).is_file():
        return ""
    return f"The source: {dataset_folder.read_manifest(Path(source)).origin}"
