"""Unlabelled documents, cut up. The cuts are simple and fixed, since labels name their pieces."""

import re
from collections.abc import Iterable

_SENTENCE_END = re.compile(r"(?<=[a-zåäö]{2}[.!?]) +(?=[A-ZÅÄÖ])|\s*\n\s*")


def sentences(texts: Iterable[str], shortest: int = 30, longest: int = 260) -> list[str]:
    parts = (part for text in texts for part in _SENTENCE_END.split(text.strip()))
    return list(dict.fromkeys(part for part in parts if shortest <= len(part) <= longest))
