"""Find a sheet's texts in the corpus, and refuse a sheet that is from somewhere else."""

import re
from unicodedata import normalize

import numpy as np

from bipol_metric.estimate.design import Design, Origin
from bipol_metric.estimate.population import PART_BITS, Population
from bipol_metric.estimate.sheet import Sheet
from bipol_metric.system.errors import BipolError, brief
from bipol_metric.text.arrays import Ints

_MAY_DIFFER = 0.1  # spreadsheets turn some texts into dates or errors
_COMPARED = 1000  # characters; Excel cuts very long texts
_OTHER_SETTINGS = "another model, --lang, --detect, --prompt-column, --unique or --sample"
_SAME_INPUT = "Score the files that it was drawn from, in the same order and with the same flags."


def locate(sheet: Sheet, population: Population, design: Design) -> tuple[Ints, Origin, list[str]]:
    """The position of each of the sheet's entries, how they were chosen, and warnings."""
    if not sheet.has_parts and (population.ids % 2**PART_BITS).any():
        raise BipolError(
            f"{sheet.name} has no column 'part', but here a row has several samples. {_SAME_INPUT}"
        )
    order = np.argsort(population.ids)
    positions = order[np.searchsorted(population.ids[order], sheet.ids).clip(max=len(order) - 1)]
    if len(unknown := np.flatnonzero(population.ids[positions] != sheet.ids)):
        raise BipolError(
            f"{sheet.name} is from another corpus, or was drawn with another --lang, --unit, "
            f"--unique, --sample or --seed: {len(unknown):,} of its rows, such as row "
            f"{sheet.rows[unknown[0]]}, are not among the scored texts. {_SAME_INPUT}"
        )
    notes = _compare_texts(sheet, population.store.texts(positions.tolist()))
    origin = design.origin(positions)
    if origin is Origin.ELSEWHERE:
        cause = (
            f"with {_OTHER_SETTINGS}, or the corpus has changed in other rows"
            if any(sheet.texts)
            else f"from another corpus, or with {_OTHER_SETTINGS}"
        )
        raise BipolError(
            f"{sheet.name} was drawn {cause}, so its labels would get the wrong weights. "
            f"{_SAME_INPUT}"
        )
    if origin is Origin.PICKED:
        notes.append(
            f"The rows of {sheet.name} are not those that `bipol draw` gives for this corpus and "
            "model. Rows that were picked freely are not a random sample: the corrected figures "
            "may then be far off, and their intervals do not hold."
        )
    return positions, origin, notes


def _compare_texts(sheet: Sheet, texts: list[str]) -> list[str]:
    given = [entry for entry in zip(sheet.rows, sheet.texts, texts, strict=True) if entry[1]]
    differing = [entry for entry in given if _gist(entry[1] or "") != _gist(entry[2])]
    if not differing:
        return []
    row, theirs, ours = differing[0]
    found = (
        f"{len(differing):,} of its {len(given):,} texts differ from the corpus's. "
        f"Row {row} is {brief(theirs)} there and {brief(ours)} here."
    )
    if len(differing) > _MAY_DIFFER * len(given):
        raise BipolError(
            f"{sheet.name} is from another corpus, or only some of its columns were sorted: "
            f"{found} {_SAME_INPUT}"
        )
    return [f"{sheet.name} was used, but {found}"]


def _gist(text: str) -> str:
    """What is left of a text whichever encoding it is saved in."""
    return re.sub("[^A-Za-z0-9]", "", normalize("NFC", text))[:_COMPARED]
