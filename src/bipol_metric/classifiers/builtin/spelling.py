"""Text as the encoder reads it, in training and in scoring alike."""

import re
import unicodedata

import regex

_INVISIBLE = regex.compile(r"[\p{Default_Ignorable_Code_Point}\p{Emoji_Modifier}\p{Cs}]")
_EMOJI = regex.compile(r"(\p{Extended_Pictographic})(?:\s?\1)*")
# Each is tried only where a run of non-space characters starts, which keeps it linear.
_LINK = re.compile(r"(?<!\S)(?:https?://|www\.)\S+|\[(?:url|linebreak)\]")
_HANDLE = re.compile(r"(?<!\S)(?:rt )?(?:@\w+:?|[\[<]user[\]>])")
_SPELLED_OUT = re.compile(r"(?<![\w'\u2019])[a-zåäö]([ .*_-])[a-zåäö](?:\1[a-zåäö]){2,40}(?![\w'])")
_LOOKALIKE = re.compile(
    r"(?<=[a-zåäö])[013457@$]{1,2}(?=[a-zåäö])|(?<=[a-zåäö]{3})[0345$](?![\w$])"
    r"|(?<![\w$])[013457$](?=[a-zåäö]{3})"
)
_LETTERS = str.maketrans("013457@$", "oieastas")


def plain_spelling(text: str) -> str:
    """Lower case, without links, with emoji named and common disguises undone.

    >>> plain_spelling("RT @ann: I H4TE r a t s 🐀🐀 since 1970, 3rd time https://example.org")
    'i hate rats :rat: since 1970, 3rd time'
    """
    if not text.isascii():
        text = _EMOJI.sub(_named, _INVISIBLE.sub("", unicodedata.normalize("NFKC", text)))
    text = _HANDLE.sub(" ", _LINK.sub(" ", text.lower()))
    text = _SPELLED_OUT.sub(lambda found: found[0].replace(found[1], ""), text)
    return " ".join(_LOOKALIKE.sub(lambda found: found[0].translate(_LETTERS), text).split())


def _named(found: "regex.Match[str]") -> str:
    return f" :{unicodedata.name(found[1], 'emoji')}: "
