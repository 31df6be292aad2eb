"""Cut a long text into stretches that a model can take."""

from collections.abc import Iterator

import numpy as np

from bipol_metric.text.arrays import Ints, ranges

_PART_CHARACTERS = 10_000


def windows(tokens: list[int], size: int) -> list[list[int]]:
    """Cover all tokens with overlapping windows, the last one flush with the end.

    >>> windows(list(range(9)), 4)
    [[0, 1, 2, 3], [3, 4, 5, 6], [5, 6, 7, 8]]
    """
    last_start = max(0, len(tokens) - size)
    starts = [*range(0, last_start, _stride(size)), last_start]
    return [tokens[start : start + size] for start in starts]


def window_spans(starts: Ints, lengths: Ints, size: int) -> tuple[Ints, Ints]:
    """`windows` for many stretches of one array: whose each window is, and its start and end."""
    last_starts = np.maximum(lengths - size, 0)
    owners, numbers = ranges(np.zeros_like(last_starts), -(-last_starts // _stride(size)) + 1)
    firsts = starts[owners] + np.minimum(numbers * _stride(size), last_starts[owners])
    return owners, np.column_stack([firsts, firsts + np.minimum(lengths, size)[owners]])


def _stride(size: int) -> int:
    return size - size // 4


def in_parts(text: str) -> Iterator[str]:
    """Cut before spaces where there are any. This bounds a tokenizer's memory.

    >>> [len(part) for part in in_parts("word " * 3000)]
    [9999, 5001]
    """
    start = 0
    while len(text) - start > _PART_CHARACTERS:
        limit = start + _PART_CHARACTERS
        space = text.rfind(" ", start + 1, limit)
        end = space if space > 0 else limit
        yield text[start:end]
        start = end
    yield text[start:]
