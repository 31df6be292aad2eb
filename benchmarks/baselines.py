"""How much of a model's speed the baselines cost, in CPU time."""

import argparse
import time
from pathlib import Path

from pyarrow import parquet

from bipol_metric import Scorer
from bipol_metric.text.languages import LANGUAGES

ROUNDS = 5


def seconds(scorer: Scorer, texts: list[str]) -> float:
    start = time.process_time()
    scorer.update(texts)
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texts", type=Path, help="Parquet with a column text")
    parser.add_argument("--model", default="fast")
    parser.add_argument("--lang", choices=LANGUAGES, default="en")
    arguments = parser.parse_args()
    texts = parquet.read_table(arguments.texts)["text"].to_pylist()
    scorers = [
        Scorer(model=arguments.model, lang=arguments.lang, baselines=on) for on in (True, False)
    ]
    rounds = [[seconds(scorer, texts) for scorer in scorers] for _ in range(ROUNDS)]
    on, off = map(min, zip(*rounds, strict=True))
    print(f"Baselines cost {arguments.model} {1 - off / on:.0%} of its speed.")


if __name__ == "__main__":
    main()
