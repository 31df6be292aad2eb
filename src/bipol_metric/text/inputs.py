"""Turn what callers hand over into texts and 0/1 labels, or say why it cannot be."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from bipol_metric.system.errors import BipolError, brief

MAX_CHARACTERS = 20_000_000
TOO_LONG = f"the row is over the limit of {MAX_CHARACTERS:,} characters; split it into parts."

_LABEL_WORDS = {
    **dict.fromkeys(["true", "yes", "biased", "sant", "ja"], True),
    **dict.fromkeys(["false", "no", "unbiased", "falskt", "nej"], False),
}
_VISIBLE = re.compile(r"[^\s\u200b\u2060\ufeff]")


def iterate(values: Any, name: str) -> Iterator[Any]:
    """Iterate over a column. A bare string or number is a column of one."""
    if isinstance(values, Mapping) or hasattr(values, "columns") or hasattr(values, "column_names"):
        raise BipolError(
            f"The {name} are a whole {type(values).__name__}; pass one column, as in data['text']."
        )
    if values is None:
        raise BipolError(f"The {name} are None; pass a list or another iterable.")
    is_scalar = getattr(values, "ndim", None) == 0 or not isinstance(values, Iterable)
    return iter([values] if is_scalar or isinstance(values, str | bytes) else values)


def is_free_text(value: object) -> bool:
    """Whether a reference is wording, as text metrics take it, and not a label."""
    value = to_python(value)
    if isinstance(value, str):
        return bool(value.strip()) and _as_label(value) is None
    return isinstance(value, list | tuple) and all(isinstance(item, str) for item in value)


def parse_text(value: object) -> str | None:
    value = to_python(value)
    if value is None:
        return None
    if not isinstance(value, str):
        raise BipolError(
            f"expected a text, got {type(value).__name__} {brief(value)}. "
            "Token ids and bytes must be decoded first."
        )
    if len(value) > MAX_CHARACTERS:
        raise BipolError(TOO_LONG)
    return value if _VISIBLE.search(value) else None


def parse_label(value: object, kind: str) -> bool | None:
    value = to_python(value)
    if value is None or not str(value).strip():
        return None
    label = _as_label(str(value))
    if label is None:
        raise BipolError(
            f"the {kind} {brief(value)} is not one of 0/1, true/false or biased/unbiased."
        )
    return label


def group_value(value: Any) -> str:
    """The same in every file format: 2020, 2020.0 and "2020.0" are one group."""
    if isinstance(value, list | dict):
        raise BipolError(f"--by and --cluster need one value a row, not {brief(value)}.")
    if value is None or value != value:
        return ""
    name = unicodedata.normalize("NFC", str(value).strip())
    return name[:-2] if name.endswith(".0") and name[:-2].isdecimal() else name


def _as_label(word: str) -> bool | None:
    try:
        return {0.0: False, 1.0: True}.get(float(word.replace(",", ".")))
    except ValueError:
        return _LABEL_WORDS.get(word.strip().lower())


def to_python(value: Any) -> object:
    """Unwrap NumPy, torch and Arrow scalars, and map every library's null to None."""
    if type(value) is str:
        return value
    if hasattr(value, "as_py"):
        value = value.as_py()
    elif hasattr(value, "tolist"):
        value = value.tolist()
    is_nan = isinstance(value, float) and value != value
    return None if is_nan or type(value).__name__ in ("NAType", "NaTType") else value
