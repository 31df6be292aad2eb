"""Errors that the user can mend."""

import reprlib
from importlib.util import find_spec

_BRIEF = reprlib.Repr()
_BRIEF.maxstring = _BRIEF.maxother = 60


class BipolError(ValueError):
    """Bad input or settings. The message names the cause."""


class MissingExtraError(BipolError, ImportError):
    """An optional dependency is not installed."""


def brief(value: object) -> str:
    """A user's value, short and escaped enough to quote in a message."""
    return _BRIEF.repr(value)


def require_extra(extra: str, purpose: str, *modules: str) -> None:
    if not all(map(find_spec, modules)):
        raise MissingExtraError(
            f"{purpose} needs the '{extra}' extra. "
            f'In your clone of bipol, run: pip install ".[{extra}]"'
        )


def first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__
