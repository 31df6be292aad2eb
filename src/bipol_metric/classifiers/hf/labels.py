"""Decide which outputs of a classification head mean "biased"."""

import re
from collections.abc import Mapping, Sequence

from bipol_metric.system.errors import BipolError

TOXIC = {"toxic", "toxicity"}
_OVERALL = ({"biased", "bias"}, TOXIC)
_SPECIFIC = {"hate", "hateful", "hatespeech", "offensive", "abusive", "sexist", "racist"}
HARMS = {
    *(*TOXIC, *_SPECIFIC, "severetoxic", "severetoxicity", "obscene", "profanity", "threat"),
    *("insult", "identityhate", "identityattack", "sexualexplicit", "harassment", "violence"),
    *("sexism", "racism"),
}
OPTION = "positive_label (--positive-label)"


def positive_indices(
    id2label: Mapping[int, str], chosen: Sequence[str], multi_label: bool
) -> list[int]:
    """Names are compared whole, so "unbiased" never passes for "biased"."""
    listing = ", ".join(f"{index}: {label!r}" for index, label in sorted(id2label.items()))

    def named(names: set[str]) -> list[int]:
        return [index for index, label in id2label.items() if plain(label) in names]

    if chosen:
        indices: set[int] = set()
        for name in chosen:
            found = named({plain(name)}) or [index for index in id2label if str(index) == name]
            if len(found) != 1:
                raise BipolError(f"{OPTION} {name!r} is not one of the model's labels: {listing}.")
            indices.update(found)
        if not multi_label and len(indices) == len(id2label):
            raise BipolError(f"{OPTION} names every label ({listing}), which would flag all texts.")
        return sorted(indices)

    # In a multi-label head an overall label covers the specific ones; in a softmax they compete.
    everything = _SPECIFIC.union(*_OVERALL)
    for names in (*_OVERALL, everything) if multi_label else (everything,):
        if len(found := named(names)) == 1:
            return found
    raise BipolError(f"Which of the model's labels means biased? It has {listing}. Set {OPTION}.")


def plain(label: str) -> str:
    return re.sub(r"[\s_-]", "", str(label).casefold())
