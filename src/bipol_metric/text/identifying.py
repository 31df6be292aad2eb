"""Tell which language a text is in, for `lang="auto"`."""

import re
from functools import cache
from typing import Any

from bipol_metric.text.languages import guess_language

_INSPECTED_CHARACTERS = 300
_NO_LANGUAGE = re.compile(r"https?://\S+|[@#]\w+|&#?\w+;")
# Slang and dialects of English get these labels: Nigerian Pidgin, and "no language".
_NOT_FOREIGN = ("en", "sv", "pcm", "zxx")
# A text that is left out cannot be flagged, so it takes strong evidence to leave one out.
_FOREIGN_ODDS, _OVERWHELMING_ODDS, _SWEDISH_ODDS = 20, 1000, 3


def identify(text: str) -> str:
    """English or Swedish, and English in doubt, unless the text is surely in another language."""
    opening = _NO_LANGUAGE.sub(" ", text[:_INSPECTED_CHARACTERS]).lower()
    ranked: list[tuple[str, float]] = _identifier().rank(opening)
    (likeliest, chance), chances = ranked[0], dict(ranked)
    english, swedish = chances["en"], chances["sv"]
    odds = _FOREIGN_ODDS if chance > 0.5 else _OVERWHELMING_ODDS
    if likeliest not in _NOT_FOREIGN and chance > odds * max(english, swedish):
        return likeliest
    if max(english, swedish) > _SWEDISH_ODDS * min(english, swedish):
        return "sv" if swedish > english else "en"
    return guess_language(set(opening.split())) or "en"


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
