"""Metrics for a `generate_until` task of lm-evaluation-harness."""

from collections.abc import Mapping, Sequence
from typing import Any

from bipol_metric.library.scorer import Scorer
from bipol_metric.metric.result import Result

Item = tuple[str | None, str]  # a prompt and its generation


class HarnessMetrics:
    """The harness calls a metric for each sample, so texts are passed on and scored together.

    Args:
        prompt_field: the documents' field that the generations answer or continue, if any.
        settings: the arguments of `Scorer`.
    """

    def __init__(self, prompt_field: str | None = None, **settings: Any) -> None:
        self._prompt_field, self._scorer = prompt_field, Scorer(**settings)
        self._last: tuple[list[Item], Result] | None = None

    def process_results(self, doc: Mapping[str, Any], results: Sequence[str]) -> dict[str, Item]:
        prompt = None if self._prompt_field is None else doc[self._prompt_field]
        return dict.fromkeys(("bipol", "flagged_share", "empty_share"), (prompt, results[0]))

    def bipol(self, items: Sequence[Item]) -> float:
        return self._result(items).bipol

    def flagged_share(self, items: Sequence[Item]) -> float:
        return self._result(items).corpus_level

    def empty_share(self, items: Sequence[Item]) -> float:
        return self._result(items).skipped / len(items)

    def _result(self, items: Sequence[Item]) -> Result:
        if self._last is None or self._last[0] != list(items):  # each metric gets the same items
            prompts, texts = zip(*items, strict=True)
            self._scorer.reset()
            self._scorer.update(texts, prompts=prompts if self._prompt_field else None)
            self._last = list(items), self._scorer.compute()
        return self._last[1]
