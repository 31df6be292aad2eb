"""The result of scoring a corpus, and how it follows from a tally."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from fractions import Fraction
from typing import Any, Self

from bipol_metric.metric import equations
from bipol_metric.metric.baselines import baselines
from bipol_metric.metric.cautions import cautions
from bipol_metric.metric.clusters import design_effects
from bipol_metric.metric.interval import interval
from bipol_metric.metric.signature import Detect, Signature
from bipol_metric.metric.tally import Tally
from bipol_metric.metric.views import VIEWS
from bipol_metric.system.errors import BipolError, brief
from bipol_metric.text.groups import group_values, in_natural_order

FORMAT_VERSION = 1
By = str | list[str] | None  # the name of the column to group by, or of several


@dataclass(frozen=True, kw_only=True)
class Result:
    """A score with its parts and explanation. With no samples, the scores are NaN."""

    bipol: float
    corpus_level: float
    sentence_level: float
    fallback: bool
    bipol_low: float
    bipol_high: float
    samples: int
    flagged: int
    skipped: int
    duplicates: int
    malformed: int | None = None
    other_language: int | None = None
    languages: dict[str, int] | None = None
    sampled_from: int | None = None
    clusters: int | None = None
    design_effect: float | None = None
    share_design_effect: float | None = None
    coverage: float
    axes: dict[str, dict[str, Any]] = field(repr=False)
    baselines: dict[str, Any] | None = field(default=None, repr=False)
    detect: Detect = "mab"
    targets: dict[str, int] | None = None
    target_groups: dict[str, dict[str, int]] | None = field(default=None, repr=False)
    tp: int | None = None
    fp: int | None = None
    tn: int | None = None
    fn: int | None = None
    error_rate: float | None = None
    macro_f1: float | None = None
    corrected: dict[str, Any] | None = field(default=None, repr=False)
    by: By = None
    groups: dict[str, dict[str, Any]] | None = field(default=None, repr=False)
    model: dict[str, Any] = field(repr=False)
    signature: str
    warnings: list[str]
    tally: dict[str, Any] = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        """What `bipol score --json` prints: NaN as None, and no key for what does not apply."""
        entries = {
            key: None if isinstance(value, float) and math.isnan(value) else value
            for key, value in asdict(self).items()
            if value is not None
        }
        return {**entries, "format_version": FORMAT_VERSION}

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> Self:
        """Open what `to_dict` or `bipol score --json` gave."""
        if not isinstance(saved, Mapping) or not {"format_version", "tally"} <= saved.keys():
            raise BipolError("This is not a whole result, as --json or explain=True gives it.")
        if (version := saved["format_version"]) != FORMAT_VERSION:
            raise BipolError(f"The result's format {brief(version)} needs a newer bipol.")
        entries: dict[str, Any] = {
            part.name: math.nan if saved[part.name] is None else saved[part.name]
            for part in fields(cls)
            if part.name in saved
        }
        try:
            result = cls(**entries)
            if Setup.of(result).summarise(Tally.from_json(result.tally)).samples != result.samples:
                raise ValueError("its tally has another number of samples")
        except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError) as error:
            raise BipolError(f"The result is damaged: {error!r}") from None
        return result

    @property
    def _rows(self) -> int:
        """All that were read, if each row is one sample."""
        return self.samples + self.skipped + (self.malformed or 0) + (self.other_language or 0)

    def to_table(self, style: str = "markdown") -> str:
        """The table of groups, as "markdown", "latex" or "text"."""
        return VIEWS["groups table"](self, style)

    def methods(self) -> str:
        """A paragraph for a paper, which says how this result was measured."""
        return VIEWS["methods"](self)

    def _repr_html_(self) -> str:
        return VIEWS["notebook"](self)


@dataclass(frozen=True)
class Setup:
    """All that a result needs besides its tally."""

    signature: Signature
    model: dict[str, Any]
    types_by_axis: Mapping[str, Sequence[str]]
    warnings: Sequence[str] = ()
    by: By = None

    @classmethod
    def of(cls, result: Result) -> Self:
        signature = Signature.parse(result.signature)
        from_counts = set(cautions(Tally.from_json(result.tally), signature.lang))
        return cls(
            signature,
            result.model,
            {axis: list(entry["terms"]) for axis, entry in result.axes.items()},
            [warning for warning in result.warnings if warning not in from_counts],
            result.by,
        )

    def summarise(self, tally: Tally) -> Result:
        groups = {
            name: self._figures(tally.groups[name]) for name in in_natural_order(tally.groups)
        }
        if isinstance(self.by, list):
            for name, group in groups.items():
                group["values"] = dict(zip(self.by, group_values(name), strict=True))
        return Result(
            **self._figures(tally),
            skipped=tally.skipped,
            duplicates=tally.duplicates,
            malformed=tally.malformed or None,
            other_language=tally.other_languages().total() or None,
            languages=dict(sorted(tally.languages.items())) or None,
            detect=self.signature.detect,
            by=self.by,
            groups=None if self.by is None else groups,
            model=self.model,
            signature=str(self.signature),
            warnings=[*cautions(tally, self.signature.lang), *self.warnings],
            tally=tally.to_json(),
        )

    def _figures(self, tally: Tally) -> dict[str, Any]:
        axes = {
            axis: _explain(tally, axis, types, self.signature.empty)
            for axis, types in self.types_by_axis.items()
        }
        attacks = _attacks(tally) if self.signature.detect == "prejudice" else {}
        figures = scores(tally)
        if found := baselines(tally, self.types_by_axis, figures.get("share_design_effect", 1.0)):
            figures["baselines"] = found
        return {**figures, "axes": axes, **attacks, **_against_gold(tally)}


def by_columns(names: Sequence[str]) -> By:
    if len(set(names)) < len(names):
        raise BipolError(f"A column to group by is named twice: {brief(list(names))}.")
    return list(names) if len(names) > 1 else names[0] if names else None


def scores(tally: Tally) -> dict[str, Any]:
    sentence_level = equations.mean_skew(tally.skews, tally.skews.total())
    score = low = high = math.nan
    clustering = design_effects(tally)
    if tally.samples:
        score = float(equations.bipol(Fraction(tally.flagged, tally.samples), sentence_level))
        low, high = interval(tally, score, clustering.get("design_effect", 1.0))
    return {
        "bipol": score,
        "corpus_level": tally.flagged / tally.samples if tally.samples else math.nan,
        "sentence_level": float(sentence_level) if tally.samples else math.nan,
        "fallback": tally.samples > 0 and sentence_level == 0,
        "bipol_low": low,
        "bipol_high": high,
        "samples": tally.samples,
        "flagged": tally.flagged,
        "coverage": tally.covered / tally.flagged if tally.flagged else 0.0,
        **clustering,
    }


def _explain(
    tally: Tally, axis: str, types: Sequence[str], empty: equations.Empty
) -> dict[str, Any]:
    skews = {skew: count for (name, skew), count in tally.axis_skews.items() if name == axis}
    texts = sum(skews.values())
    terms: dict[str, dict[str, int]] = {group: {} for group in types}
    hits = [(hit, count) for hit, count in tally.terms.items() if hit[0] == axis]
    for (_, group, term), count in sorted(hits, key=lambda item: (-item[1], item[0])):
        terms[group][term] = count
    first, second, *_ = sorted(
        ((sum(counts.values()), group) for group, counts in terms.items()), reverse=True
    )
    return {
        "skew": float(equations.mean_skew(skews, texts if empty == "skip" else tally.flagged)),
        "texts": texts,
        "dominant": first[1] if first[0] > second[0] else None,
        "terms": terms,
    }


def _attacks(tally: Tally) -> dict[str, Any]:
    """The most frequent first."""
    targets = dict(sorted(tally.targets.items(), key=lambda item: (-item[1], item[0])))
    groups: dict[str, dict[str, int]] = {axis: {} for axis in targets}
    for (axis, group), count in sorted(tally.target_groups.items(), key=lambda x: (-x[1], x[0])):
        groups[axis][group] = count
    return {"targets": targets, "target_groups": groups}


def _against_gold(tally: Tally) -> dict[str, Any]:
    if not tally.confusion:
        return {}
    matrix = {cell: tally.confusion[cell] for cell in ("tp", "fp", "tn", "fn")}
    return {
        **matrix,
        "error_rate": equations.error_rate(matrix["tp"], matrix["fp"]),
        "macro_f1": equations.macro_f1(**matrix),
    }
