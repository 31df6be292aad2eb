"""Which rows the classifier sees, with which targets, and in which order."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from bipol_metric.text import units

from .answers import Encoder
from .examples import CodeSwitcher, Example, bury, fill_templates, mention_groups

MAB_CUT = 0.1
# SBIC's dev split is a source of the evaluation sets.
HELD_OUT_SOURCES = {"sbic/official_agg"}
EDITED_PROSE_SOURCES = {"ntrex", "flores", "pud"}
MAX_SCORED_ROWS = 14_000
BAND_SHARES = (0.53, 0.32, 0.15)  # of the weight: scores under 0.1, under 0.5, and the rest
LONG_COMMENT = 600
TRAINING_SETS = ("civil_comments", "sbic", "dynahate", "edos")
PARALLEL, DICTIONARY = "swedish/parallel.parquet", "swedish/dictionary.parquet"


@dataclass(frozen=True)
class Stage:
    """One pass: labelled examples, and (English, Swedish) pairs that should score alike."""

    examples: list[Example]
    pairs: list[tuple[str, str]]


@dataclass(frozen=True)
class Comments:
    """Texts from Civil Comments, which is nearly all of MAB."""

    scored: list[Example]
    unscored: list[Example]


def missing_tables(data: Path) -> list[str]:
    needed = [*(f"train/{name}.parquet" for name in TRAINING_SETS), PARALLEL, DICTIONARY]
    return [name for name in needed if not (data / name).is_file()]


def vocabulary_texts(data: Path, stages: list[Stage]) -> Iterator[str]:
    """What the network was trained on, and the rest of the folder's English and Swedish."""
    yield from (example.text for stage in stages for example in stage.examples)
    for path in sorted(data.glob("train/*.parquet")):
        yield from read_training_set(data, path.stem).text
    for name in (PARALLEL, DICTIONARY):
        table = pd.read_parquet(data / name)
        yield from (*table.en, *table.sv)


def build_stages(data: Path, taught: Comments, seed: int, scale: float) -> list[Stage]:
    """The student's two passes. Both hold what the teacher labelled; other rows are seen once."""
    rng = random.Random(seed)

    def some(rows: pd.DataFrame, count: int) -> pd.DataFrame:
        return rows.sample(min(len(rows), max(1, int(count * scale))), random_state=seed)

    comments, posts, dynahate, edos = (read_training_set(data, name) for name in TRAINING_SETS)
    parallel = pd.read_parquet(data / PARALLEL)
    dictionary = pd.read_parquet(data / DICTIONARY)
    switch = CodeSwitcher(zip(dictionary.en, dictionary.sv, strict=True))

    def switched(examples: list[Example], share: float) -> list[Example]:
        return [
            replace(example, text=switch(example.text, rng)) if rng.random() < share else example
            for example in examples
        ]

    toxic = comments[comments.score.isna() & (comments.label == 1)]
    brief_dynahate = dynahate[dynahate.text.str.len() < 140]
    others = [
        *cut_near_half(some(toxic[toxic.text.str.len() < 350], 2000), "severity", weight=0.3),
        *cut_near_half(some(posts, 6000), "severity", weight=0.4, zero_as=0.2),
        *cut_near_half(some(brief_dynahate, 11_000), "hateful", weight=0.35, zero_as=0.2),
        *cut_near_half(some(edos, 2000), "hateful", weight=0.3),
    ]
    others = switched(others, 0.3)

    edited = parallel[parallel.source.isin(EDITED_PROSE_SOURCES)]
    everyday = parallel[parallel.source == "tatoeba"]
    for lang, count in (("en", 4500), ("sv", 2500)):
        # Nearly all are harmless. Without them, any short, casual sentence looks biased.
        others += [Example(text, 0.03, weight=0.3) for text in some(everyday, count)[lang]]
    rng.shuffle(others)

    aligned = pd.concat([some(everyday, 5000), some(parallel[parallel.source != "tatoeba"], 1200)])
    pairs = list(zip(aligned.en, aligned.sv, strict=True))
    rng.shuffle(pairs)

    def stage(rows: list[Example], swedish_share: float, turn: int) -> Stage:
        rows = rows + switched([*taught.scored, *taught.unscored], swedish_share)
        for lang in ("en", "sv"):
            rows += counter_examples(lang, list(edited[lang]), rng, scale)
        return Stage(rows, pairs[turn::2])

    # The last pass leans on the comments, which are closest to MAB.
    split = len(others) * 2 // 3
    return [stage(others[:split], 0.45, turn=0), stage(others[split:], 0.25, turn=1)]


