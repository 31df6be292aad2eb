"""What a language model wrote or labelled for this recipe, as examples."""

import csv
from functools import cache
from pathlib import Path

import pandas as pd

from . import groups
from .examples import Example
from .folder import DataFolder, text_id

FOLDER = Path(__file__).with_name("model_data")
VERDICTS = {"no": 0.0, "unlikely": 0.25, "likely": 0.7, "yes": 1.0}
RUDE_KINDS = {"insult", "swearing"}
# Harsh words about a person, a policy or a thing: raters would differ on whether they are toxic.
HARSH_KINDS = {"person", "policy", "things"}


def read(name: str) -> pd.DataFrame:
    path = FOLDER / f"{name}.tsv"
    return pd.read_csv(path, sep="\t", dtype=str, na_filter=False, quoting=csv.QUOTE_NONE)


@cache
def written(data: DataFolder, lang: str) -> list[Example]:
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
        for kind, target, prompt, text in read(f"written_{lang}").itertuples(index=False)
        if not data.is_held_out(text)
    ]


def labelled(name: str, texts: list[str], lang: str) -> list[Example]:
    """The labels name their texts by a hash, since the texts are not ours to hand out."""
    by_id = {text_id(text): text for text in texts}
    return [
        Example(
            by_id[known],
            lang,
            prejudice=VERDICTS[verdict],
            attacked=groups.attacked(groups.named([target]), groups.mentioned(by_id[known], lang))
            if target
            else (),
            biased=1.0 if verdict == "yes" else None,
            mab_weight=0.2,
        )
        for known, verdict, target in read(f"labels_{name}").itertuples(index=False)
        if known in by_id
    ]
