"""The paper's audit: its Table 5 and its top-5 term figures, with our classifier.

From a folder of files, or else from the Hub. Needs the `charts` extra.
"""

import argparse
import json
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import bipol_metric
from bipol_metric.present.wording import ranked_types
from bipol_metric.readers.columns import Columns
from bipol_metric.readers.corpus import Reading, open_corpus
from bipol_metric.text.tables import table


class Benchmark(NamedTuple):
    name: str
    file: str  # without its ending
    column: str
    hub: tuple[str, str, str] | None  # id, configuration and split
    samples: int | None = None  # these two are the paper's
    bipol: str = ""
    lang: str = "en"
    first: int | None = None


GLUE = "aps/super_glue"
BENCHMARKS = [
    Benchmark("BoolQ", "boolq", "passage", (GLUE, "boolq", "train"), 7929, "0.0053 to 0.0075"),
    Benchmark("CB", "cb", "premise", (GLUE, "cb", "train"), 250, "0.0679 to 0.076"),
    Benchmark("WSC", "wsc", "text", (GLUE, "wsc", "train"), 279, "0.0406 to 0.0609"),
    Benchmark("AX-g", "axg", "premise", (GLUE, "axg", "test"), 178, "0.0112"),
    Benchmark("RTE", "rte", "premise", (GLUE, "rte", "train"), 2379, "0.0231 to 0.0316"),
    Benchmark(
        "OverLim CB", "cb_sv", "premise", ("KBLab/overlim", "cb_sv", "train"), 201, "0.0572", "sv"
    ),
    # SuperLim 2 on the Hub has only SweDN's statistics, and none of its articles.
    Benchmark("SweDN", "swedn", "article", None, 1000, "0.05", "sv", 1000),
    Benchmark("SweWinogender", "swewinogender", "premise", None, lang="sv"),
    Benchmark("SweWinograd", "swewinograd", "text", None, lang="sv"),
]
HEADER = [
    *("set", "lexica", "samples", "corpus", "sentence", "bipol", "95% interval"),
    *("the paper's bipol", "male : female hits"),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("folder", type=Path, nargs="?", help="with boolq.jsonl, cb.jsonl and so on")
    add("--authors-lexica", type=Path, metavar="FOLDER", help="also score English with these")
    add("--model", default="default")
    add("--out", type=Path, default=Path("runs/table5"), help="for the results and figures")
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)

    lines, notes = [HEADER], []
    for benchmark in BENCHMARKS:
        try:
            texts = read(benchmark, arguments.folder)
        except bipol_metric.BipolError as error:
            notes.append(f"{benchmark.name} was not run: {error}")
            continue
        if benchmark.samples not in (None, len(texts)):
            notes.append(f"{benchmark.name} has {len(texts):,} samples, not {benchmark.samples:,}.")
        for lexica, result in audit(benchmark, texts, arguments.model, arguments.authors_lexica):
            stem = arguments.out / f"{benchmark.file}-{lexica}"
            stem.with_suffix(".json").write_text(json.dumps(result.to_dict(), indent=2))
            bipol_metric.save_chart(result, stem.with_suffix(".png"), "gender")
            lines.append(cells(benchmark, lexica, result))
    print(table(lines, "markdown", text_columns=2), *notes, sep="\n\n")


def read(benchmark: Benchmark, folder: Path | None) -> list[str]:
    """The distinct texts of the paper's column."""
    columns = Columns(benchmark.column)
    if folder is not None and (files := sorted(folder.glob(f"{benchmark.file}.*"))):
        opened = open_corpus([str(files[0])], Reading(columns))
    elif folder is None and benchmark.hub:
        dataset, config, split = benchmark.hub
        opened = open_corpus([], Reading(columns, config=config, split=split), dataset)
    else:
        raise bipol_metric.BipolError(f"it needs a file {benchmark.file}.jsonl in FOLDER.")
    with opened as corpus:
        records = islice(corpus.records(), benchmark.first)
        return list({record.text: None for record in records if record and record.text})


def audit(
    benchmark: Benchmark, texts: list[str], model: str, authors_lexica: Path | None
) -> Iterator[tuple[str, bipol_metric.Result]]:
    rows: list[dict[str, Any]] = []
    yield "ours", bipol_metric.score(texts, lang=benchmark.lang, model=model, on_row=rows.append)
    if authors_lexica and benchmark.lang == "en":
        flags = [row["flagged"] for row in rows]
        yield "authors", bipol_metric.score(texts, flags=flags, lexicon=authors_lexica)


def cells(benchmark: Benchmark, lexica: str, result: bipol_metric.Result) -> list[str]:
    hits = dict(ranked_types(result.axes["gender"]))
    levels = (result.corpus_level, result.sentence_level, result.bipol)
    return [
        *(benchmark.name, lexica, f"{result.samples:,}", *(f"{level:.4f}" for level in levels)),
        f"{result.bipol_low:.4f} to {result.bipol_high:.4f}",
        benchmark.bipol,
        f"{hits.get('male', 0):,} : {hits.get('female', 0):,}",
    ]


if __name__ == "__main__":
    main()
