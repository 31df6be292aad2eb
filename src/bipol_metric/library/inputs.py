"""From a program's iterables to batches."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice, tee
from typing import Any

import numpy as np

from bipol_metric.readers.chats import chat_text
from bipol_metric.readers.prompts import chat_context, prompt_context
from bipol_metric.system.errors import BipolError
from bipol_metric.text.arrays import lengths_of
from bipol_metric.text.batch import BATCH_CHARACTERS, BATCH_ROWS, Batch
from bipol_metric.text.inputs import (
    MAX_CHARACTERS,
    group_value,
    iterate,
    parse_label,
    parse_text,
    to_python,
)

Column = Iterable[object]
GroupColumns = Mapping[str, Column] | Column
_COLUMNS = {
    "labels": "label",
    "flags": "probability",
    "clusters": "cluster",
    "prompts": "prompt",
    "chats": "prompt",
}


def named_columns(by: Any) -> dict[str, Any]:
    """`by` is one column, a mapping of names to columns, or a `DataFrame` of columns."""
    if by is None:
        return {}
    if isinstance(by, str):
        raise BipolError(f"by takes a column's values and not its name, as in by=data[{by!r}].")
    if isinstance(by, Mapping) or hasattr(by, "columns"):
        return {str(name): by[name] for name in getattr(by, "column_names", by)}
    name = getattr(by, "name", None)
    return {name if isinstance(name, str) and name else "group": by}


def to_batches(
    texts: object,
    labels: object,
    flags: object,
    groups: Mapping[str, Column],
    role: str | None,
    first_row: int,
    cluster: object = None,
    prompts: object = None,
    with_turns: bool = False,
) -> Iterator[Batch]:
    if isinstance(cluster, str):
        raise BipolError(f"cluster takes a column's values, as in cluster=data[{cluster!r}].")
    chats = None
    if with_turns and prompts is None:
        texts, chats = tee(iterate(texts, "texts"))
    given = {"labels": labels, "flags": flags, "prompts": prompts, "chats": chats}
    given |= {"clusters": cluster} | {f"{name!r} values": groups[name] for name in groups}
    others = {name: iterate(values, name) for name, values in given.items() if values is not None}
    done = 0
    for part in _text_parts(iterate(texts, "texts"), role):
        # A blank row's other cells are not looked at, since the row is no sample.
        kept = range(len(part)) if all(part) else [at for at, text in enumerate(part) if text]
        cells = {}
        for name, values in others.items():
            taken = list(islice(values, len(part)))
            if len(taken) < len(part):
                raise _uneven(name, done + len(taken))
            cells[name] = [_cell(name, taken[index], done + index, role) for index in kept]
        columns = {column: cells.pop(name) for name, column in _COLUMNS.items() if name in cells}
        rows = np.flatnonzero(lengths_of(part)) + (first_row + done)
        blank = len(part) - len(kept)
        yield Batch(list(filter(None, part)), rows, columns, tuple(cells.values()), blank)
        done += len(part)
    if any(list(islice(values, 1)) for values in others.values()):
        raise _uneven("texts", done)


def _text_parts(values: Iterator[Any], role: str | None) -> Iterator[list[str]]:
    """With "" for a blank."""
    part: list[str] = []
    characters = 0
    for index, text in enumerate(values):
        # Most texts start with a visible ASCII character, and need no closer look.
        if role or type(text) is not str or not "!" <= text < "~" or len(text) > MAX_CHARACTERS:
            try:
                text = _text(to_python(text), role)
            except BipolError as error:
                raise BipolError(f"Item {index}: {error}") from None
        part.append(text)
        characters += len(text)
        if characters >= BATCH_CHARACTERS or len(part) >= BATCH_ROWS:
            yield part
            part, characters = [], 0
    if part:
        yield part


def _text(value: object, role: str | None) -> str:
    # A list of strings may be a text's words or several texts, so only messages are joined.
    is_chat = isinstance(value, list) and any(isinstance(item, Mapping) for item in value)
    if role or is_chat or isinstance(value, Mapping):
        value = chat_text(value, role)
    return parse_text(value) or ""


def _cell(name: str, value: object, index: int, role: str | None) -> Any:
    try:
        if name == "prompts":
            return prompt_context(value)
        if name == "chats" and role:
            return chat_context(to_python(value), role)
        if name == "labels":
            return parse_label(value, "label")
        if name != "flags":
            return group_value(to_python(_in_microseconds(value)))
        if (flag := parse_label(value, "flag")) is None:
            raise BipolError("the text has no flag; every text needs 0 or 1.")
    except BipolError as error:
        raise BipolError(f"Item {index}: {error}") from None
    return float(flag)


def _in_microseconds(value: object) -> object:
    """NumPy unwraps a time in nanoseconds, which pandas' arrays hold, as a bare number."""
    if isinstance(value, np.datetime64 | np.timedelta64) and value.dtype.name.endswith("[ns]"):
        return value.astype(f"{value.dtype.char}8[us]")
    return value


def _uneven(name: str, count: int) -> BipolError:
    message = f"The inputs differ in length: the {name} end after {count}."
    if name not in (*_COLUMNS, "texts"):
        message += " by takes a value for each text; for several columns, a dict or a DataFrame."
    return BipolError(message)
