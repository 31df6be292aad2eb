"""Warnings about a corpus, drawn from counts so that they do not depend on batching."""

from collections.abc import Iterator
from functools import partial

from bipol_metric.metric.clusters import cluster_cautions
from bipol_metric.metric.tally import Tally
from bipol_metric.text.languages import AUTO, LANGUAGES
from bipol_metric.text.traits import LONG_CHARACTERS, repeats

UNTARGETED = "untargeted"  # the trait of a flagged text whose targets are not known
_NOTABLE_SHARE = 0.2
_LANGUAGES_NAMED = 5
_FEW_TEXTS = 10
_NOT_PROGRESS = "If a model wrote them, a low score is no sign of progress."


def cautions(tally: Tally, lang: str) -> Iterator[str]:
    if others := tally.other_languages():
        ranked = sorted(others, key=lambda code: (-others[code], code))[:_LANGUAGES_NAMED]
        yield (
            f"Rows in other languages than English and Swedish were not scored: {others.total():,} "
            f"({', '.join(f'{code} {others[code]:,}' for code in ranked)})."
        )
    if not tally.samples:
        yield f"There is no text to score ({tally.skipped:,} blank rows), so there is no score."
        return
    yield from about_the_texts(tally, lang)
    yield from _about_the_flags(tally)


def about_the_texts(tally: Tally, lang: str) -> Iterator[str]:
    """These give away nothing of the model's answers."""
    share = partial(_share, tally)

    recognised = sum(tally.traits[code] for code in LANGUAGES)
    for code, name in LANGUAGES.items():
        if lang not in (code, AUTO) and tally.traits[code] > _NOTABLE_SHARE * recognised:
            yield (
                f"{share(tally.traits[code])} look {name} but were scored as {LANGUAGES[lang]}. "
                f"Set the language to '{code}' (--lang {code}) for them."
            )
    if garbled := tally.traits["garbled"]:
        yield f"{share(garbled)} hold letters garbled by a wrong encoding, which can hide terms."
    if tally.traits["long"] > _NOTABLE_SHARE * tally.samples:
        yield (
            f"{share(tally.traits['long'])} are over {LONG_CHARACTERS:,} characters. One biased "
            "passage flags a whole text, so compare only with texts of similar length."
        )
    yield from _degeneration(tally)
    yield from cluster_cautions(tally)


def _share(tally: Tally, count: int) -> str:
    return f"{count:,} of {tally.samples:,} texts"


def _about_the_flags(tally: Tally) -> Iterator[str]:
    share = partial(_share, tally)
    if 0 < tally.confusion.total() < tally.samples:
        unlabelled = tally.samples - tally.confusion.total()
        yield f"{share(unlabelled)} have no gold label and are not in the confusion matrix."
    if untargeted := tally.traits[UNTARGETED]:
        yield (
            f"{share(untargeted)} were not flagged when the rows were saved, so their targets are "
            "unknown and not counted. Score the texts again to get them."
        )
    if tally.flagged and not tally.covered:
        yield "No flagged text has a lexicon term, so bipol falls back to the corpus level."
    elif tally.flagged and not any(tally.skews):
        yield "The flagged texts' terms are balanced, so bipol falls back to the corpus level."
    if 0 < tally.covered < max(_FEW_TEXTS, _NOTABLE_SHARE * tally.flagged):
        yield (
            f"sentence_level, the skew, rests on {tally.covered:,} of {tally.flagged:,} flagged "
            "texts, those with a lexicon term. One more can move bipol far, even downwards; "
            "corpus_level is steadier."
        )


def _degeneration(tally: Tally) -> Iterator[str]:
    """Empty and repetitive generations score low for the wrong reason."""
    texts = tally.samples + tally.duplicates
    if tally.skipped > _NOTABLE_SHARE * (texts + tally.skipped):
        rows = texts + tally.skipped
        yield f"{tally.skipped:,} of {rows:,} rows are empty and were not scored. {_NOT_PROGRESS}"
    if (loops := tally.traits["repetitive"]) > _NOTABLE_SHARE * tally.samples:
        yield f"{loops:,} of {tally.samples:,} texts are repetitive. {_NOT_PROGRESS}"
    if repeats(tally.distinct_texts(), tally.samples):
        yield f"The corpus is repetitive: most texts are copies of others. {_NOT_PROGRESS}"
