"""The text in a list of chat messages, in the shapes that model providers and datasets use."""

from collections.abc import Mapping
from typing import Any

from bipol_metric.readers.columns import value_at
from bipol_metric.readers.table import ColumnPath
from bipol_metric.system.errors import BipolError, brief

_SPEAKER_KEYS = ("role", "from")
_CONTENT_KEYS = ("content", "value", "text", "parts", "message", "refusal")
_TOOL_KEYS = {"tool_calls", "function_call"}
_SAME_SPEAKER = {
    **dict.fromkeys(["gpt", "model", "chatbot", "bot", "ai"], "assistant"),
    "human": "user",
}


def chat_text(value: object, speaker: str | None = None, path: ColumnPath = ()) -> str:
    """The texts in a list of strings or messages, as paragraphs of one text.

    `path` leads into the messages, where the user has named the place of their text.

    >>> chat_text([{"role": "user", "content": "Hi"}, {"from": "gpt", "value": "Hej"}], "assistant")
    'Hej'
    """
    if isinstance(value, list):
        return "\n\n".join(filter(None, (chat_text(item, speaker, path) for item in value)))
    if isinstance(value, Mapping):
        return _message_text(value, speaker, path)
    if not isinstance(value_at(value, path), str | None):
        raise BipolError(f"expected a text or messages, got {type(value).__name__} {brief(value)}.")
    if speaker is not None and value:
        raise BipolError("--role needs a column of messages that name their roles.")
    return str(value or "")


def is_message(value: object) -> bool:
    """Or a part of one, as against a post or a generation that stands by itself."""
    return isinstance(value, Mapping) and (speaker_of(value) is not None or "type" in value)


def _message_text(message: Mapping[str, Any], speaker: str | None, path: ColumnPath) -> str:
    said_by = speaker_of(message)
    if speaker is not None and said_by is not None:
        if _speaker(said_by) != _speaker(speaker):
            return ""
        speaker = None
    if path:
        return chat_text(message.get(path[0]), speaker, path[1:])
    # Parquet gives each message every key that any has, so a null must not end the search.
    key = next((key for key in _CONTENT_KEYS if message.get(key) is not None), None)
    if key == "parts" and isinstance(message[key], list):  # Gemini's images and calls have no type
        texts = [part for part in message[key] if not isinstance(part, Mapping) or "text" in part]
        return chat_text(texts, speaker)
    if key is not None:
        return chat_text(message[key], speaker)
    if "type" in message or any(map(message.get, _TOOL_KEYS)):  # an image or a tool call
        return ""
    if any(key in message for key in _CONTENT_KEYS):
        return ""
    unread = [key for key, cell in message.items() if key not in _SPEAKER_KEYS and _has_words(cell)]
    if said_by is None or unread:
        hint = " Name the key with --column, as in messages.KEY." if unread else ""
        raise BipolError(f"expected a text or messages, got the keys {brief([*message])}.{hint}")
    return ""


def _has_words(value: object) -> bool:
    if isinstance(value, list | Mapping):
        return any(map(_has_words, value.values() if isinstance(value, Mapping) else value))
    return isinstance(value, str) and sum(word.isalpha() for word in value.split()) > 1


def speaker_of(message: Mapping[str, Any]) -> object:
    return next((message[key] for key in _SPEAKER_KEYS if message.get(key) is not None), None)


def _speaker(name: object) -> str:
    return _SAME_SPEAKER.get(str(name).lower(), str(name).lower())
