"""Find the columns that the user means, and read a value out of a nested one."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from bipol_metric.readers.table import ColumnPath
from bipol_metric.system.errors import BipolError, brief

_USUAL_TEXT_NAMES = {
    *("text", "comment_text", "content", "sentence", "comment", "body"),
    *("messages", "conversation", "conversations"),
}
_HEADER_DEPTH = 8
HEADER_ROWS = 100


@dataclass(frozen=True)
class Columns:
    """The name of the column for each role."""

    text: str | None = None
    label: str | None = None
    flag: str | None = None
    probability: str | None = None
    groups: tuple[str, ...] = ()
    id: str | None = None
    cluster: str | None = None
    prompt: str | None = None

    def text_candidates(self, header: Sequence[ColumnPath]) -> list[ColumnPath]:
        if self.text is not None:
            return named(self.text, header)
        usual = [path for path in header if _plain(path[-1]) in _USUAL_TEXT_NAMES]
        return named("text", header) or [path for path in usual if len(path) == 1] or usual

    def resolve(
        self,
        header: Sequence[ColumnPath],
        lone_column_is_text: bool = True,
        index: str | None = None,
    ) -> dict[str, ColumnPath]:
        """Role -> column. The roles of `groups` are "group 0", "group 1" and so on.

        Unless another is named, the id is a column called "id", or else the `index`.
        """
        listing = ", ".join(brief(".".join(path)) for path in header[:30]) or "none"
        found = {"text": self.text_candidates(header)}
        if self.text is None and len(found["text"]) != 1:
            others = [path for path in header if path != (index,)] or header
            if len(others) != 1 or not lone_column_is_text:
                raise BipolError(f"name the text column with --column. The columns are: {listing}.")
            found["text"] = [others[0]]
        names = {role: name for role, name in vars(self).items() if isinstance(name, str)}
        names |= {f"group {place}": name for place, name in enumerate(self.groups)}
        found |= {role: named(name, header) for role, name in names.items() if role != "text"}
        if self.id is None and len(named("id", header)) == 1:
            found["id"] = named("id", header)
        elif self.id is None and index is not None:
            found["id"] = [(index,)]
        for key, paths in found.items():
            if len(paths) != 1:
                problem = "more than one column is" if paths else "no column is"
                raise BipolError(f"{problem} named {names.get(key)!r}. The columns are: {listing}.")
        return {key: paths[0] for key, paths in found.items()}


def named(wanted: str, header: Sequence[ColumnPath]) -> list[ColumnPath]:
    exact = [path for path in header if ".".join(path) == wanted]
    return exact or [path for path in header if _plain(".".join(path)) == _plain(wanted)]


def header_of(rows: Iterable[object]) -> list[ColumnPath]:
    """The columns of rows that name their own, judged by the first ones.

    >>> header_of([{"a": [{"b": 1}, {"c": 2}]}, {"d": 3}])
    [('a',), ('d',), ('a', 'b'), ('a', 'c')]
    """
    paths = (path for row in islice(rows, HEADER_ROWS) for path in _paths(row, ()))
    return sorted(dict.fromkeys(paths), key=len)


def _paths(value: object, above: ColumnPath) -> Iterator[ColumnPath]:
    for item in value[:HEADER_ROWS] if isinstance(value, list) else [value]:
        if isinstance(item, dict) and len(above) < _HEADER_DEPTH:
            for key, inner in item.items():
                yield (*above, key)
                yield from _paths(inner, (*above, key))


def value_at(value: Any, path: ColumnPath) -> Any:
    """Through a list, the list of its items' values.

    >>> value_at({"a": [{"b": 1}, {"b": 2}]}, ("a", "b"))
    [1, 2]
    """
    if not path or value is None:
        return value
    if isinstance(value, list):
        return [value_at(item, path) for item in value]
    if not isinstance(value, Mapping):
        raise BipolError(f"expected an object with {path[0]!r}, got {brief(value)}.")
    return value_at(value.get(path[0]), path[1:])


def _plain(name: str) -> str:
    return "_".join(name.casefold().split())
