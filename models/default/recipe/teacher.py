"""A larger English network learns from the scored comments, and labels the others."""

import logging
import random
from dataclasses import replace
from pathlib import Path

import pandas as pd
import torch

from bipol_metric.text import units

from . import mixture
from .answers import Encoder
from .examples import Example
from .fit import save_whole
from .network import HINT_WIDTH, Network, main_directions

GOLD_SHARE = 0.4  # of a scored comment's target; a few raters' votes are noisy
PREVIOUS_SHARE = 0.35  # of the logit; two unlike networks together beat either
PASSAGE_CHARACTERS = 400
_CHECKPOINT_TEXTS = 4000

log = logging.getLogger(__name__)


def build_stages(data: Path, seed: int, scale: float) -> list[mixture.Stage]:
    """Two passes. Plainly toxic comments are easy, so each pass gets only some of them."""
    comments = mixture.read_training_set(data, "civil_comments")
    comments = comments.sample(frac=min(1.0, scale), random_state=seed)
    scored = comments[comments.score.notna()].head(mixture.MAX_SCORED_ROWS)
    toxic = scored[scored.score >= 0.5]
    harmless = comments[(comments.source == "civil_comments/clear_cut") & (comments.label == 0)]
    return [
        mixture.Stage(
            mixture.scored_examples(pd.concat([scored.drop(toxic.index), toxic[turn::3]]))
            + mixture.cut_near_half(harmless[turn::2], "severity", weight=1.0, zero_as=0.0),
            pairs=[],
        )
        for turn in range(2)
    ]


def choose_rows(data: Path, seed: int, scale: float) -> mixture.Comments:
    """The comments for the teacher to label."""
    rng = random.Random(seed)

    def some(texts: list[str], count: int, weight: float) -> list[Example]:
        chosen = rng.sample(texts, min(len(texts), int(count * scale)))
        return [Example(text, weight=weight) for text in chosen]

    comments = mixture.read_training_set(data, "civil_comments")
    scored = comments[comments.score.notna()]
    scored = scored.sample(
        min(len(scored), int(mixture.MAX_SCORED_ROWS * scale)), random_state=seed
    )
    # Plainly toxic comments teach more as sentences, many of which are borderline.
    whole = scored.drop(scored[scored.score >= 0.5].index[::2])
    rest = comments.drop(whole.index)
    mild = rest[rest.label == 0].text
    is_long = mild.str.len() > PASSAGE_CHARACTERS
    return mixture.Comments(
        mixture.scored_examples(whole),
        [
            *some(list(mild[~is_long]), 9000, weight=0.8),
            *some([part for text in mild[is_long] for part in _passages(text)], 9000, weight=0.7),
            *some(mixture.sentences(list(rest[rest.label == 1].text)), 24_000, weight=0.5),
        ],
    )


@torch.no_grad()
def label(
    teacher: Network, rows: mixture.Comments, cache: Path, previous: Encoder | None = None
) -> mixture.Comments:
    """`previous` is an earlier student, which gives a second opinion."""
    examples = [*rows.scored, *rows.unscored]
    texts = [example.text for example in examples]
    pooled = _pool(teacher, texts, cache)
    logits = teacher.head(pooled)
    if previous is not None:
        logits[:, 0].lerp_(torch.tensor(previous(texts)).logit(eps=1e-6), PREVIOUS_SHARE)
    verdicts, hints = logits.sigmoid(), main_directions(pooled, HINT_WIDTH)

    def blend(gold: float | None, guess: float) -> float:
        return guess if gold is None else GOLD_SHARE * gold + (1 - GOLD_SHARE) * guess

    taught = [
        replace(
            example,
            biased=blend(example.biased, biased),
            severity=blend(example.severity, severity),
            hint=tuple(hint),
        )
        for example, (biased, severity, _), hint in zip(
            examples, verdicts.tolist(), hints.tolist(), strict=True
        )
    ]
    return mixture.Comments(taught[: len(rows.scored)], taught[len(rows.scored) :])


def _pool(teacher: Network, texts: list[str], cache: Path) -> torch.Tensor:
    known: dict[str, torch.Tensor] = torch.load(cache) if cache.exists() else {}
    new = [text for text in dict.fromkeys(texts) if text not in known]
    for start in range(0, len(new), _CHECKPOINT_TEXTS):
        part = new[start : start + _CHECKPOINT_TEXTS]
        known.update(zip(part, teacher.pool_all(part), strict=True))
        save_whole(known, cache)
        log.info("teacher: labelled %d/%d", start + len(part), len(new))
    return torch.stack([known[text] for text in texts])


def _passages(text: str) -> list[str]:
    """Runs of sentences about as long as a typical comment."""
    passages = [""]
    for sentence in units.split(text, "sentence"):
        if passages[-1] and len(passages[-1]) + len(sentence) > 0.75 * PASSAGE_CHARACTERS:
            passages.append("")
        passages[-1] = f"{passages[-1]} {sentence}".strip()
    return [passage for passage in passages if passage]
