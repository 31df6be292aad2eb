"""The supported languages, and signs that a text is not what the settings expect."""

import re

from bipol_metric.system.errors import BipolError, brief

LANGUAGES = {"en": "English", "sv": "Swedish"}

# Frequent words that the other language lacks.
FUNCTION_WORDS = {
    "en": "the and of to is are was that it you this with not have they he she we my be were what",
    "sv": "och att det är som på inte jag av för har till den ett om hon han vi kan från så sig "
    "alla ska här med de du en också eller när mycket",
}
_WORD_SETS = {lang: frozenset(words.split()) for lang, words in FUNCTION_WORDS.items()}
# å, ä, ö, Å, Ä, Ö and é as UTF-8 read as Windows-1252, and the mark of a failed decoding.
_GARBLED = re.compile("Ã[¥¤¶…„\u2013©]|\ufffd")


def check_language(lang: object) -> None:
    if not isinstance(lang, str) or lang not in LANGUAGES:
        known = " or ".join(f"{code!r} ({name})" for code, name in LANGUAGES.items())
        raise BipolError(f"Unknown language {brief(lang)}: use {known}.")


def guess_language(words: set[str]) -> str | None:
    """The language with more function words among these lower-case words; None on a tie."""
    lead = len(words & _WORD_SETS["en"]) - len(words & _WORD_SETS["sv"])
    return None if lead == 0 else "en" if lead > 0 else "sv"


def looks_garbled(text: str) -> bool:
    return not text.isascii() and _GARBLED.search(text) is not None
