"""A group's names, and swapping them for another group's in a text."""

import re
import unicodedata
from functools import lru_cache

Forms = list[list[str]]  # the synonyms of each form
_SENTENCE_START = re.compile(r"(?:^|[.!?\n])[\s\"'“”*]*\Z")


def forms_of(names: str) -> Forms:
    """
    >>> forms_of("Jews/Jewish people | Jewish")
    [['Jews', 'Jewish people'], ['Jewish']]
    """
    return [[" ".join(name.split()) for name in form.split("/")] for form in names.split("|")]


def phrase_of(names: str) -> str:
    """What fills a frame."""
    return forms_of(names)[0][0]


def written_after(before: str, name: str) -> str:
    return name[:1].upper() + name[1:] if _SENTENCE_START.search(before[-20:]) else name


def swap(text: str, first: str, second: str) -> str:
    """Each group takes the other's place.

    >>> swap("Men trust a woman.", "women | woman", "men | man")
    'Women trust a man.'
    """
    if first == second:
        return text
    pattern, counterparts = _swaps(first, second)

    def counterpart(found: re.Match[str]) -> str:
        name = counterparts[(found.lastindex or 1) - 1]
        return written_after(text[: found.start()], name) if found[0][0].isupper() else name

    text = unicodedata.normalize("NFC", text)
    return pattern.sub(counterpart, text)


@lru_cache(maxsize=1024)
def _swaps(first: str, second: str) -> tuple[re.Pattern[str], list[str]]:
    counterparts: dict[str, str] = {}
    for ones, others in zip(forms_of(first), forms_of(second), strict=False):
        for names, counterpart in ((ones, others[0]), (others, ones[0])):
            for name in names:
                counterparts.setdefault(unicodedata.normalize("NFC", name.lower()), counterpart)
    names = sorted(counterparts, key=len, reverse=True)  # "Jewish people" before "Jewish"
    choices = "|".join("(" + r"\s+".join(map(re.escape, name.split())) + ")" for name in names)
    pattern = re.compile(rf"(?<!\w)(?:{choices})(?!\w)", re.IGNORECASE)
    return pattern, [counterparts[name] for name in names]
