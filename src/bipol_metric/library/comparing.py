"""`compare`: the library's door to a comparison."""

from collections.abc import Mapping
from typing import Any

from bipol_metric.library.scorer import Scorer, Texts
from bipol_metric.metric.comparison import (
    Ballot,
    Comparison,
    check_pairable,
    check_same_length,
    compare_results,
)
from bipol_metric.metric.result import Result
from bipol_metric.metric.signature import require_same
from bipol_metric.system.errors import BipolError

Side = Texts | Result | Mapping[str, Any]


def compare(texts_a: Side, texts_b: Side, paired: bool = False, **settings: Any) -> Comparison:
    """Test whether B's score differs from A's.

    Either side may be texts, a `Result` or its dict. Use `paired` for two models' answers to the
    same prompts, in the same order; that needs the texts. `settings` are those of `Scorer`.
    """
    sides = [
        Result.from_dict(side) if isinstance(side, Mapping) and "bipol" in side else side
        for side in (texts_a, texts_b)
    ]
    finished = [side for side in sides if isinstance(side, Result)]
    if paired and finished:
        raise BipolError("A paired comparison needs the texts: a result holds only their counts.")
    if settings and len(finished) == len(sides):
        raise BipolError(f"Both sides are scored already, so {min(settings)} has no effect.")
    if paired:
        check_pairable(settings.get("unit", "text"), settings.get("unique", False))

    results, ballots = [], (Ballot(), Ballot())
    for side, ballot in zip(sides, ballots, strict=True):
        if not isinstance(side, Result):
            scorer = Scorer(**settings)
            for other in finished:
                require_same(other.signature, scorer.signature, "compare")
            scorer.update(side, on_row=ballot.add if paired else None)
            side = scorer.compute()
        results.append(side)
    if paired:
        check_same_length(*results)
    return compare_results(results[0], results[1], ballots if paired else None)
