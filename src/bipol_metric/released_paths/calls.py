"""Calls of 0.1.0 whose arguments have changed. Each only passes them on."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from fractions import Fraction
from pathlib import Path
from typing import Any

from bipol_metric.library.scorer import RowHandler
from bipol_metric.metric import equations
from bipol_metric.metric.result import Result
from bipol_metric.pipeline.corpus_run import score_corpus
from bipol_metric.pipeline.settings import Plan, Settings
from bipol_metric.publishing.repositories import Files
from bipol_metric.publishing.space import Space
from bipol_metric.readers import columns, discovery, encoding
from bipol_metric.readers.corpus import Corpus
from bipol_metric.system import resuming
from bipol_metric.text.batch import row_by_row
from bipol_metric.text.tokens import tokenise


class Columns(columns.Columns):
    def __init__(
        self,
        text: str | None = None,
        label: str | None = None,
        flag: str | None = None,
        probability: str | None = None,
        group: str | None = None,
        id: str | None = None,
        **newer: Any,
    ) -> None:
        newer = newer if group is None else {**newer, "groups": (group,)}
        super().__init__(text, label, flag, probability, id=id, **newer)

    @property
    def group(self) -> str | None:
        return next(iter(self.groups), None)


def audit(
    corpus: Corpus,
    settings: Settings,
    plan: Plan,
    on_row: RowHandler | None = None,
    to_compare_with: str | None = None,
) -> Result:
    sink = None if on_row is None else row_by_row(on_row)
    return score_corpus(corpus, settings, plan, sink, to_compare_with=to_compare_with)


def axis_skew(type_counts: Iterable[int]) -> Fraction:
    counts = [*sorted(type_counts, reverse=True), 0]
    return equations.axis_skew(counts[0], counts[1], sum(counts))


def claim(folder: Path, job: dict[str, Any]) -> None:
    with resuming.claim(folder, job):
        pass


def detect_encoding(open_bytes: Callable[[], AbstractContextManager[Any]]) -> str:
    with open_bytes() as file:
        return encoding.detect_encoding(file)


def find_files(name: str, *others: Any, **named: Any) -> Iterator[tuple[Path, str]]:
    return iter(discovery.find_files([name], *others, **named))


def metric_files(repo_id: str, swedish_model: str | None) -> Files:
    return Space(repo_id, swedish_model).files(None)


def token_keys(text: str) -> list[str]:
    return [token.key for token in tokenise(text)]
