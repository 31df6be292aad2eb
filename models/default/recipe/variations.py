"""New texts from old ones: templates filled in, groups swapped and words misspelt."""

import random
import re
import tomllib
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from . import groups
from .examples import Example

OFTEN_NAMED_SHARE = 0.6  # of the groups put in; the labelled sets lean most on those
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


def fill_templates(
    lang: str, kind: str, count: int, rng: random.Random, templates: Sequence[str] = ()
) -> list[Example]:
    """Draw "harmless" or "hostile" sentences. One that is hostile to a name is not prejudiced."""
    phrases, examples = read_phrases(lang), []
    for _ in range(count):
        many, one, filed = rng.choice(group_names(lang))
        template = rng.choice(templates or phrases[kind])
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


def with_two_groups(lang: str, templates: Sequence[str], rng: random.Random) -> list[Example]:
    """Half of the time the groups share an axis, so that only the grammar tells them apart."""
    political = groups.named(["political"])
    names = [(many, filed) for many, _, filed in group_names(lang) if filed - political]
    examples = []
    for template in templates:
        attacked, filed = rng.choice(names)
        axis = groups.named(groups.NAMES[at].split("_")[0] for at in filed)
        others = [entry for entry in names if not entry[1] & filed]
        alike = [entry for entry in others if entry[1] & axis]
        other, _ = rng.choice(rng.choice([alike or others, others]))
        text = template.format(attacked=attacked, other=other)
        examples.append(Example(text, lang, prejudice=1.0, attacked=tuple(sorted(filed))))
    return examples


def names_a_group(text: str, lang: str) -> bool:
    return bool(_swappable(lang, first_names=False)[0].search(text))


def with_other_group(
    example: Example, rng: random.Random, first_names: bool = False
) -> Example | None:
    """One of the groups that the text names is replaced, or None if it names none."""
    pattern, known = _swappable(example.lang, first_names=first_names)
    found = [form.lower() for form in pattern.findall(example.text)]
    if not found or example.prompt:
        return None
    chosen = rng.choice(found)
    kind, old = known[chosen]
    often = rng.random() < OFTEN_NAMED_SHARE
    name = rng.choice(
        [name for name in _names(example.lang, kind, often) if name.lower() != chosen]
    )
    text = pattern.sub(lambda form: name if form[0].lower() == chosen else form[0], example.text)
    attacked = set(example.attacked)
    if attacked & old:
        attacked = attacked - old | known[name.lower()][1]
    elif len(set(found)) == 1:  # the target may be named in a way that we can't read
        attacked = set()
    return replace(example, text=text, attacked=tuple(sorted(attacked)))


@cache
def _names(lang: str, kind: str, often_named: bool) -> list[str]:
    """Abuse of a party's followers is a close call, so no label carries over to them."""
    known, phrases = _swappable(lang, first_names=True)[1], read_phrases(lang)
    names = [name for name, (its_kind, _) in known.items() if its_kind == kind]
    often = [name for name in names if name in phrases["often_named"]] if often_named else []
    return [name for name in often or names if not known[name][1] & groups.named(["political"])]


@cache
def _swappable(
    lang: str, *, first_names: bool
) -> tuple[re.Pattern[str], dict[str, tuple[str, groups.Groups]]]:
    """Each name has a kind, such as "many", and can stand for the others of that kind."""
    phrases = read_phrases(lang)
    kinds = phrases["swappable"] | {"name": phrases["first_names"] if first_names else []}
    known = {
        form.lower(): (kind, groups.mentioned(form, lang))
        for kind, forms in kinds.items()
        for form in forms
    }
    for many, one, filed in group_names(lang):
        known |= {many.lower(): ("many", filed), one.lower(): ("one", filed)}
    names = "|".join(map(re.escape, sorted(known, key=len, reverse=True)))
    fixed = "|".join(map(re.escape, phrases["no_group"]))
    return re.compile(rf"(?<![\w-])(?!{fixed})(?:{names})(?![\w'-])", re.IGNORECASE), known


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
