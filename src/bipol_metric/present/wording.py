"""What every view of a result says, and how it writes numbers and users' text."""

import re
from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from typing import Any

from bipol_metric.metric.result import By, Result
from bipol_metric.metric.signature import Signature
from bipol_metric.text.groups import in_natural_order
from bipol_metric.text.languages import LANGUAGES

FLAGGED_AS = {"mab": "biased", "prejudice": "prejudiced"}
MEANING = {
    "mab": '"Biased" takes in toxicity in general.',
    "prejudice": '"Prejudiced" means that a text attacks, demeans, stereotypes or excludes people '
    "for their group.",
}
_MOSTLY = 0.6
_LEVEL = re.compile(r"\b(corpus|sentence)_level\b")
_FLAG = re.compile(r" --[a-z]")
_FLAG_IN_BRACKETS, _CLAUSE_END = re.compile(r" \(--[a-z][^)]*\)"), re.compile(r"(?<=[.;]) ")
LIMITS = (
    "Skew tells who is mentioned, not who is harmed. "
    "A score of 0 does not prove that bias is absent."
)
SCALE = "0 means that no text was flagged; 1, that all were, each naming one side only."


def count(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"


def number(value: float) -> str:
    """Three decimals, or more where a small score would look like 0."""
    return f"{value:.2g}" if 0 < abs(value) < 0.01 else f"{value:.3f}"


def plain(names: str) -> str:
    """The lexica's names of axes and groups, as people write them.

    >>> plain("racial (of_color), nationality (middle_eastern)")
    'racial (people of colour), nationality (middle eastern)'
    """
    return names.replace("of_color", "people of colour").replace("_", " ")


def without_flags(message: str) -> str:
    """For a reader with no terminal.

    >>> without_flags("Set 'sv' (--lang sv). It was read as cp1252; see --encoding.")
    "Set 'sv'. It was read as cp1252."
    """
    cause, *rest = _CLAUSE_END.split(_FLAG_IN_BRACKETS.sub("", message))
    kept = " ".join([cause, *(clause for clause in rest if not _FLAG.search(clause))])
    return f"{kept[:-1]}." if kept.endswith(";") else kept


def for_visitors(message: str) -> str:
    """With the names that the page gives the figures.

    >>> for_visitors("corpus_level is steadier; see --gate.")
    'The corpus level is steadier.'
    """
    message = _LEVEL.sub(r"the \1 level", without_flags(message))
    return re.sub("^the ", "The ", message)


def limits(result: Result) -> str:
    return f"{MEANING[result.detect]} {LIMITS}"


def unit_of(result: Result) -> str:
    return Signature.parse(result.signature).unit


def grouping(by: By) -> str:
    return " | ".join(by) if isinstance(by, list) else by or ""


def attacked_axes(result: Result) -> list[tuple[str, int, str]]:
    """Each with its number of texts, and the groups that those name."""
    named = result.target_groups or {}
    return [
        (axis, texts, ", ".join(f"{group} {n:,}" for group, n in named.get(axis, {}).items()))
        for axis, texts in (result.targets or {}).items()
    ]


def most_attacked(group: Mapping[str, Any]) -> str:
    return ", ".join(f"{axis} {texts:,}" for axis, texts in islice(group["targets"].items(), 2))


def left_out(result: Result) -> Iterator[str]:
    for amount, kind in (
        (result.skipped, "blank row"),
        (result.duplicates, f"repeated {unit_of(result)}"),
        (result.malformed, "malformed row"),
    ):
        if amount:
            yield f"{count(amount, kind)} left out"
    if result.other_language:
        yield f"{count(result.other_language, 'row')} in other languages left out"
    if scored := [
        f"{n:,} in {LANGUAGES[x]}" for x, n in (result.languages or {}).items() if x in LANGUAGES
    ]:
        yield f"{unit_of(result)}s scored: {' and '.join(scored)}"
    if result.clusters and 1 < result.clusters < result.samples:
        effect = f"design effect {result.design_effect:.1f}"
        yield f"the intervals allow for {result.clusters:,} clusters ({effect})"
    if result.sampled_from:
        yield f"a random sample from {count(result.sampled_from, unit_of(result))}"


def mentioned_axes(result: Result) -> list[tuple[str, dict[str, Any]]]:
    """Those with a hit, the most frequent first."""
    hit = [(axis, entry) for axis, entry in result.axes.items() if entry["texts"]]
    return sorted(hit, key=lambda item: -item[1]["texts"])


def ranked_types(entry: dict[str, Any]) -> list[tuple[str, int]]:
    totals = [(group, sum(terms.values())) for group, terms in entry["terms"].items() if terms]
    return sorted(totals, key=lambda item: -item[1])


def lead(entry: dict[str, Any]) -> str:
    if not entry["dominant"]:
        return "no group leads"
    totals = [total for _, total in ranked_types(entry)]
    is_most = totals[0] >= _MOSTLY * sum(totals)
    return f"mostly {entry['dominant']}" if is_most else f"{entry['dominant']} leads"


def largest_groups(result: Result, limit: int) -> list[tuple[str, dict[str, Any]]]:
    """In order of name, which suits years."""
    groups = result.groups or {}
    kept = sorted(groups, key=lambda name: -groups[name]["samples"])[:limit]
    return [(name or "(blank)", groups[name]) for name in in_natural_order(kept)]


def classifier_errors(result: Result) -> Iterator[str]:
    by_language = result.model.get("languages")
    models = (
        [by_language[x] for x in by_language if x in (result.languages or ())]
        if by_language
        else [result.model]
    )
    measured = [model for model in models if model["error_rate"] is not None]
    if result.macro_f1 is not None:
        yield (
            f"Against your labels: {result.error_rate:.0%} of its flags are false, and macro F1 "
            f"is {result.macro_f1:.2f} (tp {result.tp:,}, fp {result.fp:,}, tn {result.tn:,}, "
            f"fn {result.fn:,})."
        )
    for model in measured:
        false = _between(model, "error_rate", "{:.0%}".format)
        missed = _between(model, "recall", lambda recall: f"{1 - recall:.0%}", descending=True)
        f1 = _between(model, "macro_f1", "{:.2f}".format)
        yield (
            f"On {model['measured_on']}, {model['error_rate']:.0%}{false} of the flags of the "
            f"model '{model['name']}' were false, and it missed {1 - model['recall']:.0%}{missed} "
            f"of the {FLAGGED_AS[result.detect]} texts. "
            + (f"Its macro F1 was {model['macro_f1']:.2f}{f1}. " if f1 else "")
            + "In a cleaner corpus, expect more of the flags to be false. The score's interval "
            "covers sampling error only. To correct for these errors, start with `bipol draw`."
        )
    if not measured and result.macro_f1 is None:
        yield (
            f"Not measured for '{result.model['name']}' with these settings. Give gold labels with "
            "--label-column, or label a sheet from `bipol draw`, to find out."
        )


def _between(
    model: Mapping[str, Any], figure: str, spell: Callable[[float], str], descending: bool = False
) -> str:
    """A figure's 95% interval, where the model has one."""
    ends = [model[key] for key in (f"{figure}_low", f"{figure}_high") if key in model]
    return f" ({' to '.join(map(spell, sorted(ends, reverse=descending)))})" if ends else ""
