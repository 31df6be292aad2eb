"""The supported languages, and signs that a text is not what the settings expect."""

import re

from bipol_metric.system.errors import BipolError, brief

LANGUAGES = {"en": "English", "sv": "Swedish"}
AUTO = "auto"

# Frequent words that the other language lacks.
FUNCTION_WORDS = {
    "en": "the and of to is are was that it you this with not have they he she we my be were what",
    "sv": "och att det är som på inte jag av för har till den ett om hon han vi kan från så sig "
    "alla ska här med de du en också eller när mycket",
}
# For texts too short to have any of those. Such a word often ends its text, with a mark.
_HINT_WORDS = {
    "en": "a an in on no not yes so go do don't can't i'm it's you're your our their his her him "
    "them us who why how all very good nice great thanks thank please sorry hello hate love like "
    "people women woman girls boys guys stupid lazy should never always out back home get up off",
    "sv": "ja nej hej tack bra dig mig oss dem dom sina hans hennes hur vad vem vill skulle borde "
    "hade blir kommer aldrig alltid ingen inga inget bara lite ganska verkligen helt nog ju nu ut "
    "hem upp igen kanske precis okej visst grattis snyggt kul fint vackert roligt trevligt dumma "
    "korkad korkade lata hatar gillar tycker vet tror ser ger tar pratar luktar ljuger suger skit "
    "kvinnor kvinnan kvinna kvinnorna tjejer killar barnen invandrare muslimer judar svenskar "
    "idioter flyktingar sverige svenska idag imorgon morgon natt ses sluta stick kom",
}
HINTS = {
    word + mark: lang
    for lang, words in _HINT_WORDS.items()
    for word in words.split()
    for mark in ("", *".,!?")
}
_SWEDISH_LETTER = re.compile("[åäö]")
_WORD_SETS = {lang: frozenset(words.split()) for lang, words in FUNCTION_WORDS.items()}
# å, ä, ö, Å, Ä, Ö and é as UTF-8 read as Windows-1252, and the mark of a failed decoding.
_GARBLED = re.compile("Ã[¥¤¶…„\u2013©]|\ufffd")
# Cyrillic, Greek or Chinese read as a Western encoding: three different rare characters in a row.
_RARE = "[^\0-\x7fåäöÅÄÖéü\u2018\u2019“”«»\u2013—…€£\u00a0]"
OTHER_SCRIPT = re.compile(rf"({_RARE})(?!\1)({_RARE})(?!\1|\2){_RARE}")


def check_language(lang: object, may_be_auto: bool = False) -> None:
    if not isinstance(lang, str) or not (lang in LANGUAGES or (may_be_auto and lang == AUTO)):
        known = " or ".join(f"{code!r} ({name})" for code, name in LANGUAGES.items())
        known += f", or {AUTO!r} for a mix" if may_be_auto else ""
        raise BipolError(f"Unknown language {brief(lang)}: use {known}.")


def guess_language(words: set[str]) -> str | None:
    """The language with more function words among these lower-case words, or else with hints.

    >>> [guess_language(set(text.split())) for text in ("jävla idiot", "go home!", "pizza")]
    ['sv', 'en', None]
    """
    lead = len(words & _WORD_SETS["en"]) - len(words & _WORD_SETS["sv"])
    if not lead:
        hints = {HINTS.get(word) or (_SWEDISH_LETTER.search(word) and "sv") for word in words}
        lead = ("en" in hints) - ("sv" in hints)
    return None if lead == 0 else "en" if lead > 0 else "sv"


def looks_garbled(text: str) -> bool:
    return not text.isascii() and _GARBLED.search(text) is not None
