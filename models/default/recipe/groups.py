"""The groups that the target head tells apart, and which of them a row attacks."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

Groups = frozenset[int]

_WORDS = tomllib.loads(Path(__file__).with_name("group_words.toml").read_text(encoding="utf-8"))
NAMES: list[str] = list(_WORDS["en"])  # as the lexica name them: <axis>_<type>
_WORD = re.compile(r"[^\W_]+")
_LONGEST_TERM = 3  # words
# Named in passing far more often than attacked.
_BYSTANDERS = ("gender_male", "age_young")
# The sources' own names for targets, where the lexicon can't read them.
_CODES = {
    "racial_black": "bla african bla.wom bla.man blawom blaman",
    "gender_female": "wom",
    "religious_muslim": "mus mus.wom muswom",
    "gender_trans": "gendermin trans",
    "orientation_gay": "gay.man gay.wom gayman gaywom",
    "orientation_queer": "bis lgbtqa",
    "nationality_immigrant": "immig ref for asylum asy",
    "disability": "dis disability",
    "racial_latino": "hisp mex mexwom",
    "racial_asian": "asi asi.south asi.chin asi.east asi.pak asi.wom asi.man asi.east.chin "
    "asi.south.pak asiwom asiman",
    "racial_of_color": "non.white mixed.race mix.race ethmin ethnic.minority minority",
    "racial_roma": "trav",
    "racial_indigenous": "indig indig.wom indigwom abo",
    "racial_white": "caucasian",
    "class_working": "wc",
    "age_old": "old.people",
    "nationality_european": "pol eastern.europe europe.east nat.poland nat.germany nat.france "
    "nat.ireland nat.russia nat.wales",
}
_BY_CODE = {code: name for name, codes in _CODES.items() for code in codes.split()}


def named(names: Iterable[str]) -> Groups:
    """Each name is a group, such as "age_old", or stands for all of an axis."""
    wanted = set(names)
    return frozenset(at for at, name in enumerate(NAMES) if {name, name.split("_")[0]} & wanted)


def mentioned(text: str, lang: str) -> Groups:
    words, terms = _WORD.findall(text.lower()), _terms(lang)
    sizes = range(1, _LONGEST_TERM + 1)
    phrases = ("_".join(words[at : at + size]) for at in range(len(words)) for size in sizes)
    return frozenset(group for phrase in phrases for group in terms.get(phrase, ()))


@cache
def _terms(lang: str) -> dict[str, list[int]]:
    terms: dict[str, list[int]] = {}
    for name, listed in _WORDS[lang].items():
        for term in listed.split():
            terms.setdefault(term, []).append(NAMES.index(name))
    return terms


@cache
def from_source(cell: str) -> Groups:
    """A source's `target`: codes or words, several with bars between."""
    parts = [part.strip() for part in re.split("[|,]", cell.lower())]
    found = (
        named([_BY_CODE[part]]) if part in _BY_CODE else mentioned(part, "en") for part in parts
    )
    return Groups().union(*found)


def attacked(stated: Groups, in_text: Groups) -> tuple[int, ...]:
    """What the source states, narrowed to the groups that the text names; or else those."""
    return tuple(sorted(stated & in_text or stated or in_text - named(_BYSTANDERS)))
