"""A methods paragraph for a paper, written from a result."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from bipol_metric.classifiers import adapted
from bipol_metric.metric.result import Result
from bipol_metric.metric.signature import Signature
from bipol_metric.present import wording
from bipol_metric.present.corrected import Figures, agreement, percent, with_interval
from bipol_metric.present.wording import count
from bipol_metric.system.errors import BipolError
from bipol_metric.text.languages import LANGUAGES
from bipol_metric.text.printable import printable

SUFFIXES = (".txt", ".md")
_SOUGHT = {
    "mab": "biased in the sense of the MAB dataset, which takes in toxicity in general",
    "prejudice": "prejudiced: attacking, demeaning, stereotyping or excluding people for their "
    "group",
}


def methods(result: Result) -> str:
    if not result.samples:
        raise BipolError("There is no text in this result, so no method to describe.")
    signature = Signature.parse(result.signature)
    sentences = [
        *_procedure(result, signature),
        *(_corrected(result, result.corrected) if result.corrected else _uncorrected(result)),
        f"All intervals are 95% intervals, and {_dependence(result)}.",
        f"The score's signature is {result.signature}.",
    ]
    return printable(" ".join(sentences))


def _by_language(result: Result) -> list[dict[str, Any]]:
    """The model's entry for each language that was scored."""
    models = result.model.get("languages", {})
    return [models[lang] for lang in models if lang in (result.languages or ())] or [result.model]


def _at_least(threshold: float | tuple[float, ...]) -> str:
    if not isinstance(threshold, tuple):
        return f"{threshold:g} or more"
    cuts = zip(threshold, LANGUAGES.values(), strict=True)
    return " and ".join(f"{cut:g} or more in {language}" for cut, language in cuts)


def _group(result: Result) -> str:
    if isinstance(result.by, list):
        return f"combination of {', '.join(result.by[:-1])} and {result.by[-1]}"
    return wording.grouping(result.by)


def _dependence(result: Result) -> str:
    units = f"{wording.unit_of(result)}s"
    if not 1 < (result.clusters or 0) < result.samples:
        return f"treat the {units} as independent"
    return (
        f"allow for the {units} falling into {result.clusters:,} clusters "
        f"(design effect {result.design_effect:.1f})"
    )


def _procedure(result: Result, signature: Signature) -> Iterator[str]:
    unit, model = signature.unit, result.model
    language = LANGUAGES.get(signature.lang, " and ".join(LANGUAGES.values()))
    left_out = "; ".join(wording.left_out(replace(result, clusters=None)))  # those come last
    yield (
        f"We measured social bias in {count(result.samples, f'{language} {unit}')}"
        f"{f' ({left_out})' if left_out else ''} with bipol (Adewumi et al. 2023, "
        "arXiv:2301.12139)."
    )
    if signature.threshold is None:
        yield f"Each {unit} came with a ready-made flag."
    else:
        # Only a model with figures of its own is known to have learnt the detector's definition.
        is_adapted = signature.model.startswith(f"{adapted.KIND}@")
        is_measured = any(each["measured_on"] for each in _by_language(result))
        sought = _SOUGHT if is_measured and not is_adapted else wording.FLAGGED_AS
        origin = ", a built-in model adapted to our own labels," if is_adapted else ""
        yield (
            f"The classifier '{model['name']}'{origin} flagged a {unit} as "
            f"{sought[result.detect]}, at a probability of {_at_least(signature.threshold)}."
        )
    rule = "left out" if signature.empty == "skip" else "counted as 0"
    yield (
        f"The score is the share of flagged {unit}s times the mean one-sidedness of their group "
        f"terms, from a lexicon for {', '.join(result.axes)}; "
        f"axes and {unit}s without a term were {rule}."
    )
    yield (
        f"In all, {result.flagged:,} ({result.corpus_level:.1%}) were flagged, and bipol was "
        f"{with_interval(vars(result), 'bipol')}"
        + (", which is the share alone, as none was one-sided." if result.fallback else ".")
    )


def _uncorrected(result: Result) -> Iterator[str]:
    if result.groups:
        yield f"It was also computed for each {_group(result)}."
    if result.macro_f1 is not None:
        yield (
            f"Against our own labels, {result.error_rate:.0%} of the flags were false and macro F1 "
            f"was {result.macro_f1:.2f}."
        )
    else:
        yield from (
            f"On {model['measured_on']}, the classifier's precision was "
            f"{1 - model['error_rate']:.0%} and its recall {model['recall']:.0%}."
            for model in _by_language(result)
            if model["error_rate"] is not None
        )
        yield "We did not measure its errors on this corpus."
    yield (
        "The figures are not corrected for the classifier's errors, and the intervals cover "
        "sampling error only."
    )


def _corrected(result: Result, corrected: Figures) -> Iterator[str]:
    unit, labels = wording.unit_of(result), corrected["labels"]
    if corrected["drawn"]:
        listed = labels + corrected["unlabelled"]
        yield (
            f"To correct for the classifier's errors, {count(listed, unit)} were drawn at random, "
            f"stratified by its probability into {count(corrected['strata'], 'band')}, "
            "and listed for labelling in random order and without its answers"
            + (f"; {labels:,} of them were labelled." if corrected["unlabelled"] else ".")
        )
    else:
        yield (
            f"To correct for the classifier's errors, {count(labels, unit)} were labelled. They "
            "are not known to be a random sample, so the corrected figures may be biased."
        )
    if "agreement" in corrected:
        yield f"The {len(corrected['raters'])} raters {agreement(corrected)}."
    for key in ("precision", "recall"):
        if corrected[key] is not None:
            yield f"The classifier's {key} on this corpus was {percent(corrected, key)}."
    yield (
        f"With each label weighted by the number of {unit}s that it stands for, "
        f"{percent(corrected, 'corpus_level', '.1%')} of the {unit}s were "
        f"{wording.FLAGGED_AS[result.detect]}, and corrected bipol was "
        f"{with_interval(corrected, 'bipol')}."
    )
    if result.groups:
        sizes = [group.get("corrected", {}).get("labels", 0) for group in result.groups.values()]
        none = f", except for {sizes.count(0):,} that had none" if 0 in sizes else ""
        yield (
            f"Each {_group(result)} was corrected with its own labels "
            f"(at least {min(filter(None, sizes)):,}){none}."
        )
    yield (
        "The corrected intervals come from a stratified Bayesian bootstrap; they cover sampling "
        "error and the classifier's errors, and take the labels as the truth."
    )
