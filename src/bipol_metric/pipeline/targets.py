"""Whom the flagged texts attack, from the model's distribution and the lexicon's mentions."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bipol_metric.metric.counting import Occurrences
from bipol_metric.text.arrays import Ints

_LIKELY = 0.3


class Attacks(NamedTuple):
    axes: Occurrences  # each text's likeliest first
    groups: Occurrences  # (axis, type)


def attacks(
    flagged: Ints, chances: NDArray[Any], groups: Sequence[tuple[str, str]], mentions: Occurrences
) -> Attacks:
    """`chances` is a table of the flagged texts by `groups`."""
    _, axis_of_group, axes = Occurrences.of([], [axis for axis, _ in groups])
    members = [np.flatnonzero(axis_of_group == axis) for axis in range(len(axes))]
    by_axis = np.column_stack([chances[:, columns].sum(axis=1) for columns in members])
    ranked = np.argsort(-by_axis, axis=1, kind="stable")
    kept = np.take_along_axis(by_axis, ranked, axis=1) >= _LIKELY
    kept[:, 0] = True
    rows, attacked = np.nonzero(kept)[0], ranked[kept]

    column_of = {group: column for column, group in enumerate(groups)}
    columns = np.array([column_of.get(group, -1) for group in mentions.values])[mentions.codes]
    mentioned = np.zeros(chances.shape, bool)
    known = columns >= 0
    mentioned[np.searchsorted(flagged, mentions.texts[known]), columns[known]] = True
    candidates = np.where(mentioned[rows] & (axis_of_group == attacked[:, None]), chances[rows], -1)
    named = candidates.max(axis=1) >= _LIKELY * by_axis[rows, attacked]
    return Attacks(
        Occurrences(flagged[rows], attacked, axes),
        Occurrences(flagged[rows[named]], candidates.argmax(axis=1)[named], groups),
    )


def saved_attacks(flagged: Ints, saved: dict[str, list[Any]], mentions: Occurrences) -> Attacks:
    """What saved rows say. A group is kept only if this run's lexicon finds it too."""

    def cells(name: str) -> list[tuple[int, Any]]:
        column = saved.get(name)
        return [(text, column[text]) for text in flagged.tolist() if column and column[text]]

    def occurrences(found: list[tuple[int, Any]]) -> Occurrences:
        return Occurrences.of([text for text, _ in found], [value for _, value in found])

    names = map(mentions.values.__getitem__, mentions.codes.tolist())
    mentioned = set(zip(mentions.texts.tolist(), names, strict=True))
    axes = [(text, axis) for text, cell in cells("targets") for axis in cell]
    groups = [(text, group) for text, cell in cells("target_groups") for group in cell.items()]
    return Attacks(occurrences(axes), occurrences([pair for pair in groups if pair in mentioned]))
