"""A sheet of labels, in the forms that a program may hold it in."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from bipol_metric.estimate.sheet import Line, Sheet, column_names, parse_sheet
from bipol_metric.estimate.sheet_files import read_sheet
from bipol_metric.system.errors import BipolError, brief

Labels = str | os.PathLike[str] | Iterable[Mapping[str, Any]] | Mapping[Any, Any]
_FORMS = "a sheet's path, its rows as dicts, a DataFrame, or a dict from row to label"


def sheet_of(checked: Labels | None) -> Sheet | None:
    if checked is None:
        return None
    if isinstance(checked, str | os.PathLike):
        return read_sheet(Path(checked))
    return parse_sheet("the sheet", _lines(checked))


def _lines(checked: Any) -> Iterator[Line]:
    if hasattr(checked, "columns") or (isinstance(checked, Mapping) and "row" in checked):
        if hasattr(checked, "items"):  # this gives both of two columns with one name
            given = list(checked.items())
        else:
            given = [(x, checked[x]) for x in getattr(checked, "column_names", checked.columns)]
        names, columns = column_names(name for name, _ in given), [cells for _, cells in given]
        checked = (dict(zip(names, cells, strict=True)) for cells in zip(*columns, strict=True))
    elif hasattr(checked, "items"):
        checked = ({"row": row, "label": label} for row, label in checked.items())
    for index, row in enumerate(checked if isinstance(checked, Iterable) else [checked]):
        if not isinstance(row, Mapping):
            raise BipolError(f"checked takes {_FORMS}, not {brief(row)}.")
        yield f"Item {index} of the sheet", row
