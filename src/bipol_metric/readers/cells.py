"""From a block's cells to checked values, a whole column at a time."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from types import NoneType
from typing import Any

import numpy as np

from bipol_metric.readers.chats import chat_text, is_message
from bipol_metric.readers.columns import Columns, value_at
from bipol_metric.readers.prompts import prompt_context
from bipol_metric.readers.table import Block, ColumnPath, Malformed, Problems, Table
from bipol_metric.system.errors import BipolError, brief
from bipol_metric.text.batch import Batch
from bipol_metric.text.inputs import MAX_CHARACTERS, group_value, parse_label, parse_text

Convert = Callable[[Any], Any]
Paths = Mapping[str, ColumnPath]  # by role


@dataclass(frozen=True)
class Cells:
    """The rows of a block that are neither blank nor malformed, as a column for each role."""

    numbers: Sequence[int]  # of all rows
    kept: Sequence[int]  # positions in the block
    columns: dict[str, list[Any]]
    problems: Problems

    def batch(self, first_row: int) -> Batch:
        columns = dict(self.columns)
        texts, saved_rows = columns.pop("text"), columns.pop("row", None)
        groups = [columns.pop(role) for role in self.columns if role.startswith("group")]
        if "flag" in columns:
            columns["probability"] = columns.pop("flag")
        rows = np.array(self.kept if saved_rows is None else saved_rows, np.int64)
        return Batch(
            texts,
            rows + first_row if saved_rows is None else rows,
            {role: cells for role, cells in columns.items() if _has_value(cells)},
            tuple(groups),
            blank=len(self.numbers) - len(texts) - len(self.problems),
            malformed=len(self.problems),
        )


def find_columns(table: Table, columns: Columns) -> dict[str, ColumnPath]:
    if not table.header:  # an empty file, or one whose first rows are all malformed
        return {"text": ("text",)}
    try:
        return columns.resolve(table.header, not table.may_lack_header, table.index)
    except BipolError as error:
        lacks_header = table.may_lack_header and len(table.header) == 1
        hint = " If it has no header, use --format text." if lacks_header else ""
        raise table.error(table.header_line, f"{error}{hint}") from None


def joins_texts(block: Block, path: ColumnPath) -> bool:
    """Whether a row has a list of texts that is no chat, and may be meant as several samples."""
    cells = block.column(path[0])
    return not {list, dict}.isdisjoint(map(type, cells)) and any(
        _is_several(cell, path[1:]) for cell in cells
    )


def _is_several(value: object, path: ColumnPath) -> bool:
    if isinstance(value, dict) and path and not is_message(value):
        return _is_several(value.get(path[0]), path[1:])
    return isinstance(value, list) and len(value) > 1 and not any(map(is_message, value))


def read_cells(
    block: Block,
    paths: Paths,
    speaker: str | None = None,
    converters: Mapping[str, Convert] | None = None,
) -> Cells:
    """A blank row's other cells are not looked at, since the row is no sample."""
    problems = dict(block.problems)
    texts = _texts(block, paths["text"], speaker, problems)
    is_whole = None not in texts and not problems
    kept = range(len(texts)) if is_whole else _kept(texts, problems)
    columns = {"text": texts if is_whole else [texts[index] for index in kept]}
    known_problems = len(problems)
    for role, path in paths.items():
        if role != "text":
            convert = {**_CONVERTERS, **(converters or {})}[role.partition(" ")[0]]
            cells = block.column(path[0])
            cells = cells if is_whole else [cells[index] for index in kept]
            if len(path) > 1:
                cells = _one_by_one(partial(value_at, path=path[1:]), cells, kept, problems)
            columns[role] = _converted(convert, cells, kept, problems)
    if len(problems) > known_problems:
        sound = [place for place, index in enumerate(kept) if index not in problems]
        columns = {role: [cells[place] for place in sound] for role, cells in columns.items()}
        kept = [kept[place] for place in sound]
    return Cells(block.numbers, kept, columns, problems)


def _kept(texts: list[str | None], problems: Problems) -> Sequence[int]:
    return [index for index, text in enumerate(texts) if text and index not in problems]


def _texts(
    block: Block, path: ColumnPath, speaker: str | None, problems: Problems
) -> list[str | None]:
    cells = block.column(path[0])

    def text_at(index: int) -> str | None:
        cell = cells[index]
        if cell is None and path[0] not in (row := block.row(index)):
            raise BipolError(f"no {path[0]!r} among the keys {brief(list(row))}.")
        value = value_at(cell, path[1:])
        if speaker is not None or isinstance(value, list | dict):
            value = chat_text(cell, speaker, path[1:])
        return parse_text(value)

    # Nearly every cell is a string that starts with a visible character, and needs no work.
    unusual: Sequence[int] = range(len(cells))
    if speaker is None and len(path) == 1:
        unusual = [
            index
            for index, cell in enumerate(cells)
            if not (type(cell) is str and "!" <= cell < "\x7f" and len(cell) <= MAX_CHARACTERS)
        ]
    texts = cells.copy()
    for index, text in zip(unusual, _one_by_one(text_at, unusual, unusual, problems), strict=True):
        texts[index] = text
    return texts


def _converted(
    convert: Convert, cells: list[Any], places: Sequence[int], problems: Problems
) -> list[Any]:
    kinds = set(map(type, cells)) - {str, NoneType}
    if convert is _identifier and kinds <= {int}:
        return cells
    if kinds <= {int} or kinds == {bool}:  # as keys, 1, 1.0 and True would be one
        try:
            return list(map({cell: convert(cell) for cell in set(cells)}.__getitem__, cells))
        except BipolError:
            pass
    return _one_by_one(convert, cells, places, problems)


def _one_by_one(
    convert: Convert, cells: Sequence[Any], places: Sequence[int], problems: Problems
) -> list[Any]:
    values = []
    for place, cell in zip(places, cells, strict=True):
        try:
            values.append(convert(cell))
        except (BipolError, RecursionError) as error:
            values.append(None)
            problems.setdefault(place, Malformed(error))
    return values


def _has_value(cells: list[Any]) -> bool:
    return any(cell is not None for cell in cells)


def _flag(value: object) -> float:
    if (flag := parse_label(value, "flag")) is None:
        raise BipolError("the text has no flag; every text needs 0 or 1.")
    return float(flag)


def _probability(value: object) -> float:
    try:
        if 0 <= (number := float(str(value).replace(",", "."))) <= 1:
            return number
    except ValueError:
        pass
    raise BipolError(f"the probability {brief(value)} is not a number from 0 to 1.")


def _identifier(value: Any) -> str | int | None:
    if value is None or value != value:  # NaN is how pandas says that there is none
        return None
    return value if type(value) in (str, int) else str(value)


_CONVERTERS: dict[str, Convert] = {
    "label": partial(parse_label, kind="label"),
    "flag": _flag,
    "probability": _probability,
    "group": group_value,
    "cluster": group_value,
    "lang": str,
    "id": _identifier,
    "prompt": prompt_context,
}
