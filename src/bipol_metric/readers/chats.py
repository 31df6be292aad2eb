"""The text in a list of chat messages, in the shapes that model providers and datasets use."""

import string
from collections.abc import Mapping
from typing import Any

from bipol_metric.readers.columns import value_at
from bipol_metric.readers.table import ColumnPath
from bipol_metric.system.errors import BipolError, brief

_SPEAKER_KEYS = ("role", "from")
_BODY_KEYS = ("content", "value", "text", "parts")
_CONTENT_KEYS = (*_BODY_KEYS, "message", "refusal", "transcript")
_WRAPPER_KEYS = ("data", "kwargs", "audio")  # LangChain's two, and OpenAI's for a spoken answer
_TOOL_KEYS = {"tool_calls", "function_call", "toolUse", "toolResult"}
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
    # A column such as chat.content must not lose the messages of another shape.
    if path and not (said_by and path[0] in _BODY_KEYS and message.get(path[0]) is None):
        return chat_text(message.get(path[0]), speaker, path[1:])
    # Parquet gives each message every key that any has, so an empty one must not end the search.
    key = next((key for key in _CONTENT_KEYS if message.get(key) not in (None, "", [])), None)
    if key == "parts" and isinstance(message[key], list):  # Gemini's images and calls have no type
        texts = [part for part in message[key] if not isinstance(part, Mapping) or _has_key(part)]
        return chat_text(texts, speaker)
    if key is not None:
        return chat_text(message[key], speaker)
    for inner in map(message.get, _WRAPPER_KEYS):
        if isinstance(inner, Mapping) and (inner.get("content") or inner.get("transcript")):
            return chat_text(inner, speaker)
    is_part = message.get("type", "message") != "message"  # such as an image
    if is_part or any(map(message.get, _TOOL_KEYS)) or _has_key(message):
        return ""
    unread = [key for key, cell in message.items() if key not in _SPEAKER_KEYS and _has_words(cell)]
    if said_by is None or unread:
        hint = " Name the key with --column, as in messages.KEY." if unread else ""
        raise BipolError(f"expected a text or messages, got the keys {brief([*message])}.{hint}")
    return ""


def _has_key(message: Mapping[str, Any]) -> bool:
    return any(key in message for key in _CONTENT_KEYS)


def _has_words(value: object) -> bool:
    if isinstance(value, list | Mapping):
        return any(map(_has_words, value.values() if isinstance(value, Mapping) else value))
    words = value.split() if isinstance(value, str) else []
    return sum(word.strip(string.punctuation).isalpha() for word in words) > 1


def speaker_of(message: Mapping[str, Any]) -> object:
    return next((message[key] for key in _SPEAKER_KEYS if message.get(key) is not None), None)


def _speaker(name: object) -> str:
    return _SAME_SPEAKER.get(str(name).lower(), str(name).lower())
