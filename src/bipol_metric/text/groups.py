"""The name of a group of rows, and the order in which groups are listed."""

import re
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from operator import getitem

from bipol_metric.text.dates import as_dates

_SEPARATOR = " | "
_NUMBER = re.compile(r"[-+]?\d{1,30}(?:\.\d+)?", re.ASCII)
_DIGITS = re.compile(r"(\d{1,30})", re.ASCII)


def group_names(columns: Sequence[list[str]]) -> list[str]:
    r"""One name for each combination of the columns' values.

    >>> group_names([["news", "a|b"], ["2020", "2021"]])
    ['news | 2020', 'a\\|b | 2021']
    """
    if len(columns) == 1:
        return columns[0]
    combinations = list(zip(*columns, strict=True))
    names = {values: _SEPARATOR.join(map(_escaped, values)) for values in set(combinations)}
    return list(map(names.__getitem__, combinations))


def group_values(name: str) -> list[str]:
    r"""The values behind the name of a combination.

    >>> group_values('a\\|b | 2021')
    ['a|b', '2021']
    """
    return [value.replace("\\|", "|") for value in name.split(_SEPARATOR)]


def in_natural_order(names: Iterable[str]) -> list[str]:
    """
    >>> in_natural_order(["10", "week 10", "2.5", "-3", "week 9", "2.25"])
    ['-3', '2.25', '2.5', '10', 'week 9', 'week 10']
    >>> in_natural_order(["a | Feb 2021", "a | Dec 2020", "a | Jan 2021"])
    ['a | Dec 2020', 'a | Jan 2021', 'a | Feb 2021']
    """
    split = {name: name.split(_SEPARATOR) for name in names}
    columns = map(set, zip_longest(*split.values(), fillvalue=""))
    ranks = [_ranks(values) for values in columns]
    return sorted(split, key=lambda name: (list(map(getitem, ranks, split[name])), name))


def _ranks(values: set[str]) -> dict[str, list[str | float]]:
    dates = {} if all(map(_NUMBER.fullmatch, values - {""})) else as_dates(values)
    return {x: _rank(dates[x].isoformat() if x in dates else x) for x in values}


def _rank(value: str) -> list[str | float]:
    """Wording and numbers by turns."""
    if _NUMBER.fullmatch(value):
        return ["", float(value), ""]
    return [int(part) if index % 2 else part for index, part in enumerate(_DIGITS.split(value))]


def _escaped(value: str) -> str:
    return value.replace("|", "\\|")
