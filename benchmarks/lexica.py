"""How often the lexica find the axis that a text attacks, and how often they hit another."""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from pyarrow import parquet

from bipol_metric.lexicon.load import load_lexicon
from bipol_metric.lexicon.match import Lexicon
from bipol_metric.system import bundled
from bipol_metric.text.packed import PackedTexts
from bipol_metric.text.tables import table

SETS = {"dev/sbic_targets": "en", "prejudice/translated_sv": "sv", "dev/native_sv": "sv"}
FEWEST_FOR_A_ROW = 40


def axes_hit(lexicon: Lexicon, texts: Sequence[str]) -> list[set[str]]:
    hit: list[set[str]] = [set() for _ in texts]
    matches = lexicon.match(PackedTexts(texts), np.arange(len(texts)))
    for text, term in zip(matches.texts.tolist(), matches.terms.tolist(), strict=True):
        hit[text].add(lexicon.terms[term][0])
    return hit


def targeted(path: Path) -> tuple[list[str], list[set[str]]]:
    """The texts with a known target, and the axes of each."""
    rows = parquet.read_table(path, columns=["text", "axis"]).to_pylist()
    known = [row for row in rows if row["axis"]]
    return [row["text"] for row in known], [set(row["axis"].split("|")) for row in known]


def rows_of(name: str, data: Path, lexica: Sequence[Path]) -> Iterator[list[str]]:
    texts, named = targeted(data / f"{name}.parquet")
    hits = [axes_hit(load_lexicon(folder), texts) for folder in lexica]
    for axis in ["all", *sorted(set().union(*named))]:
        own = [index for index, axes in enumerate(named) if axis == "all" or axes == {axis}]
        if len(own) >= FEWEST_FOR_A_ROW:
            cells = [name, axis, f"{len(own):,}"]
            for hit in hits:
                cells.append(f"{sum(named[i] <= hit[i] for i in own) / len(own):.1%}")
                cells.append(f"{sum(len(hit[i] - named[i]) for i in own) / len(own):.3f}")
            yield cells


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder, with dev/ and prejudice/")
    parser.add_argument("--against", type=Path, help="a lexicon, or a folder with en/ and sv/")
    arguments = parser.parse_args()
    other = arguments.against
    rows = [["set", "named axis", "texts", "found", "other axes hit"]]
    rows[0] += ["theirs: found", "theirs: other axes"] if other else []
    for name, lang in SETS.items():
        theirs = [other / lang if (other / lang).is_dir() else other] if other else []
        rows += rows_of(name, arguments.data, [bundled.LEXICA / lang, *theirs])
    print(table(rows, "markdown", text_columns=2))


if __name__ == "__main__":
    main()
