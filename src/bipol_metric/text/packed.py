"""A batch's texts as one array of UTF-8 bytes, which is encoded once for all who read it."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from bipol_metric.text.arrays import Ints, lengths_of


class Joined(NamedTuple):
    data: NDArray[np.uint8]
    spans: Ints  # each part's start and end


def join(parts: Sequence[bytes]) -> Joined:
    sizes = lengths_of(parts)
    ends = np.cumsum(sizes)
    return Joined(np.frombuffer(b"".join(parts), np.uint8), np.column_stack([ends - sizes, ends]))


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


class PackedTexts(tuple[str, ...]):
    """A tuple of texts that can also be read as bytes."""

    @classmethod
    def of(cls, texts: Iterable[str]) -> Self:
        return texts if isinstance(texts, cls) else cls(texts)

    def take(self, indices: Ints) -> Self:
        return type(self)(map(self.__getitem__, indices.tolist()))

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
        return lengths_of(self)

    @cached_property
    def is_ascii(self) -> bool:
        return bool(len(self.joined.data) == self.lengths.sum())
