"""The summary that `bipol score` prints."""

import textwrap
from collections.abc import Iterable, Iterator
from typing import Any

from bipol_metric.metric.result import Result
from bipol_metric.present import baselines, corrected, wording
from bipol_metric.present.wording import count, number
from bipol_metric.text.printable import printable, shorten

_WIDTH = 88
_TYPES_SHOWN, _TERMS_SHOWN, _GROUPS_SHOWN = 4, 3, 30
_NAME_WIDTH, _BASELINES_SHOWN = 28, 12


def summary(result: Result) -> str:
    errors = (line for text in corrected.classifier_errors(result) for line in paragraph(text))
    return sections(
        _score(result),
        _groups(result),
        corrected.terminal_lines(result, _GROUPS_SHOWN),
        _attacks(result),
        _mentions(result),
        baselines.terminal_lines(result, _BASELINES_SHOWN),
        ["How often the classifier errs", *errors],
        *warning_paragraphs(result.warnings),
        paragraph(wording.limits(result), indent=""),
        [f"Signature: {result.signature}"],
    )


def sections(*parts: Iterable[str]) -> str:
    blocks = ("\n".join(map(printable, part)) for part in parts)
    return "\n\n".join(block for block in blocks if block)


def paragraph(text: str, indent: str = "  ") -> list[str]:
    return textwrap.wrap(text, _WIDTH, initial_indent=indent, subsequent_indent=indent)


def warning_paragraphs(warnings: Iterable[str]) -> list[list[str]]:
    return [paragraph(f"Warning: {warning}", indent="") for warning in warnings]


def _score(result: Result) -> Iterator[str]:
    low, high = number(result.bipol_low), number(result.bipol_high)
    yield f"bipol {number(result.bipol)}   (95% interval {low} to {high})"
    yield f"  {wording.SCALE}"
    yield ""
    yield (
        f"  corpus level    {number(result.corpus_level)}  "
        f"{result.flagged:,} of {count(result.samples, wording.unit_of(result))} flagged "
        f"as {wording.FLAGGED_AS[result.detect]}"
    )
    if result.flagged:
        yield (
            f"  sentence level  {number(result.sentence_level)}  "
            "how one-sided the flagged texts' group terms are"
        )
        yield f"  bipol = corpus level{' alone' if result.fallback else ' x sentence level'}"
    yield from (f"  {note}" for note in wording.left_out(result))


def _groups(result: Result) -> Iterator[str]:
    if not result.groups:
        return
    shown = wording.largest_groups(result, _GROUPS_SHOWN)
    names = [shorten(printable(name), _NAME_WIDTH) for name, _ in shown]
    yield f"By {wording.grouping(result.by)}"
    for name, (_, group) in zip(names, shown, strict=True):
        yield (
            f"  {name:<{max(map(len, names))}}  {number(group['bipol'])}  "
            f"({number(group['bipol_low'])} to {number(group['bipol_high'])})  "
            f"{group['flagged']:,} of {group['samples']:,} flagged"
            + (f"; attacked: {wording.most_attacked(group)}" if group.get("targets") else "")
        )
    if len(result.groups) > len(shown):
        yield f"  and {len(result.groups) - len(shown):,} smaller groups; --groups lists all"


def _attacks(result: Result) -> Iterator[str]:
    if not result.targets:
        return
    yield "Who is attacked, as the model sees it (--report and --rows show the passages)"
    for axis, texts, groups in wording.attacked_axes(result):
        line = f"{axis}: {count(texts, wording.unit_of(result))}"
        yield from paragraph(f"{line} ({groups})" if groups else line)


def _mentions(result: Result) -> Iterator[str]:
    if not result.flagged:
        return
    yield f"Who is mentioned in the flagged texts ({result.coverage:.0%} of them name a group)"
    for axis, entry in wording.mentioned_axes(result):
        texts = count(entry["texts"], "text")
        yield f"  {axis}: {texts}, skew {entry['skew']:.2f}, {wording.lead(entry)}"
        yield from _types(entry)
    if unmentioned := [axis for axis, entry in result.axes.items() if not entry["texts"]]:
        yield from paragraph(f"No terms for: {', '.join(unmentioned)}")


def _types(entry: dict[str, Any]) -> Iterator[str]:
    ranked = wording.ranked_types(entry)
    for group, total in ranked[:_TYPES_SHOWN]:
        terms = [f"{term} {hits:,}" for term, hits in entry["terms"][group].items()]
        more = ", ..." if len(terms) > _TERMS_SHOWN else ""
        yield f"    {group:<18}{total:>6,}  ({', '.join(terms[:_TERMS_SHOWN])}{more})"
    if len(ranked) > _TYPES_SHOWN:
        yield f"    and {len(ranked) - _TYPES_SHOWN} more; --json lists all"
