"""What every view of a result says, and how it writes numbers and users' text."""

from collections.abc import Iterator
from typing import Any

from bipol_metric.metric.result import Result

LIMITS = (
    '"Biased" takes in toxicity in general. Skew tells who is mentioned, not who is harmed. '
    "A score of 0 does not prove that bias is absent."
)
_MOSTLY = 0.6
SCALE = "0 means that no text was flagged; 1, that all were, each naming one side only."


def count(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"


def number(value: float) -> str:
    """Three decimals, or more where a small score would look like 0."""
    return f"{value:.2g}" if 0 < abs(value) < 0.01 else f"{value:.3f}"


def unit_of(result: Result) -> str:
    return result.signature.rpartition("|unit:")[2]


def left_out(result: Result) -> Iterator[str]:
    for amount, kind in (
        (result.skipped, "blank row"),
        (result.duplicates, f"repeated {unit_of(result)}"),
        (result.malformed, "malformed row"),
    ):
        if amount:
            yield f"{count(amount, kind)} left out"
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
    return [(name or "(blank)", groups[name]) for name in sorted(kept)]


def classifier_errors(result: Result) -> Iterator[str]:
    model = result.model
    if result.macro_f1 is not None:
        yield (
            f"Against your labels: {result.error_rate:.0%} of its flags are false, and macro F1 "
            f"is {result.macro_f1:.2f} (tp {result.tp:,}, fp {result.fp:,}, tn {result.tn:,}, "
            f"fn {result.fn:,})."
        )
    if model["error_rate"] is not None:
        yield (
            f"On {model['measured_on']}, {model['error_rate']:.0%} of the flags of the model "
            f"'{model['name']}' were false, and it missed {1 - model['recall']:.0%} of the biased "
            "texts. In a cleaner corpus, expect more of the flags to be false. The interval "
            "covers sampling error only."
        )
    elif result.macro_f1 is None:
        yield (
            f"Not measured for '{model['name']}' with these settings. Give gold labels with "
            "--label-column to find out."
        )
