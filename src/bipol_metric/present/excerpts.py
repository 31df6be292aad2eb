"""The most confidently flagged texts, cut to their passages and split at their terms."""

import heapq
from collections.abc import Iterator, Mapping
from itertools import compress
from typing import Any, NamedTuple

from bipol_metric.present.wording import plain
from bipol_metric.text.batch import RowColumns, to_rows

_KEPT = 20
_CHARACTERS = 600
_LEAD_IN, _CONTEXT = 200, 80


class Excerpt(NamedTuple):
    row: int
    probability: float
    attacked: str
    before: str  # these two are the context of a passage
    after: str
    parts: list[tuple[str, str]]  # a stretch of text, and the axes and types that it mentions
    place: str  # where a user finds it


class Excerpts:
    """Pass `add` as `on_row`, or `add_all` as a rows sink. Its memory is bounded."""

    def __init__(self) -> None:
        self._heap: list[tuple[tuple[float, bool, int], Excerpt]] = []
        self._added = 0

    def add(self, row: Mapping[str, Any]) -> None:
        if not row["flagged"]:
            return
        self._added += 1
        rank = (row["probability"], bool(row["matches"]), -self._added)
        if len(self._heap) < _KEPT or rank > self._heap[0][0]:
            keep = heapq.heappush if len(self._heap) < _KEPT else heapq.heapreplace
            keep(self._heap, (rank, excerpt_of(row)))

    def add_all(self, scored: RowColumns) -> None:
        lowest = self._heap[0][0][0] if len(self._heap) == _KEPT else 0
        may_rank = [probability >= lowest for probability in scored["probability"]]
        for row in to_rows({name: list(compress(scored[name], may_rank)) for name in scored}):
            self.add(row)

    def best(self) -> list[Excerpt]:
        return [excerpt for _, excerpt in sorted(self._heap, reverse=True)]


def excerpt_of(row: Mapping[str, Any]) -> Excerpt:
    text = row["text"]
    passage = row.get("passage") or {"start": 0, "end": len(text)}
    start, end = passage["start"], passage["end"]
    matches = [match for match in row["matches"] if start <= match["start"] < end]
    if matches and end - start > _CHARACTERS:
        start = max(start, matches[0]["start"] - _LEAD_IN)
    end = min(end, start + _CHARACTERS)
    first = max(0, start - _CONTEXT) if start == passage["start"] else start
    last = end + _CONTEXT if end == passage["end"] else end
    return Excerpt(
        row["row"],
        row["probability"],
        attacked(row),
        ("… " if first else "") + text[first:start],
        text[end:last] + (" …" if last < len(text) else ""),
        list(_parts(text, matches, start, end)),
        f"text {row['row'] + 1:,}",
    )


def attacked(row: Mapping[str, Any]) -> str:
    axes, groups = row.get("targets") or (), row.get("target_groups") or {}
    return plain(", ".join(f"{axis} ({groups[axis]})" if axis in groups else axis for axis in axes))


def _parts(
    text: str, matches: list[Mapping[str, Any]], start: int, end: int
) -> Iterator[tuple[str, str]]:
    spans: list[tuple[int, int, list[str]]] = []  # matches on several axes may overlap
    for match in (match for match in matches if match["end"] <= end):
        first, last, names = match["start"], match["end"], [f"{match['axis']}: {match['type']}"]
        if spans and first < spans[-1][1]:
            first, earlier_last, earlier_names = spans.pop()
            last, names = max(last, earlier_last), earlier_names + names
        spans.append((first, last, names))

    position = start
    for first, last, names in spans:
        yield text[position:first], ""
        yield text[first:last], plain(", ".join(dict.fromkeys(names)))
        position = last
    yield text[position:end], ""
