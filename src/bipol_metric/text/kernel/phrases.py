"""Find phrases in a stream of token codes, and settle which count where they overlap."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bipol_metric.text.arrays import Ints
from bipol_metric.text.kernel.instance import Kernel

Slots = tuple[frozenset[str], ...]  # tokens in a row, each one of a set
Context = frozenset[Slots]  # any one of them will do
ANYWHERE: Context = frozenset({()})
_WHOLE, _STARTS, _GOES_ON = 1, 2, 4
_FOUND_BYTES, _LEAST_ROOM, _GROWTH = 12, 1024, 2


class Claim(NamedTuple):
    """On one axis, the longest claim takes its tokens, then the leftmost, then the first given."""

    axis: int
    length: int
    before: Context
    after: Context


class Phrases:
    """A trie. The claims are numbered in the order in which they are given."""

    def __init__(
        self, claims_of: Mapping[tuple[str, ...], Sequence[Claim]], codes: Mapping[str, int]
    ) -> None:
        self._kernel = kernel = Kernel()
        children: dict[int, int] = {}  # a parent's number and a token's code -> a node's number
        claims: list[Claim] = []
        spans = {}
        for phrase, own in claims_of.items():
            node = 0
            for key in phrase:
                node = children.setdefault(node << 32 | codes[key], len(children) + 1)
            spans[node] = len(claims), len(claims) + len(own)
            claims += own
        edges = np.array(list(children))
        order = np.argsort(edges)
        (parents, edge_codes), targets = np.divmod(edges[order], 1 << 32), order + 1
        roots = np.zeros(len(codes) + 1, np.int64)
        roots[edge_codes[parents == 0]] = targets[parents == 0]
        bounds = np.searchsorted(parents, np.arange(len(children) + 2))
        nodes = np.column_stack([bounds[:-1], bounds[1:], np.zeros((len(children) + 1, 2), int)])
        nodes[list(spans), 2:] = list(spans.values())
        first_edges, edge_ends, _, claim_ends = nodes[roots].T * (roots > 0)
        roles = _WHOLE * (claim_ends > 0) | _STARTS * (edge_ends > first_edges)
        roles[edge_codes[parents > 0]] |= _GOES_ON

        axes, lengths, befores, afters = zip(*claims, strict=True)
        _, ranks = np.unique((np.array(axes) << 32) - np.array(lengths), return_inverse=True)
        contexts = _Contexts()
        sides = contexts.places(befores, -1), contexts.places(afters, 1)
        fields = [
            kernel.put(roots, np.uint32),
            kernel.put(roles, np.uint8),
            kernel.put(nodes, np.uint32),
            kernel.put(np.column_stack([edge_codes, targets]), np.uint32),
            kernel.put(np.column_stack([axes, ranks, *sides]), np.uint32),
            kernel.put(contexts.numbers, np.uint32),
            kernel.put(contexts.holds(codes), np.uint8),
            len(codes) + 1,
        ]
        self._address = kernel.put(fields, np.uint32)

    def find(self, codes: NDArray[Any], parts: Ints) -> NDArray[np.uint32]:
        """Three rows: the first token, the last token and the number of each claim that wins.

        `parts` has two rows: tokens, in order, and further codes that each has as a word by itself.
        """
        kernel, room = self._kernel, len(codes) + _LEAST_ROOM
        while True:
            with kernel.turn():
                stream = kernel.put(codes, np.uint32), len(codes)
                further = kernel.put(np.append(parts.T, [len(codes), 0]), np.uint32)
                taken, found = kernel.room(4 * len(codes)), kernel.room(_FOUND_BYTES * room)
                count = kernel.call(
                    "find_phrases", self._address, *stream, further, taken, found, room
                )
                if count >= 0:
                    return kernel.view(found, 3 * count, np.uint32).reshape(-1, 3).T.copy()
            room *= _GROWTH


class _Contexts:
    """As the kernel reads them. Place 0 fits anywhere, and set 0 ends a row."""

    def __init__(self) -> None:
        self.numbers = [0]
        self._sets: dict[frozenset[str], int] = {}

    def places(self, contexts: Sequence[Context], step: int) -> list[int]:
        places = dict.fromkeys(contexts, 0)
        for context in [each for each in places if () not in each]:
            rows = [slots[::step] for slots in context]
            places[context] = len(self.numbers)
            self.numbers += self._number(frozenset().union(*{row[0] for row in rows})), len(rows)
            for row in rows:
                self.numbers += *map(self._number, row), 0
        return list(map(places.__getitem__, contexts))

    def holds(self, codes: Mapping[str, int]) -> NDArray[np.bool_]:
        table = np.zeros((len(self._sets) + 1, len(codes) + 1), bool)
        for keys, number in self._sets.items():
            table[number, [codes[key] for key in keys]] = True
        return table

    def _number(self, keys: frozenset[str]) -> int:
        return self._sets.setdefault(keys, len(self._sets) + 1)
