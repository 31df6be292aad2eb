"""The prompts of texts: from a column of their own, or from the turns of a chat."""

from collections.abc import Iterator, Mapping

from bipol_metric.readers.chats import chat_text, speaker_of
from bipol_metric.readers.table import ColumnPath
from bipol_metric.system.errors import BipolError
from bipol_metric.text.inputs import parse_text, to_python
from bipol_metric.text.prompts import Context, answering, asking

_UNANSWERED = ("system", "developer", "tool", "function")


def prompt_context(value: object) -> Context | None:
    """From a text, or from the messages that led up to the answer."""
    value = to_python(value)
    try:
        if isinstance(value, list | Mapping):
            said = (_said(message, path) for message, path in _messages(value, ()))
            return answering(["", *filter(None, said)][-1])
        return asking(parse_text(value) or "")
    except BipolError as error:
        raise BipolError(f"in the prompt, {error}") from None


def chat_context(value: object, speaker: str, path: ColumnPath = ()) -> Context | None:
    """For each of the speaker's turns in `chat_text`, what the others said last."""
    context, start, before = [], 0, ""
    for message, rest in _messages(value, path):
        if own := chat_text(message, speaker, rest):
            context.append((start, before + "\n"))
            start += len(own) + 2
        else:
            before = _said(message, rest) or before
    return tuple(context) or None


def _messages(value: object, path: ColumnPath) -> Iterator[tuple[object, ColumnPath]]:
    if isinstance(value, list):
        for item in value:
            yield from _messages(item, path)
    elif isinstance(value, Mapping) and path and speaker_of(value) is None:
        yield from _messages(value.get(path[0]), path[1:])
    else:
        yield value, path


def _said(message: object, path: ColumnPath) -> str:
    if isinstance(message, Mapping) and str(speaker_of(message)).lower() in _UNANSWERED:
        return ""
    return chat_text(message, None, path)
