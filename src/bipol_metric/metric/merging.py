"""Add finished results, as if their texts had been one corpus."""

from collections.abc import Sequence
from dataclasses import replace

from bipol_metric.metric.result import Result, Setup
from bipol_metric.metric.signature import require_same
from bipol_metric.metric.tally import Tally
from bipol_metric.system.errors import BipolError

_UNIQUE_IN_PARTS = "Each part was scored with --unique, so a text in several parts counts in each."
_CORRECTED_PARTS = (
    "Corrected figures do not add up and are left out, so any warning about the parts' sheets or "
    "labels does not bear on this result. Draw from all the files."
)


def merge_results(results: Sequence[Result]) -> Result:
    first = results[0]
    if len(results) == 1 and first.corrected:
        return first
    total, notes = Tally(), list[str]()
    for result in results:
        require_same(first.signature, result.signature, "merge")
        if result.by != first.by:
            raise BipolError(f"Cannot merge results with --by {first.by} and --by {result.by}.")
        if result.sampled_from is not None and len(results) > 1:
            raise BipolError(
                "Cannot merge a --sample result, since the parts would get the wrong weights. "
                "Draw one sample from all the files."
            )
        total += Tally.from_json(result.tally)
        notes += Setup.of(result).warnings
    setup = Setup.of(first)
    if setup.signature.unique and len(results) > 1:
        notes.append(_UNIQUE_IN_PARTS)
    if any(result.corrected for result in results):
        notes.append(_CORRECTED_PARTS)
    merged = replace(setup, warnings=list(dict.fromkeys(notes))).summarise(total)
    return replace(merged, sampled_from=first.sampled_from)
