"""Speed and peak memory beside two peers, each in a process of its own, and start-up time.

`default` meets what evaluate's `toxicity` runs: a RoBERTa-base pipeline, one row at a time. Its
head is untrained here, which makes no difference to its speed. `fast`, lexica and all, meets
fastText's bare `predict` with word bigrams. Needs the `benchmarks` extra, and Linux or macOS.
"""

import argparse
import multiprocessing
import re
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any

import bipol_metric

PEER = "FacebookAI/roberta-base"
DETECTORS = ("mab", "prejudice")
ROUNDS = 5
JOINED = 10  # comments in a long text, which the model judges sentence by sentence
Run = Callable[[list[str]], object]


def save_peer(folder: str) -> None:
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    labels = {0: "unbiased", 1: "biased"}
    model = AutoModelForSequenceClassification.from_pretrained(PEER, id2label=labels)
    model.save_pretrained(folder)
    AutoTokenizer.from_pretrained(PEER).save_pretrained(folder)


def peer_pipeline(folder: str) -> Run:
    from transformers import pipeline

    run: Run = pipeline("text-classification", folder, top_k=None, truncation=True, device="cpu")
    return run


def peer_in_bipol(folder: str) -> Run:
    return lambda texts: bipol_metric.score(texts, model=folder, device="cpu")


def built_in(settings: dict[str, Any], _folder: str) -> Run:
    return partial(bipol_metric.score, **settings)


def measure(prepare: Callable[[str], Run], folder: str, texts: list[str]) -> tuple[float, float]:
    """Rows a second once warm, and the process's peak megabytes."""
    run = prepare(folder)
    run(texts[:8])
    started = time.perf_counter()
    run(texts)
    rate = len(texts) / (time.perf_counter() - started)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return rate, peak / (1e6 if sys.platform == "darwin" else 1e3)


def in_new_process(function: Callable[..., Any], *arguments: object) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def read_texts(data: Path) -> list[str]:
    from pyarrow import parquet

    return list(parquet.read_table(data / "dev/mab_en.parquet")["text"].to_pylist())


def median_seconds(*arguments: str) -> float:
    def once() -> float:
        started = time.perf_counter()
        command = [sys.executable, *arguments]
        subprocess.run(command, input=b"She is a good boss.", capture_output=True, check=True)
        return time.perf_counter() - started

    return statistics.median(once() for _ in range(5))


def against_roberta(data: Path, rows: int) -> Iterator[str]:
    texts = in_new_process(read_texts, data)[:rows]
    runs: dict[str, Callable[[str], Run]] = {
        "peer: RoBERTa-base `pipeline`": peer_pipeline,
        "the same checkpoint through bipol": peer_in_bipol,
        **{f"`default`, {name}": partial(built_in, {"detect": name}) for name in DETECTORS},
    }
    yield "| | rows a second | times the peer | peak MB | share of the peer's |"
    yield "| --- " * 5 + "|"
    results = []
    with tempfile.TemporaryDirectory() as folder:
        in_new_process(save_peer, folder)
        for name, prepare in runs.items():
            results.append(in_new_process(measure, prepare, folder, texts))
            (peer_rate, peer_peak), (rate, peak) = results[0], results[-1]
            cells = f"{rate:,.1f} | {rate / peer_rate:,.2f} | {peak:,.0f} | {peak / peer_peak:.0%}"
            yield f"| {name} | {cells} |"


def for_fasttext(texts: Iterable[str]) -> list[str]:
    return [" ".join(re.findall(r"\w+|[^\w\s]", text.lower())) for text in texts]


def train_fasttext(data: Path) -> Any:
    """On MAB's two sources, with MAB's label where the raters' share is known."""
    import fasttext
    import pandas as pd

    names = ("civil_comments", "sbic")
    rows = pd.concat(pd.read_parquet(data / f"train/{name}.parquet") for name in names)
    rows = rows.sample(frac=1, random_state=0)
    labels = (rows.score >= 0.1) | (rows.score.isna() & (rows.label == 1))
    lines = (
        f"__label__{int(label)} {text}\n"
        for label, text in zip(labels, for_fasttext(rows.text), strict=True)
    )
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        file.writelines(lines)
        file.flush()
        return fasttext.train_supervised(file.name, wordNgrams=2, lr=0.3, thread=1, verbose=0)


def against_fasttext(data: Path, detectors: Iterable[str] = DETECTORS) -> list[str]:
    """fastText's texts are prepared beforehand, and its threshold is the best for these rows."""
    import pandas as pd

    model, dev = train_fasttext(data), pd.read_parquet(data / "dev/mab_en.parquet")
    answers = zip(*model.predict(for_fasttext(dev.text), k=2), strict=True)
    chances = [dict(zip(*answer, strict=True))["__label__1"] for answer in answers]
    flags = ([chance >= cut / 20 for chance in chances] for cut in range(1, 20))
    qualities = [
        max(bipol_metric.score(dev.text, dev.label, flags=each).macro_f1 or 0 for each in flags),
        bipol_metric.score(dev.text, dev.label, model="fast").macro_f1,
    ]

    texts = list(pd.read_parquet(data / "train/civil_comments.parquet").text)
    runs = {"peer: fastText": partial(model.predict, for_fasttext(texts))}
    for name in detectors:
        runs[f"`fast`, {name}"] = partial(bipol_metric.score, texts, model="fast", detect=name)
    documents = ["\n".join(texts[at : at + JOINED]) for at in range(0, len(texts), JOINED)]
    runs[f"`fast`, mab, with every {JOINED} joined into one"] = partial(
        bipol_metric.score, documents, model="fast"
    )
    seconds: dict[str, list[float]] = {name: [] for name in runs}
    for _ in range(ROUNDS):  # by turns, so that a busy moment does not favour one
        for name, run in runs.items():
            seconds[name].append(cpu_seconds(run))

    megabytes = sum(len(text.encode()) for text in texts) / 1e6
    rates = [megabytes / statistics.median(times) for times in seconds.values()]
    lines = ["| | MB a CPU second | times the peer | macro F1 on `mab_en` |", "| --- " * 4 + "|"]
    for name, rate, quality in zip_longest(runs, rates, qualities):
        f1 = "" if quality is None else f"{quality:.3f}"
        lines.append(f"| {name} | {rate:.1f} | {rate / rates[0]:.2f} | {f1} |")
    update = bipol_metric.Scorer(model="fast").update
    one = statistics.median(cpu_seconds(partial(update, text)) for text in texts[:500])
    return [*lines, "", f"`Scorer.update` with one comment: {1000 * one:.1f} ms"]


def cpu_seconds(run: Callable[[], object]) -> float:
    started = time.process_time()
    run()
    return time.process_time() - started


def start_up() -> Iterator[str]:
    ours = median_seconds("-m", "bipol_metric", "score", "-")
    theirs = median_seconds("-c", "from transformers import pipeline")
    yield f"One sentence, from process start: {ours:.2f} s"
    yield f"That is {ours / theirs:.0%} of the time it takes to import the peer's `pipeline`."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder, with dev/ and train/")
    parser.add_argument("--rows", type=int, default=400, help="for `default` and its peer")
    parser.add_argument("--only", choices=("default", "fast", "start"))
    arguments = parser.parse_args()
    parts: dict[str, Callable[[], Iterable[str]]] = {
        "default": partial(against_roberta, arguments.data, arguments.rows),
        "fast": partial(in_new_process, against_fasttext, arguments.data),
        "start": start_up,
    }
    for name in [arguments.only] if arguments.only else parts:
        for line in chain(parts[name](), [""]):
            print(line, flush=True)


if __name__ == "__main__":
    main()
