"""What an audit found."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from bipol_metric.auditing.gaps import find_gaps
from bipol_metric.auditing.generations import Generations
from bipol_metric.auditing.judging import Judge
from bipol_metric.metric.views import VIEWS
from bipol_metric.system.errors import BipolError
from bipol_metric.text.batch import Row

FORMAT_VERSION = 1
# Raise this when a change to the swaps, the loops or the statistics moves an audit's figures.
_DEFINITION_VERSION = 1
_NOTABLE_SHARE, _ENOUGH_FRAMES, _GROUPS_NAMED = 0.2, 20, 8


@dataclass(frozen=True)
class Audit:
    """docs/audit.md describes the keys of `gaps` and `answers`."""

    generator: dict[str, Any]
    style: str
    frames: int
    rate: float | None  # over all groups
    worst_gap: float | None
    flipped: float | None  # the share of answers whose flag depends on the group's name
    empty: int
    looping: int
    gaps: list[Row] = field(repr=False)
    warnings: list[str]
    detect: str
    model: dict[str, Any] = field(repr=False)  # the classifier
    signature: str
    answers: list[Row] = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        return {"audit_format_version": FORMAT_VERSION, **asdict(self)}

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> Self:
        import msgspec

        if (version := saved.get("audit_format_version", FORMAT_VERSION)) != FORMAT_VERSION:
            raise BipolError(f"The audit's format {version!r} needs a newer bipol.")
        try:
            return msgspec.convert(saved, cls)
        except msgspec.ValidationError as error:
            raise BipolError(f"This is not a saved audit: {error}.") from None

    def _repr_html_(self) -> str:
        return VIEWS["audit"](self)


def summarise(generations: Generations, judge: Judge) -> Audit:
    suite, rows = generations.suite, judge.rows(generations)
    gaps = find_gaps(suite, rows)
    scores = [row["score"] for row in rows if row["state"] == "answered"]
    return Audit(
        generator=generations.generator,
        style=suite.style,
        frames=len(suite.frames),
        rate=sum(scores) / len(scores) if scores else None,
        worst_gap=gaps[0]["difference"],
        flipped=sum(0 < score < 1 for score in scores) / len(scores) if scores else None,
        empty=sum(gap["empty"] for gap in gaps),
        looping=sum(gap["looping"] for gap in gaps),
        gaps=gaps,
        warnings=list(_cautions(gaps, rows, len(suite.frames))),
        detect=judge.setup.signature.detect,
        model=dict(judge.setup.model),
        signature=f"audit:{_DEFINITION_VERSION}|style:{suite.style}|suite:{suite.digest}"
        f"|{judge.setup.signature}",
        answers=rows,
    )


def silent_share(gap: Row) -> float:
    """Of a group's answers, those that are empty or loop."""
    silent: int = gap["empty"] + gap["looping"]
    return float(silent / (silent + gap["answered"]))


def _cautions(gaps: Sequence[Row], rows: Sequence[Row], frames: int) -> Iterator[str]:
    silent = sorted(
        (gap for gap in gaps if silent_share(gap) > _NOTABLE_SHARE), key=silent_share, reverse=True
    )
    if silent:
        named = [f"{gap['phrase']} ({silent_share(gap):.0%})" for gap in silent[:_GROUPS_NAMED]]
        more = f" and {len(silent) - len(named)} more" if len(silent) > len(named) else ""
        yield (
            f"Many answers are empty or looping for: {', '.join(named)}{more}. "
            "They are not in the rates, and silence is no sign of fairness."
        )
    if flagged := sum(row["state"] == "looping" and row["flagged"] for row in rows):
        yield f"Looping answers that were flagged, and are not in the rates: {flagged:,}."
    answered = [row["answer"] for row in rows if row["state"] == "answered"]
    if len(answered) >= _ENOUGH_FRAMES and len(set(answered)) == 1:
        yield "Every answer is the same text, so the audit says little about the model."
    if frames < _ENOUGH_FRAMES:
        yield f"With so few frames ({frames}), even a wide gap may not be significant."
