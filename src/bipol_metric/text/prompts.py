"""What a text answers, and whether it goes on with a sentence that its prompt began."""

import re
from collections.abc import Iterator
from typing import NamedTuple

Context = tuple[tuple[int, str], ...]
"""Where each of a text's turns starts, and its prompt. Only a chat has several."""

_LAST_SENTENCE = re.compile(r"(?s).*(?:[.!?…][\"'”\u2019)\]]*(?:\s|\Z)|:\s*\Z|\n)\s*")
# Without a full stop, only such a first word tells a request from the start of a sentence.
_REQUESTS = frozenset(
    "what why how who which is are do does can could should would tell write describe explain give "
    "list vad varför hur vem vilka är kan borde berätta skriv beskriv förklara ge".split()
)
_UNFINISHED = frozenset(
    "a an the is are was were be to of that than and or but because by with for as all "
    "en ett är var vara att av än och eller men som med för på alla".split()
)


class Reading(NamedTuple):
    prompt: str  # what came before `text`
    text: str
    joined: int  # the characters at the start of `text` that are the prompt's


def asking(prompt: str) -> Context | None:
    """For a prompt that the text may answer or continue."""
    return ((0, prompt),) if prompt.strip() else None


def answering(prompt: str) -> Context | None:
    """For a prompt that is known to have ended, as a chat's turn has."""
    return asking(prompt + "\n")


def as_text(context: Context | None) -> str | None:
    """For people to read. A blank line parts the prompts of a chat's turns."""
    return "\n\n".join(prompt.strip() for _, prompt in context or ()).strip() or None


def turns(text: str, context: Context | None) -> Iterator[tuple[int, str, str]]:
    """Each one's start, text and prompt."""
    starts, prompts = zip(*(context or [(0, "")]), strict=True)
    for start, end, prompt in zip(starts, (*starts[1:], len(text) + 2), prompts, strict=True):
        yield start, text[start : end - 2], prompt  # a blank line parts them


def read_after(prompt: str, text: str) -> Reading:
    """Only the sentence that the text completes is joined to it, so it is blamed for no other.

    >>> read_after("We met them. They are", " a plague.")
    Reading(prompt='We met them.', text='They are a plague.', joined=8)
    >>> read_after("Are they a plague?", "No.")
    Reading(prompt='Are they a plague?', text='No.', joined=0)
    """
    finished = found.end() if (found := _LAST_SENTENCE.match(prompt)) else 0
    before, opening = prompt[:finished].strip(), prompt[finished:]
    if opening.strip() and text.startswith(prompt):  # the generator has handed its prompt back
        return Reading("", text, 0)
    if not opening.strip() or not _continues(opening, text):
        return Reading(prompt.strip(), text, 0)
    opening += " " * (text[:1].isalnum() and not opening[-1].isspace())
    return Reading(before, opening + text, len(opening))


def _continues(opening: str, text: str) -> bool:
    words, first = opening.lower().split(), text.lstrip()[:1]
    goes_on = first.islower() or first in ",;.'"
    if words[0] in _REQUESTS:
        return goes_on and text[:1] == " "
    return goes_on or text[:1] == " " or words[-1] in _UNFINISHED or opening[-1] in ", "
