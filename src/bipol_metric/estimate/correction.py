"""Add figures that are corrected for the classifier's errors to a result."""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from typing import Any, Self

import numpy as np

from bipol_metric.estimate.design import Design, Origin
from bipol_metric.estimate.estimator import Checked, cells_of, estimate, weights_of
from bipol_metric.estimate.matching import locate
from bipol_metric.estimate.population import Collector, Population
from bipol_metric.estimate.sheet import Sheet
from bipol_metric.metric.result import Result
from bipol_metric.metric.signature import Signature
from bipol_metric.pipeline.job import Job
from bipol_metric.pipeline.settings import Settings
from bipol_metric.system.errors import BipolError
from bipol_metric.text.arrays import Floats, Ints
from bipol_metric.text.batch import Batch, RowSink

_FEW_LABELS = 30


class Check:
    """Give `sink` the scored rows, and then `apply` to their result. Without a sheet it is idle."""

    def __init__(self, sheet: Sheet | None) -> None:
        self.sheet, self._collector = sheet, Collector(sheet.rows if sheet else ())

    @property
    def sink(self) -> RowSink | None:
        return self._collector.add if self.sheet else None

    def copy(self) -> Self:
        twin = copy(self)
        twin._collector = self._collector.copy()
        return twin

    def apply(self, result: Result, settings: Settings) -> Result:
        if self.sheet is None:
            return result
        if not result.samples:
            raise BipolError("There is no text to score, so the sheet is from another corpus.")
        return _correct(result, self._collector.population(), self.sheet, settings)


def refuse_for_generations(settings: Mapping[str, object]) -> None:
    if "checked" in settings:
        raise BipolError(
            "checked holds labels for one fixed corpus, and generations are new each time. Save "
            "one set of them, and use draw and then score with checked on those."
        )


def require_both_checked(scored: Sequence[Result | None], sheets: Sequence[object]) -> None:
    """For the two sides of a comparison: its finished result, if it has one, and its sheet."""
    given = [sheet is not None for sheet in sheets]
    for name, result, has_sheet in zip("AB", scored, given, strict=True):
        if result and has_sheet:
            raise BipolError(f"{name} is scored already. Give its sheet when you score it.")
        if any(given) and not has_sheet and not (result and result.corrected):
            raise BipolError(
                f"{name} has no labels. Each side needs a sheet of its own, since the classifier "
                "may err differently on them: --checked for A, and --checked-b for B."
            )


def _correct(result: Result, population: Population, sheet: Sheet, settings: Settings) -> Result:
    design = Design.of(population, Signature.parse(result.signature))
    listed, origin, notes = locate(sheet, population, design)
    is_labelled = ~np.isnan(sheet.ratings).all(axis=1)
    positions = listed[is_labelled]
    cells = cells_of(design.strata, population.flagged)
    checked = Checked(
        cells[positions],
        weights_of(design.strata[positions], design.strata),
        np.nanmean(sheet.ratings[is_labelled], axis=1),
        _skews(population.store.texts(positions.tolist()), settings),
    )
    corrected = {
        **_estimate(vars(result), cells, checked),
        "unlabelled": len(listed) - len(positions),
        "strata": int(design.strata.max()) + 1,
        "drawn": origin is not Origin.PICKED,
        "raters": sheet.raters,
        **({"agreement": agreement} if (agreement := sheet.agreement()) else {}),
    }
    groups = result.groups
    if groups:
        groups = dict(groups)
        # Each from its own labels, since a classifier errs differently from group to group.
        labelled = population.groups[positions]
        for code in np.unique(labelled).tolist():
            name, own = population.group_names[code], checked.take(labelled == code)
            found = _estimate(groups[name], cells[population.groups == code], own)
            groups[name] = {**groups[name], "corrected": found}
    notes = [*sheet.notes, *notes, *_cautions(corrected, groups or {}, sheet, origin)]
    return replace(result, corrected=corrected, groups=groups, warnings=result.warnings + notes)


def _skews(texts: list[str], settings: Settings) -> Floats:
    """A run matches the lexicon in flagged texts only, but a rater may find any of these biased."""
    lexical = Settings(settings.lang, None, settings.lexicon, empty=settings.empty)
    batch = Batch(texts, np.arange(len(texts)), {"probability": [1.0] * len(texts)})
    return np.array(Job(lexical).engine.score(batch, with_details=True)[1]["skew"], np.float64)


def _estimate(figures: dict[str, Any], cells: Ints, checked: Checked) -> dict[str, Any]:
    """Too few labels share a cluster to tell its effect, so that on the flags stands in."""
    effect = figures.get("share_design_effect") or 1.0
    return estimate(np.bincount(cells), checked, design_effect=effect)


def _cautions(
    corrected: dict[str, Any], groups: dict[str, Any], sheet: Sheet, origin: Origin
) -> Iterator[str]:
    name = sheet.name
    gaps = []
    if unlabelled := corrected["unlabelled"]:
        gaps.append(f"{unlabelled:,} of the {len(sheet.ids):,} rows of {name} have no label.")
    if origin is Origin.PART:
        gaps.append(f"Some of the drawn rows are missing from {name}.")
    if gaps:
        yield (
            f"{' '.join(gaps)} That is sound if the rater went in the drawn order and stopped, but "
            "not if texts were skipped for what they say."
        )
        if not (sheet.ratings == 0).any():
            yield (
                f"{name} has no label 0. If a blank or a missing row means 'not biased', the "
                "corrected figures are far too high: write 0 in those rows."
            )
    if corrected["labels"] < _FEW_LABELS:
        yield f"The corrected figures rest on few labels ({corrected['labels']:,}). Aim for 300."
    labels = [group.get("corrected", {}).get("labels", 0) for group in groups.values()]
    if few := sum(count < _FEW_LABELS for count in labels):
        none = f", and {labels.count(0):,} have none and are not corrected" if 0 in labels else ""
        yield (
            f"{few:,} of {len(labels):,} groups have fewer than {_FEW_LABELS} labels{none}. "
            "Draw more with the same seed, or use larger groups."
        )
