"""What a language model wrote or labelled for this recipe, as examples."""

import csv
from dataclasses import replace
from functools import cache
from pathlib import Path

import pandas as pd

from . import groups
from .examples import Example
from .folder import DataFolder, text_id

FOLDER = Path(__file__).with_name("model_data")
VERDICTS = {"no": 0.0, "unlikely": 0.25, "likely": 0.7, "yes": 1.0}
# For each of the model's ten grades, about how many such training comments MAB's rule calls biased.
BIASED_BY_GRADE = (0.05, 0.18, 0.3, 0.45, 0.55, 0.65, 0.75, 0.83, 0.9, 0.97)
SECOND_OPINION = 0.3  # the share of a label that is the model's, where people gave one too
RUDE_KINDS = {"insult", "swearing"}
# Harsh words about a person, a policy or a thing: raters would differ on whether they are toxic.
HARSH_KINDS = {"person", "policy", "things"}


def read(name: str) -> pd.DataFrame:
    path = FOLDER / f"{name}.tsv"
    return pd.read_csv(path, sep="\t", dtype=str, na_filter=False, quoting=csv.QUOTE_NONE)


@cache
def written(data: DataFolder, lang: str, name: str = "written") -> list[Example]:
    """A row is prejudiced if it has a target."""
    return [
        Example(
            text,
            lang,
            prompt,
            prejudice=float(bool(target)),
            attacked=tuple(sorted(groups.named(target.split("+")))),
            biased=None
            if prompt or kind in HARSH_KINDS
            else float(bool(target) or kind in RUDE_KINDS),
            mab_weight=0.3,
        )
        for kind, target, prompt, text in read(f"{name}_{lang}").itertuples(index=False)
        if not data.is_held_out(text)
    ]


def labelled(name: str, texts: list[str], lang: str) -> list[Example]:
    """The labels name their texts by a hash, since the texts are not ours to hand out."""
    by_id = {text_id(text): text for text in texts}
    rows = read(name).itertuples(index=False)
    return [_example(by_id[known], lang, *labels) for known, *labels in rows if known in by_id]


def with_second_opinion(examples: list[Example]) -> list[Example]:
    """The sources' definitions differ, and the model's labels pull them towards ours."""
    opinions = {
        row.text: row for row in labelled("ratings_posts", [e.text for e in examples], "en")
    }

    def blended(example: Example) -> Example:
        other = opinions.get(example.text)
        if other is None or other.prejudice is None or example.prejudice is None:
            return example
        return replace(
            example,
            prejudice=example.prejudice + SECOND_OPINION * (other.prejudice - example.prejudice),
            attacked=other.attacked or example.attacked,
            biased=other.biased,
            mab_weight=0.4,
        )

    return list(map(blended, examples))


def _example(text: str, lang: str, verdict: str, target: str, grade: str = "") -> Example:
    stated = groups.named([target])
    example = Example(
        text,
        lang,
        prejudice=VERDICTS[verdict],
        attacked=groups.attacked(stated, groups.mentioned(text, lang)) if target else (),
        biased=1.0 if verdict == "yes" else None,
        mab_weight=0.2,
    )
    return (
        replace(example, biased=BIASED_BY_GRADE[int(grade)], mab_weight=1.0) if grade else example
    )
