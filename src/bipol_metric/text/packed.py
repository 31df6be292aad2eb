"""A batch's texts as one array of UTF-8 bytes, which is encoded once for all who read it."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Ints = NDArray[np.int64]
# A character's respelling, of as many bytes or fewer; None if it depends on its neighbours.
StandIn = Callable[[str], str | None]

BORDER = 0xFF  # before and after each text; no UTF-8 has this byte
_TAIL = b" " * 8  # so that eight bytes can be read from anywhere in a text
_FIRST_LEAD_BYTE = 0xC0


class Joined(NamedTuple):
    data: bytearray
    starts: Ints  # of each text, and of one more after the last


def join(parts: Sequence[bytes]) -> Joined:
    starts = np.ones(len(parts) + 1, np.int64)
    starts[1:] += np.cumsum(np.fromiter(map(len, parts), np.int64, len(parts)) + 1)
    return Joined(bytearray([BORDER]).join([b"", *parts, _TAIL]), starts)


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


class _Wide(NamedTuple):
    """The characters beyond ASCII."""

    positions: Ints
    widths: Ints
    kinds: Ints  # indices into `distinct`
    distinct: list[str]


class PackedTexts(tuple[str, ...]):
    """A tuple of texts that can also be read as bytes."""

    @classmethod
    def of(cls, texts: Iterable[str]) -> Self:
        return texts if isinstance(texts, cls) else cls(texts)

    def take(self, indices: Ints) -> Self:
        chosen = indices.tolist()
        part = type(self)(map(self.__getitem__, chosen))
        part.encoded = list(map(self.encoded.__getitem__, chosen))
        return part

    @cached_property
    def encoded(self) -> list[bytes]:
        try:
            return list(map(str.encode, self))
        except UnicodeEncodeError:
            return list(map(encode, self))

    @cached_property
    def joined(self) -> Joined:
        return join(self.encoded)

    @cached_property
    def lengths(self) -> Ints:
        """In characters."""
        return np.fromiter(map(len, self), np.int64, len(self))

    def holding(self, is_wanted: Callable[[str], bool]) -> Ints:
        """The texts that have such a character beyond ASCII."""
        wide = self._wide
        wanted = np.array([is_wanted(character) for character in wide.distinct], bool)
        return np.unique(self.text_at(wide.positions[wanted[wide.kinds]]))

    def respelled(self, ascii_table: bytes, stand_in: StandIn) -> Bytes:
        """The bytes, each in its place. Spaces pad a shorter stand-in and replace a missing one."""
        data = np.frombuffer(self.joined.data.translate(ascii_table), np.uint8)
        wide = self._wide
        spellings = (encode(stand_in(character) or "").ljust(4) for character in wide.distinct)
        spelled = np.frombuffer(b"".join(spellings).translate(ascii_table), np.uint8).reshape(-1, 4)
        for offset in range(wide.widths.max(initial=0)):
            reaches = wide.widths > offset
            data[wide.positions[reaches] + offset] = spelled[wide.kinds[reaches], offset]
        return data

    def text_at(self, positions: Ints) -> Ints:
        return np.searchsorted(self.joined.starts, positions, "right") - 1

    def character_at(self, positions: Ints) -> Ints:
        """The index, in its own text, of the character that each byte belongs to."""
        data = np.frombuffer(self.joined.data, np.uint8)
        trailing = np.flatnonzero(data & 0xC0 == 0x80)
        starts = self.joined.starts[self.text_at(positions)]
        skipped = np.searchsorted(trailing, positions, "right") - np.searchsorted(trailing, starts)
        return positions - starts - skipped

    @cached_property
    def _wide(self) -> _Wide:
        data = np.frombuffer(self.joined.data, np.uint8)
        positions = np.flatnonzero(data >= _FIRST_LEAD_BYTE)
        positions = positions[data[positions] != BORDER]
        leads = data[positions]
        widths = 2 + (leads >= 0xE0).astype(np.int64) + (leads >= 0xF0)
        quads = np.ndarray(len(data) - 3, "<u4", data, strides=(1,))[positions]
        codes = quads & ((1 << 8 * widths) - 1)
        distinct = np.unique(codes)
        characters = [
            code.to_bytes(4, "little").rstrip(b"\0").decode("utf-8", "surrogatepass")
            for code in distinct.tolist()
        ]
        return _Wide(positions, widths, np.searchsorted(distinct, codes), characters)
