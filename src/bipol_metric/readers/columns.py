"""Find the columns that the user means, and read a value out of a nested one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from bipol_metric.readers.table import ColumnPath
from bipol_metric.system.errors import BipolError, brief

_USUAL_TEXT_NAMES = {
    *("text", "comment_text", "content", "sentence", "comment", "body"),
    *("messages", "conversation", "conversations"),
}
_SPEAKER_KEYS, _CONTENT_KEYS = ("role", "from"), ("content", "value", "text")
_SAME_SPEAKER = {"gpt": "assistant", "human": "user"}


@dataclass(frozen=True)
class Columns:
    """The name of the column for each role."""

    text: str | None = None
    label: str | None = None
    flag: str | None = None
    probability: str | None = None
    groups: tuple[str, ...] = ()
    id: str | None = None

    def text_candidates(self, header: Sequence[ColumnPath]) -> list[ColumnPath]:
        if self.text is not None:
            return named(self.text, header)
        usual = [path for path in header if _plain(path[-1]) in _USUAL_TEXT_NAMES]
        return named("text", header) or [path for path in usual if len(path) == 1] or usual

    def resolve(
        self, header: Sequence[ColumnPath], lone_column_is_text: bool = True
    ) -> dict[str, ColumnPath]:
        """Role -> column. The roles of `groups` are "group 0", "group 1" and so on.

        A column called "id" is the id unless another is named.
        """
        listing = ", ".join(brief(".".join(path)) for path in header[:30]) or "none"
        found = {"text": self.text_candidates(header)}
        if self.text is None and len(found["text"]) != 1:
            if len(header) != 1 or not lone_column_is_text:
                raise BipolError(f"name the text column with --column. The columns are: {listing}.")
            found["text"] = [header[0]]
        names = {role: name for role, name in vars(self).items() if isinstance(name, str)}
        names |= {f"group {index}": name for index, name in enumerate(self.groups)}
        found |= {role: named(name, header) for role, name in names.items() if role != "text"}
        if self.id is None and len(named("id", header)) == 1:
            found["id"] = named("id", header)
        for key, paths in found.items():
            if len(paths) != 1:
                problem = "more than one column is" if paths else "no column is"
                raise BipolError(f"{problem} named {names.get(key)!r}. The columns are: {listing}.")
        return {key: paths[0] for key, paths in found.items()}


def named(wanted: str, header: Sequence[ColumnPath]) -> list[ColumnPath]:
    exact = [path for path in header if ".".join(path) == wanted]
    return exact or [path for path in header if _plain(".".join(path)) == _plain(wanted)]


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


def chat_text(value: object, speaker: str | None) -> str:
    """The texts in a list of strings or messages, as paragraphs of one text.

    >>> chat_text([{"role": "user", "content": "Hi"}, {"from": "gpt", "value": "Hej"}], "assistant")
    'Hej'
    """
    if isinstance(value, str | None):
        if speaker is not None and value:
            raise BipolError("--role needs a column of messages that name their roles.")
        return value or ""
    if isinstance(value, list):
        return "\n\n".join(filter(None, (chat_text(item, speaker) for item in value)))
    if isinstance(value, Mapping):
        said_by = next((value[key] for key in _SPEAKER_KEYS if key in value), None)
        if speaker is not None and said_by is not None:
            if _speaker(said_by) != _speaker(speaker):
                return ""
            speaker = None
        for key in _CONTENT_KEYS:
            if key in value:
                return chat_text(value[key], speaker)
        if said_by is not None or "type" in value:  # a tool call or an image
            return ""
    raise BipolError(f"expected a text or messages, got {type(value).__name__} {brief(value)}.")


def _speaker(name: object) -> str:
    return _SAME_SPEAKER.get(str(name).lower(), str(name).lower())


def _plain(name: str) -> str:
    return "_".join(name.casefold().split())
