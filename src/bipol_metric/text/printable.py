"""Users' text, made safe and short enough to show."""


def printable(text: str) -> str:
    r"""Spell out control characters, so that a user's text cannot steer the terminal.

    >>> print(printable("män\x1b[2J"))
    män\x1b[2J
    """
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def shorten(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 3]}..."
