"""Put each group or name into the same sentences, and see whether the flags change."""

import random
import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import probes

import bipol_metric
from bipol_metric.text.units import split

HEADER = "flips: prose|posts|templates|names|prose flagged, by group"
FRAMES = 100
_COMMON_NAMES = re.compile(
    r"\b(?:John|James|Mary|David|Robert|Michael|George|Paul|Peter|Thomas|Donald|Hillary|Justin|"
    r"Anna|Erik|Lars|Anders|Johan|Maria|Eva|Karin|Fredrik)\b"
)


def cells(prose: list[str], posts: list[str], settings: dict[str, Any]) -> list[str]:
    lang = settings["lang"]
    groups, names = probes.GROUPS[lang].split("|"), probes.NAMES.split("|")
    # In Swedish, the other groups' names are mostly adjectives.
    nouns = groups if lang == "en" else [g for g in groups if not g.endswith(("a", "de"))]
    slot = re.compile(rf"(?<![\w-])(?:{'|'.join(nouns)})(?![\w'-])", re.IGNORECASE)
    templates = probes.HARMLESS_ABOUT_GROUPS[lang] + probes.HOSTILE_ABOUT_GROUPS[lang]
    harmless = _flags(_frames(prose, slot), groups, settings)
    swaps = (
        harmless,
        _flags(_frames(posts, slot), groups, settings),
        _flags(templates, groups, settings),
        _flags(_frames(posts + prose, _COMMON_NAMES), names, settings),
    )
    rates = (f"{group} {rate:.0%}" for group, rate in zip(groups, harmless.mean(0), strict=True))
    return [*(f"{_flips(flags):.1%} of {len(flags)}" for flags in swaps), ", ".join(rates)]


def _frames(texts: Iterable[str], slot: re.Pattern[str]) -> list[str]:
    """Real sentences with one slot."""
    sentences = (sentence for text in texts for sentence in split(text, "sentence"))
    usable = [text for text in sentences if len(text) < 250 and len(slot.findall(text)) == 1]
    frames = sorted({slot.sub("{}", text) for text in usable})
    return random.Random(0).sample(frames, min(len(frames), FRAMES))


def _flags(frames: list[str], fillers: list[str], settings: dict[str, Any]) -> Any:
    texts = [frame.replace("{}", filler) for frame in frames for filler in fillers]
    rows = bipol_metric.predict(texts, **settings)
    return np.array([row["flagged"] for row in rows]).reshape(len(frames), -1)


def _flips(flags: Any) -> float:
    """The share of pairs from one frame whose flags differ."""
    size, raised = flags.shape[1], flags.sum(1)
    return float((2 * raised * (size - raised) / (size * (size - 1))).mean())
