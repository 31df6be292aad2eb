"""Text as the paper's checkpoints saw it in training."""

import re

# Each pattern is tried only where a run of non-space characters starts, which keeps it linear.
_ADDRESS = re.compile(r"(?<!\S)(?=\S*?(?:@\w[\w-]{0,62}\.\w|https?://|www\.))\S+")
_DIGITS_AND_MARKS = re.compile(r"[^\w\s.]|[\d_]")
_IP_ADDRESS = re.compile(r"\b\d{1,3}(?:\.\d{1,3}){3}\b")


def clean_like_authors(text: str) -> str:
    """Lower case, without addresses, digits or punctuation other than full stops.

    >>> clean_like_authors("He'd gone, at 9! See https://example.org/a or a@example.org now.")
    'he d gone at see or now.'
    """
    text = _IP_ADDRESS.sub(" ", _ADDRESS.sub(" ", text.lower()))
    return " ".join(_DIGITS_AND_MARKS.sub(" ", text).split())
