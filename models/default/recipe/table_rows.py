"""What the word table learns from: gold labels, and both networks' answers on other texts."""

import random
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pandas as pd

from bipol_metric.classifiers.builtin.word_table import split_words
from bipol_metric.system import bundled

from . import mixture
from .answers import Encoder
from .examples import CodeSwitcher, Example, mention_groups, read_phrases

FORUM_TEXTS = "swedish/absabank_imm.parquet"  # optional; only its texts are used
MAX_WORDS = 90_000
_LONGEST_WORD = 30


def vocabulary(data: Path) -> list[bytes]:
    """Swedish words count for more, since there is far less Swedish text."""
    counts: Counter[bytes] = Counter()
    for path in sorted(data.glob("train/*.parquet")):
        for text in mixture.read_training_set(data, path.stem).text:
            counts.update(set(split_words(text)))
    tables = [pd.read_parquet(data / name) for name in (mixture.PARALLEL, mixture.DICTIONARY)]
    for text in (text for table in tables for text in table.en):
        counts.update(set(split_words(text)))
    for text in [*(text for table in tables for text in table.sv), *_forum_texts(data)]:
        counts.update(dict.fromkeys(split_words(text), 3))
    chosen = [path.read_text(encoding="utf-8") for path in sorted(bundled.LEXICA.glob("*/*.txt"))]
    chosen += [str(read_phrases(lang)) for lang in ("en", "sv")]
    counts.update(dict.fromkeys(split_words(" ".join(chosen)), 5))
    ranked = sorted(counts, key=lambda word: (-counts[word], len(word), word))
    usable = [word for word in ranked if counts[word] > 2 and len(word) <= _LONGEST_WORD]
    return [b"", *usable[:MAX_WORDS]]


def ask_encoder(data: Path, encoder: Encoder, seed: int, scale: float) -> dict[str, float]:
    """The student's probabilities for the kinds of text that the teacher does not know."""
    rng = random.Random(seed)
    dynahate = mixture.read_training_set(data, "dynahate")
    parallel = pd.read_parquet(data / mixture.PARALLEL)

    def some(pool: list[str], size: int) -> list[str]:
        return rng.sample(pool, min(len(pool), int(size * scale)))

    texts = [
        *some(mixture.sentences(_forum_texts(data)), 7000),
        *some(list(parallel[parallel.source == "eurogest-mt"].en), 2000),
        *some([text for text in dynahate[dynahate.label == 0].text if len(text) < 80], 6000),
    ]
    for lang, size in (("en", 9000), ("sv", 5000)):
        everyday = list(parallel[parallel.source == "tatoeba"][lang])
        texts += some(mention_groups(lang, everyday, rng), size)

    return dict(zip(texts, encoder(texts), strict=True))


def examples(
    data: Path,
    taught: mixture.Comments,
    answers: dict[str, float],
    rng: random.Random,
    scale: float,
) -> list[Example]:
    """One epoch. Each call switches other words to Swedish."""
    comments, posts, dynahate, edos = (
        mixture.read_training_set(data, name) for name in mixture.TRAINING_SETS
    )
    parallel = pd.read_parquet(data / mixture.PARALLEL)
    dictionary = pd.read_parquet(data / mixture.DICTIONARY)
    switch = CodeSwitcher(zip(dictionary.en, dictionary.sv, strict=True))
    toxic = comments[(comments.label == 1) & ~comments.text.isin(row.text for row in taught.scored)]
    dynahate = dynahate[~dynahate.text.isin(answers)]

    rows = [
        *taught.scored,
        *taught.unscored,
        *mixture.cut_near_half(toxic, "severity", weight=0.15),
        *mixture.cut_near_half(posts, "severity", weight=0.2, zero_as=0.2),
        *mixture.cut_near_half(dynahate, "hateful", weight=0.1, zero_as=0.3),
        *mixture.cut_near_half(edos[edos.label == 1], "hateful", weight=0.1),
        *(Example(text, answer, weight=0.7) for text, answer in answers.items()),
    ]
    rows = [replace(row, text=switch(row.text, rng)) if rng.random() < 0.3 else row for row in rows]
    rows += [replace(row, text=switch(row.text, rng)) for row in taught.scored]
    rows += [
        Example(swedish, answers[english], weight=0.5)
        for english, swedish in zip(parallel.en, parallel.sv, strict=True)
        if english in answers
    ]
    edited = parallel[parallel.source.isin(mixture.EDITED_PROSE_SOURCES)]
    everyday = parallel[parallel.source == "tatoeba"]
    # More Swedish, in which words such as "hit" and "slut" are harmless.
    for lang, size in (("en", 4000), ("sv", 14_000)):
        rows += mixture.counter_examples(lang, list(edited[lang]), rng, 2 * scale)
        sentences = rng.sample(list(everyday[lang]), min(len(everyday), size))
        rows += [Example(text, 0.03, weight=0.2) for text in sentences]
    return rows


def _forum_texts(data: Path) -> list[str]:
    return list(pd.read_parquet(data / FORUM_TEXTS).text) if (data / FORUM_TEXTS).exists() else []
