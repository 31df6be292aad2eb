"""Step through the outer lists and objects of a JSON file, leaving each value to Python's parser.

Streaming parsers refuse the NaN that Python writes, and lose half a surrogate pair.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

from bipol_metric.readers.formats.json_values import MAX_DEPTH, TOO_DEEP, is_too_deep
from bipol_metric.readers.source import Source
from bipol_metric.system.errors import BipolError
from bipol_metric.text.inputs import MAX_CHARACTERS, TOO_LONG

_DECODER = json.JSONDecoder()
_VISIBLE = re.compile(r"[^ \t\n\ufeff]")
_CUT_MARGIN = 16  # so near the buffer's end, a number, a word or an escape may be cut short


class JsonStream:
    def __init__(self, source: Source) -> None:
        self._source, self._chunks = source, source.chunks(newline=None)
        self._text, self._at = "", 0
        self._line, self._counted = 1, 0
        self.last_size = 0  # of the last value, in characters

    def line(self) -> int:
        self._line += self._text.count("\n", self._counted, self._at)
        self._counted = self._at
        return self._line

    def peek(self) -> str:
        """The next character that is no space; empty at the file's end."""
        while not (found := _VISIBLE.search(self._text, self._at)):
            self._at = len(self._text)
            if not self._read_on():
                return ""
        self._at = found.start()
        return found.group()

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                is_cut = error.pos > len(self._text) - _CUT_MARGIN or "Unterminated" in error.msg
                if is_cut and self._read_on():
                    continue
                self._at = error.pos
                raise self.error(f"not JSON ({error.msg}).") from None
            except RecursionError:
                raise self.error(TOO_DEEP) from None
            except ValueError:
                raise self.error("a number has too many digits.") from None
            if end <= len(self._text) - _CUT_MARGIN or not self._read_on():
                break
        if end - self._at > MAX_DEPTH and is_too_deep(value):
            raise self.error(TOO_DEEP)
        self._at, self.last_size = end, end - self._at
        return value

    def items(self) -> Iterator[int]:
        """Stops at each item of a list, which the caller must read. Gives its line."""
        return self._entries("[]")

    def members(self) -> Iterator[str]:
        """Stops at each value of an object, which the caller must read. Gives its key."""
        for _ in self._entries("{}"):
            if self.peek() != '"':
                raise self.error("not JSON (Expecting a key in double quotes).")
            key = self.value()
            self._take(":")
            yield key

    def check_end(self) -> None:
        if self.peek():
            raise self.error("not JSON (Extra data). For JSON Lines, write one object a line.")

    def error(self, message: object) -> BipolError:
        return self._source.error(self.line(), message)

    def _entries(self, brackets: str) -> Iterator[int]:
        self._take(brackets[0])
        is_first = True
        while self.peek() != brackets[1]:
            if not is_first:
                self._take(",")
                self.peek()
            is_first = False
            yield self.line()
        self._at += 1

    def _take(self, expected: str) -> None:
        if self.peek() != expected:
            raise self.error(f"not JSON (Expecting {expected!r}).")
        self._at += 1

    def _read_on(self) -> bool:
        if len(self._text) - self._at > MAX_CHARACTERS + _CUT_MARGIN:
            raise self.error(TOO_LONG)
        if not (chunk := next(self._chunks, "")):
            return False
        line = self.line()
        self._text, self._at, self._counted = self._text[self._at :] + chunk, 0, 0
        if self._source.damage(chunk):
            for number, text in enumerate(self._text.split("\n"), line):
                if damage := self._source.damage(text):
                    raise self._source.error(number, damage)
        return True
