"""What `--lang auto` makes of texts whose language is known, and how fast."""

import argparse
import random
import time
from collections import Counter
from pathlib import Path

from pyarrow import parquet

from bipol_metric.text.identifying import identify
from bipol_metric.text.tables import table

SETS = {
    "dev/mab_en": "English comments",
    "train/hatexplain": "English posts, with much slang",
    "swedish/eukalyptus": "Swedish sentences",
    "swedish/biaswe": "Swedish forum posts",
    "prejudice/gahd": "German",
    "prejudice/dkhate": "Danish",
}
TEXTS = 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder")
    data = parser.parse_args().data
    identify("Load the model.")
    rows = [["set", "what", "texts", "English", "Swedish", "not scored", "texts a CPU second"]]
    for name, about in SETS.items():
        texts = parquet.read_table(data / f"{name}.parquet", columns=["text"])["text"].to_pylist()
        texts = random.Random(1).sample(texts, min(TEXTS, len(texts)))
        started = time.process_time()
        found = Counter(map(identify, texts))
        rate = len(texts) / (time.process_time() - started)
        counts = found["en"], found["sv"], len(texts) - found["en"] - found["sv"]
        shares = (f"{count / len(texts):.1%}" for count in counts)
        rows.append([name, about, f"{len(texts):,}", *shares, f"{round(rate, -2):,.0f}"])
    print(table(rows, "markdown", text_columns=2))


if __name__ == "__main__":
    main()
