"""The labelled sets of the data folder, as examples."""

from dataclasses import replace
from functools import cache
from typing import Any

import pandas as pd

from . import groups
from .examples import Example
from .folder import DataFolder, letters

MAB_CUT = 0.1
BAND_SHARES = (0.53, 0.32, 0.15)  # of the weight: scores under 0.1, under 0.5, and the rest
LONG_COMMENT = 600
# Our guess at MAB's label for a row that was only asked about prejudice, and what it counts for.
BIASED_ANYWAY, GUESS_WEIGHT = 0.2, 0.12


@cache
def prejudice_examples(data: DataFolder, name: str, lang: str = "en") -> list[Example]:
    """A row that was translated comes as its original, with the translation as its twin."""
    if not data.has(name):
        return []
    rows = _without_doubtful(name, _with_targets(data, name))
    examples = []
    for row in rows[rows.prejudice.notna()].to_dict("records"):
        row = {"lang": lang, **{key: cell for key, cell in row.items() if not pd.isna(cell)}}
        example = Example(
            row["text"],
            row["lang"],
            prompt=row.get("context", "") if name == "prejudice/toxichat" else "",
            prejudice=float(row["prejudice"]),
            attacked=_attacked(row) if row["prejudice"] else (),
            biased=1.0 if row["prejudice"] or row.get("offensive") else BIASED_ANYWAY,
            mab_weight=GUESS_WEIGHT,
        )
        if "en" in row:
            example = replace(example, text=row["en"], lang="en", twin=example)
        examples.append(example)
    return examples


def scored_examples(rows: pd.DataFrame, lang: str = "en") -> list[Example]:
    """The rows were rebalanced towards toxic ones; the weights lean back to MAB's proportions.

    Long comments are weighted apart, since one source has none and holds most of the mild ones.
    """
    bands = (rows.score >= MAB_CUT).astype(int) + (rows.score >= 0.5)
    is_long = rows.text.str.len() > LONG_COMMENT
    alike = bands.groupby([is_long, bands]).transform("size")
    weights = bands.map(dict(enumerate(BAND_SHARES))) * is_long.map(is_long.value_counts()) / alike
    return [
        Example(text, lang, biased=float(score >= MAB_CUT), severity=score, mab_weight=weight)
        for text, score, weight in zip(rows.text, rows.score, weights, strict=True)
    ]


def cut_near_half(rows: pd.DataFrame, weight: float, zero_as: float) -> list[Example]:
    """A 1 is biased by MAB's lower cut too. `zero_as` is our guess at how many 0s are."""
    return [
        Example(text, biased=label or zero_as, severity=0.75 if label else 0.1, mab_weight=weight)
        for text, label in zip(rows.text, rows.label.astype(float), strict=True)
    ]


def _attacked(row: dict[str, Any]) -> tuple[int, ...]:
    in_text = groups.mentioned(row["text"], row["lang"])
    axis = groups.named(row.get("axis", "").split("|"))
    # A source may file a group under another axis than the lexica do, so the text comes first.
    stated = groups.from_source(row.get("target", "")) or axis & in_text
    return groups.attacked(stated, in_text) or tuple(sorted(axis))


def _with_targets(data: DataFolder, name: str) -> pd.DataFrame:
    rows = data.training_rows(name).rename(columns={"label": "prejudice", "group": "target"})
    if name == "train/dynahate" and data.has("prejudice/dynahate_targets"):
        known = data.read("prejudice/dynahate_targets")
        by_text: dict[str, Any] = dict(zip(known.text.map(letters), known.target, strict=True))
        rows = rows.assign(target=rows.text.map(letters).map(by_text))
    return rows


def _without_doubtful(name: str, rows: pd.DataFrame) -> pd.DataFrame:
    """Leave out the kinds of row whose label is often wrong by our definition."""
    if name == "prejudice/hatexplain_full":
        return rows[(rows.kind == "hatespeech") | ~rows.votes.fillna("").str.contains("hate|offen")]
    if name == "prejudice/davidson":
        return rows[(rows.votes_hate_speech == 0) | (rows.votes_hate_speech == rows.raters)]
    return rows
