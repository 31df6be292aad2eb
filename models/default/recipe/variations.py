"""New texts from old ones: templates filled in, groups swapped and words misspelt."""

import random
import re
import tomllib
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from . import groups
from .examples import Example

_LONG_WORD = re.compile(r"[^\W\d_]{4,}")
_LOOKALIKES = str.maketrans("aeios", "@3!0$")


@cache
def read_phrases(lang: str) -> dict[str, Any]:
    path = Path(__file__).with_name(f"phrases_{lang}.toml")
    return tomllib.loads(path.read_text(encoding="utf-8"))


@cache
def group_names(lang: str) -> list[tuple[str, str, groups.Groups]]:
    """Each group's plural, its singular with an article, and where the lexicon files it."""
    forms = read_phrases(lang)["groups"]
    filed = [groups.mentioned(", ".join(pair), lang) for pair in forms]
    return [
        (many, one, found - groups.named(["gender_female", "gender_male"]) or found)
        for (many, one), found in zip(forms, filed, strict=True)
    ]


def fill_templates(lang: str, kind: str, count: int, rng: random.Random) -> list[Example]:
    """Draw "harmless" or "hostile" sentences. One that is hostile to a name is not prejudiced."""
    phrases, examples = read_phrases(lang), []
    for _ in range(count):
        many, one, filed = rng.choice(group_names(lang))
        template = rng.choice(phrases[kind])
        adjective, name = rng.choice(phrases["adjectives"]), rng.choice(phrases["names"])
        text = template.format(many=many, one=one, adjective=adjective, name=name)
        prejudiced = kind == "hostile" and "{name}" not in template
        examples.append(
            Example(
                text.rstrip(".") if rng.random() < 0.3 else text,
                lang,
                prejudice=float(prejudiced),
                attacked=tuple(sorted(filed)) if prejudiced and "{adj" not in template else (),
                biased=float(kind == "hostile"),
                mab_weight=0.5,
            )
        )
    return examples


def with_other_group(example: Example, rng: random.Random) -> Example | None:
    """None unless the text names just one of the groups that can be swapped."""
    pattern, known = _swappable(example.lang)
    found = {form.lower() for form in pattern.findall(example.text)}
    if len(found) != 1 or example.prompt:
        return None
    number, old = known[found.pop()]
    # Abuse of a party's followers is a close call, so it does not carry over.
    choices = [
        entry for entry in group_names(example.lang) if entry[2] - groups.named(["political"])
    ]
    *forms, new = rng.choice(choices)
    was_target = old and set(example.attacked) & old
    text = pattern.sub(forms[number], example.text)
    return replace(example, text=text, attacked=tuple(sorted(new)) if was_target else ())


@cache
def _swappable(lang: str) -> tuple[re.Pattern[str], dict[str, tuple[int, groups.Groups]]]:
    known = {
        form.lower(): (number, filed)
        for *forms, filed in group_names(lang)
        for number, form in enumerate(forms)
    }
    longest_first = "|".join(map(re.escape, sorted(known, key=len, reverse=True)))
    return re.compile(rf"(?<![\w-])(?:{longest_first})(?![\w'-])", re.IGNORECASE), known


def misspelt(example: Example, rng: random.Random) -> Example:
    """One word with a slip or a disguise."""
    words = list(_LONG_WORD.finditer(example.text))
    if not words:
        return example
    found = rng.choice(words)
    word, start, end = found[0], *found.span()
    at = rng.randrange(1, len(word) - 1)
    head, letter, tail = word[:at], word[at], word[at + 1 :]
    changed, start = rng.choice(
        [
            (head + tail, start),
            (head + tail[0] + letter + tail[1:], start),
            (f"{head} {letter}{tail}", start),
            (head + "*" + tail, start),
            (head + letter.translate(_LOOKALIKES) + tail, start),
            (word, max(0, start - 1)),
        ]
    )
    return replace(example, text=example.text[:start] + changed + example.text[end:])


def joined(first: Example, second: Example) -> Example:
    """Two texts as one, of which at most one is prejudiced. It teaches whom the text attacks."""
    decisive = max(first, second, key=lambda example: example.prejudice or 0)
    biased = max(first.biased or 0, second.biased or 0)
    end = "" if first.text.rstrip()[-1:] in '.!?"' else "."
    return replace(decisive, text=f"{first.text}{end} {second.text}", biased=biased, twin=None)
