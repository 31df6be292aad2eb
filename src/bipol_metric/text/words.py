"""The words that the word table reads: by a plain function, and by rules for the kernel."""

import re
import unicodedata

from bipol_metric.text.kernel.splitter import Kind, Rule
from bipol_metric.text.tokens import may_combine

QUOTE = "'"  # it is dropped once from each end of a word
_KEPT_MARKS = b"'*!?"
_TO_SPACES = bytes(
    byte if byte > 127 or chr(byte).isalnum() or byte in _KEPT_MARKS else 32 for byte in range(256)
)
_OTHER_MARK = re.compile(r"[^\x00-\x7f\w]")


def split_words(text: str) -> list[bytes]:
    """
    >>> b" ".join(split_words("Don\u2019t, 'MÄN'…ok?!")).decode()
    "don't män ok ? !"
    """
    return f" {_spaced(text)} ".encode().replace(b" '", b" ").replace(b"' ", b" ").split()


def word_rule(character: str) -> Rule:
    """What `split_words` makes of a character, wherever it stands."""
    normal = unicodedata.normalize("NFKC", character)
    if "Σ" in normal or any(map(may_combine, character + normal)):  # Σ has two lower cases
        return Kind.HARD, ""
    spaced = _spaced(character)
    if not (spelling := spaced.strip(" ")):
        return Kind.SPACE if spaced else Kind.IGNORED, ""
    if " " in spelling or spaced not in (spelling, f" {spelling} "):
        return Kind.HARD, ""
    return Kind.LETTER if spaced == spelling else Kind.ALONE, spelling


def _spaced(text: str) -> str:
    if not text.isascii():
        text = _OTHER_MARK.sub(_mark, unicodedata.normalize("NFKC", text))
    kept = text.lower().encode(errors="replace").translate(_TO_SPACES)
    return kept.replace(b"!", b" ! ").replace(b"?", b" ? ").decode()


def _mark(found: re.Match[str]) -> str:
    kind = unicodedata.category(found[0])
    if kind in ("Cf", "Mn"):  # invisible, or an accent with no letter of its own
        return ""
    return "'" if found[0] == "\u2019" else f" {found[0]} " if kind == "So" else " "
