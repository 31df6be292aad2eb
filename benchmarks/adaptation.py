"""What `bipol adapt` gains, with 500 labelled rows, on the other rows of a file."""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
from pyarrow import parquet

import bipol_metric
from bipol_metric.cli.main import main

LABELS = 500

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labelled", type=Path, help="Parquet with text and labels")
    parser.add_argument("--label-column", default="label")
    parser.add_argument("--model", default="default")
    parser.add_argument("--lang", default="en")
    arguments = parser.parse_args()
    table = parquet.read_table(arguments.labelled)
    table = table.take(np.random.default_rng(0).permutation(len(table)))
    # Where a file has halves, the built-in thresholds were chosen on the one named "tune".
    halves = np.array(table["half"] if "half" in table.column_names else ["report"] * len(table))
    others = table.filter((halves == "report") & (np.arange(len(table)) >= LABELS))

    with tempfile.TemporaryDirectory() as scratch:
        known, out = f"{scratch}/labelled.parquet", f"{scratch}/adapted"
        parquet.write_table(table.slice(0, LABELS), known)
        flags = ["--label-column", arguments.label_column, "--lang", arguments.lang]
        start = time.process_time()
        main(["adapt", known, *flags, "--model", arguments.model, "--out", out])
        seconds = time.process_time() - start
        texts, labels = others["text"], others[arguments.label_column]
        before, after = (
            bipol_metric.score(texts, labels, model=model, lang=arguments.lang).macro_f1
            for model in (arguments.model, out)
        )
    print(
        f"\nAdapting took {seconds:.1f} CPU seconds. On {len(others):,} other rows, macro F1 is "
        f"{before:.3f} for MAB's flags and {after:.3f} for the adapted model."
    )
