"""`compare`: the library's door to a comparison."""

from collections.abc import Iterator, Mapping
from typing import Any

from bipol_metric.estimate.correction import require_both_checked
from bipol_metric.library.checking import Labels
from bipol_metric.library.inputs import Column, GroupColumns, named_columns
from bipol_metric.library.scorer import Scorer, Texts, score_once
from bipol_metric.metric.ballots import Ballot, check_pairable
from bipol_metric.metric.comparison import Comparison, check_same_length, compare_results
from bipol_metric.metric.result import Result
from bipol_metric.metric.signature import require_same
from bipol_metric.system.errors import BipolError

Side = Texts | Result | Mapping[str, Any]


def compare(
    texts_a: Side,
    texts_b: Side,
    paired: bool = False,
    *,
    prompts: Texts | None = None,
    prompts_b: Texts | None = None,
    by: GroupColumns | None = None,
    by_b: GroupColumns | None = None,
    cluster: Column | None = None,
    cluster_b: Column | None = None,
    checked: Labels | None = None,
    checked_b: Labels | None = None,
    **settings: Any,
) -> Comparison:
    """Test whether B's score differs from A's.

    Either side may be texts, a `Result` or its dict. Use `paired` for two models' answers to the
    same prompts, in the same order; that needs the texts. With `by`, each group is compared too;
    `by_b` is B's own column where its rows differ from A's; `cluster_b` and `prompts_b` are the
    same for `cluster` and `prompts`. `checked` and `checked_b` are A's and B's labels, as for
    `score`. `settings` are those of `Scorer`.
    """
    sides = [
        Result.from_dict(side) if isinstance(side, Mapping) and "bipol" in side else side
        for side in (texts_a, texts_b)
    ]
    finished = [side for side in sides if isinstance(side, Result)]
    if paired and finished:
        raise BipolError("A paired comparison needs the texts: a result holds only their counts.")
    groups = {  # both sides may read them
        name: list(values) if isinstance(values, Iterator) else values
        for name, values in named_columns(by).items()
    }
    cluster = list(cluster) if isinstance(cluster, Iterator) else cluster
    clusterings = (cluster, cluster if cluster_b is None else cluster_b)
    prompts = list(prompts) if isinstance(prompts, Iterator) else prompts
    asked = (prompts, prompts if prompts_b is None else prompts_b)
    if prompts is None and prompts_b is not None and not isinstance(sides[0], Result):
        raise BipolError("prompts_b goes with prompts: both sides must be read the same way.")
    given = {
        "by": bool(groups),
        "cluster": clusterings[1] is not None,
        "prompts": asked[1] is not None,
    }
    if len(finished) == len(sides) and (unused := [*settings, *filter(given.get, given)]):
        raise BipolError(f"Both sides are scored already, so {min(unused)} has no effect.")
    for name, own in (("by_b", by_b), ("cluster_b", cluster_b), ("prompts_b", prompts_b)):
        if own is not None and isinstance(sides[1], Result):
            raise BipolError(f"B is scored already, so {name} has no effect.")
    if paired:
        check_pairable(
            settings.get("unit", "text"), settings.get("unique", False), settings.get("sample")
        )

    sheets = (checked, checked_b)
    require_both_checked([side if isinstance(side, Result) else None for side in sides], sheets)
    results, ballots = [], (Ballot(), Ballot())
    groupings = (groups, groups if by_b is None else by_b)
    for side, ballot, grouping, clusters, prompts, sheet in zip(
        sides, ballots, groupings, clusterings, asked, sheets, strict=True
    ):
        if not isinstance(side, Result):
            scorer = Scorer(checked=sheet, **settings)
            scorer._expect_prompts(prompts is not None)
            for other in finished:
                require_same(other.signature, scorer.signature, "compare")
            sink = ballot.add if paired else None
            side = score_once(scorer, side, None, None, grouping, sink, clusters, prompts)
        results.append(side)
    if (groups or by_b is not None) and results[0].by != results[1].by:
        raise BipolError(f"A is grouped by {results[0].by!r}, and B by {results[1].by!r}.")
    if paired:
        check_same_length(*results)
    return compare_results(results[0], results[1], ballots if paired else None)
