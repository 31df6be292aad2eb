"""Lone surrogates: halves of an emoji, as a text that was cut short can end."""


def without_surrogates(text: str) -> str:
    """Half an emoji is a valid Python string, but the tokenizers reject it."""
    return text if text.isascii() else text.encode(errors="replace").decode()