def build_mention_stage(
    data: Path, last: Stage, previous: Encoder, seed: int, scale: float
) -> Stage:
    """The teacher takes on the raters' wariness of group terms; `previous` had no such teacher."""
    rng = random.Random(seed)
    parallel = pd.read_parquet(data / PARALLEL)
    rows = rng.sample(last.examples, min(len(last.examples), int(4500 * scale)))
    for lang, count in (("en", 6500), ("sv", 1500)):
        texts = mention_groups(lang, list(parallel[parallel.source == "tatoeba"][lang]), rng)
        texts = rng.sample(texts, min(len(texts), int(count * scale)))
        rows += [Example(text, answer) for text, answer in zip(texts, previous(texts), strict=True)]
    harmless = fill_templates("en", "harmless", int(1500 * scale), rng)
    return Stage(rows + [Example(text, 0.0, 0.0, 0.0) for text in harmless], pairs=[])


def read_training_set(data: Path, name: str) -> pd.DataFrame:
    rows = pd.read_parquet(data / "train" / f"{name}.parquet")
    return rows[~rows.source.isin(HELD_OUT_SOURCES)].drop_duplicates("text")


def sentences(texts: list[str]) -> list[str]:
    found = (sentence for text in texts for sentence in units.split(text, "sentence"))
    return list(dict.fromkeys(sentence for sentence in found if 15 < len(sentence) < 250))


def scored_examples(rows: pd.DataFrame) -> list[Example]:
    """The rows were rebalanced towards toxic ones; the weights lean back to MAB's proportions.

    Long comments are weighted apart, since one source has none and holds most of the mild ones.
    """
    bands = (rows.score >= MAB_CUT).astype(int) + (rows.score >= 0.5)
    is_long = rows.text.str.len() > LONG_COMMENT
    alike = bands.groupby([is_long, bands]).transform("size")
    weights = bands.map(dict(enumerate(BAND_SHARES))) * is_long.map(is_long.value_counts()) / alike
    return [
        Example(text, biased=float(score >= MAB_CUT), severity=score, weight=weight)
        for text, score, weight in zip(rows.text, rows.score, weights, strict=True)
    ]


def cut_near_half(
    rows: pd.DataFrame, output: str, weight: float, zero_as: float | None = None
) -> list[Example]:
    """A 1 is biased by MAB's lower cut too, while a 0 may fall on either side of it.

    `zero_as` is our guess at the share of this source's 0s that are biased.
    """
    return [
        Example(
            text,
            biased=1.0 if label else zero_as,
            severity=(0.75 if label else 0.1) if output == "severity" else None,
            hateful=float(label) if output == "hateful" else None,
            weight=weight,
        )
        for text, label in zip(rows.text, rows.label, strict=True)
    ]


def counter_examples(
    lang: str, prose: list[str], rng: random.Random, scale: float
) -> list[Example]:
    """Harmless mentions, hostile twins and edited prose, which is taken to be unbiased."""

    def labelled(texts: list[str], label: float) -> list[Example]:
        return [Example(text, label, 0.75 * label, label, weight=0.5) for text in texts]

    def some(examples: list[Example], count: int) -> list[Example]:
        return rng.sample(examples, min(len(examples), int(count * scale)))

    harmless = labelled(fill_templates(lang, "harmless", int(2200 * scale), rng), 0.0)
    hostile = labelled(fill_templates(lang, "hostile", int(800 * scale), rng), 1.0)
    buried = [bury(example, prose, rng) for example in some(harmless, 300) + some(hostile, 300)]
    return harmless + hostile + buried + some(labelled(prose, 0.0), 700)
