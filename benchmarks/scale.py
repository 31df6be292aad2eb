"""Speed and peak memory on large files with `fast`, and of `bipol dataset prepare`.

The rows are the real texts of the data folder's train/, shuffled, and repeated where more are
needed. No answer is cached by text, so repeats save nothing but look-ups of unknown words.
"""

import argparse
import csv
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path

import pandas as pd
import psutil

import bipol_metric
from bipol_metric.readers.corpus import Reading, open_corpus

SMALL, LARGE = 100_000, 1_000_000
PREPARED = {"train": 1_800_000, "val": 100_000, "test": 100_000}
IN_MEMORY = """
import itertools, json, sys, time
texts = list(itertools.islice(itertools.cycle(json.load(open(sys.argv[1]))), int(sys.argv[2])))
started = time.perf_counter()
import bipol_metric
bipol_metric.score(texts, model="fast")
print(time.perf_counter() - started)
"""


def run_bipol(*arguments: object) -> tuple[float, float]:
    """Seconds from process start, and the peak megabytes of its largest process."""
    started, peak = time.perf_counter(), 0
    command = [sys.executable, "-m", "bipol_metric", *map(str, arguments)]
    with psutil.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, *(p.memory_info().rss for p in [process, *process.children()]))
            with suppress(psutil.TimeoutExpired):
                process.wait(0.05)
    if process.returncode:
        raise SystemExit(f"{command} failed")
    return time.perf_counter() - started, peak / 1e6


def write(path: Path, texts: list[str], size: int) -> Path:
    rows = pd.DataFrame({"text": islice(cycle(texts), size)})
    if path.suffix == ".jsonl":
        rows.to_json(path, orient="records", lines=True)
    elif path.suffix == ".csv":
        rows.to_csv(path, index_label="id", lineterminator="\r\n")
    else:
        rows.to_parquet(path)
    return path


def reading_seconds(path: Path) -> float:
    started = time.perf_counter()
    with open_corpus([str(path)], Reading()) as corpus:
        sum(map(len, corpus.batches()))
    return time.perf_counter() - started


def scoring(folder: Path, texts: list[str]) -> Iterator[str]:
    (folder / "texts.json").write_text(json.dumps(texts))
    yield "| input | rows | workers | rows a second | time / in memory | reading | peak MB |"
    yield "| --- " * 7 + "|"
    for size in (SMALL, LARGE):
        command = [sys.executable, "-c", IN_MEMORY, str(folder / "texts.json"), str(size)]
        in_memory = float(subprocess.check_output(command))
        yield f"| in memory | {size:,} | 1 | {size / in_memory:,.0f} | 1.00 | | |"
        for kind, workers in (("csv", 1), ("parquet", 1), ("jsonl", 1), ("jsonl", 2)):
            path = folder / f"{size}.{kind}"
            if not path.exists():
                write(path, texts, size)
            seconds, peak = run_bipol("score", path, "--model", "fast", "--workers", workers)
            share = f"{reading_seconds(path) / seconds:.0%}" if workers == 1 else ""
            measured = f"{size / seconds:,.0f} | {seconds / in_memory:.2f} | {share} | {peak:,.0f}"
            yield f"| {kind} | {size:,} | {workers} | {measured} |"


def sharing(folder: Path, texts: list[str]) -> Iterator[str]:
    """The ratio alone, for a short moment in which the machine is quiet."""
    path = write(folder / "shared.jsonl", texts, LARGE)
    for _ in range(2):
        one, two = (run_bipol("score", path, "--model", "fast", "--workers", n)[0] for n in (1, 2))
        yield f"1 worker: {one:.1f} s; 2 workers: {two:.1f} s, {one / two:.2f} times as fast"


def growth() -> Iterator[str]:
    yield "| one text of | time for 4,000,000 characters against 400,000 |\n| --- | --- |"
    for name, piece in (("one word", "a"), ("nothing but terms", "stupid woman ")):
        seconds = []
        for size in (1, 400_000, 4_000_000):
            started = time.perf_counter()
            bipol_metric.score(piece * max(1, size // len(piece)), model="fast", threshold=0)
            seconds.append(time.perf_counter() - started)
        yield f"| {name} | {seconds[2] / seconds[1]:.1f} |"


def preparing(folder: Path, texts: list[str]) -> Iterator[str]:
    (folder / "csv").mkdir()
    rows = ((text, ("unbiased", "biased")[n % 2], "none", n) for n, text in enumerate(cycle(texts)))
    for split, size in PREPARED.items():
        with (folder / f"csv/new_{split}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerow(["comment_text", "label", "old_id", "id"])
            csv.writer(file).writerows(islice(rows, size))
    seconds, peak = run_bipol("dataset", "prepare", folder / "csv", "--out", folder / "mab")
    yield f"Preparing {sum(PREPARED.values()):,} rows: {seconds:.0f} s, peak {peak:,.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder, with train/")
    parser.add_argument("--only", choices=("score", "workers", "prepare"))
    arguments = parser.parse_args()
    tables = (pd.read_parquet(path).text for path in sorted(arguments.data.glob("train/*.parquet")))
    texts = list(pd.concat(tables).sample(frac=1, random_state=0))
    print(f"{len(texts):,} real texts of {sum(map(len, texts)) / len(texts):.0f} characters each")
    with tempfile.TemporaryDirectory() as name:
        parts = {
            "score": [scoring(Path(name), texts), growth()],
            "workers": [sharing(Path(name), texts)],
            "prepare": [preparing(Path(name), texts)],
        }
        for part in parts.get(arguments.only, [*parts["score"], *parts["prepare"]]):
            print()
            for line in part:
                print(line, flush=True)


if __name__ == "__main__":
    main()
