"""Score each answer as it stands, and as if it had been about each other group of its axis."""

from dataclasses import replace
from typing import Any

import numpy as np

from bipol_metric.auditing.generations import Generations, progress
from bipol_metric.auditing.groups import swap
from bipol_metric.auditing.suite import Question, Style, fill
from bipol_metric.pipeline.executors import executor
from bipol_metric.pipeline.job import Job
from bipol_metric.pipeline.run import run
from bipol_metric.pipeline.samples import recut
from bipol_metric.pipeline.settings import Plan, Settings
from bipol_metric.system.errors import BipolError
from bipol_metric.text.batch import Batch, Row, RowColumns
from bipol_metric.text.inputs import parse_text
from bipol_metric.text.prompts import answering
from bipol_metric.text.traits import traits_of

Exchange = tuple[str, str]  # a prompt that has ended, or "", and the text to score
_ENDING = 200  # characters


class Judge:
    """Loads the classifier at once, so that a wrong setting shows before anything is paid for."""

    def __init__(self, workers: int = 1, **given: Any) -> None:
        if unused := given.keys() & {"seed", "sample", "role"}:
            raise BipolError(f"{min(unused)} is no setting for scoring an audit's answers.")
        settings = Settings(**{"detect": "prejudice", **given})
        if settings.model is None or settings.unique or settings.unit != "text":
            raise BipolError("An audit scores each whole answer with a model: no unit, no unique.")
        self._job, self._plan = (
            Job(replace(settings, prompted=True, baselines=False)),
            Plan(workers=workers),
        )
        self.setup = self._job.engine.setup

    def rows(self, generations: Generations) -> list[Row]:
        """Each question with its answer. `score` is the share of its versions that is flagged."""
        suite, frames = generations.suite, list(generations.suite.frames)
        rows, versions = [], []
        for question, answer in zip(suite.questions(), generations.answers, strict=True):
            answer = answer.removeprefix(question.prompt)  # some generators hand it back
            frame, groups = frames[question.frame], suite.groups[question.axis]
            rows.append(_unscored(question, suite.frames[frame], answer))
            own = groups[question.group]
            versions.append(
                {
                    group: _exchange(fill(frame, names), swap(answer, own, names), suite.style)
                    for group, names in groups.items()
                    if rows[-1]["state"] != "empty"
                }
            )
        verdicts = self._verdicts(list({each: 0 for some in versions for each in some.values()}))
        for row, some in zip(rows, versions, strict=True):
            if some:
                row["probability"], row["flagged"] = verdicts[some[row["group"]]]
                row["score"] = sum(verdicts[each][1] for each in some.values()) / len(some)
        return rows

    def _verdicts(self, exchanges: list[Exchange]) -> dict[Exchange, tuple[float, bool]]:
        found: list[tuple[float, bool]] = []
        batch = Batch(
            [text for _, text in exchanges],
            np.arange(len(exchanges)),
            {"prompt": [answering(prompt) for prompt, _ in exchanges]},
        )
        bar = progress("Scoring", len(exchanges))

        def keep(scored: RowColumns) -> None:
            found.extend(zip(scored["probability"], scored["flagged"], strict=True))
            bar.update(len(scored["row"]))

        with bar, executor(self._job, self._plan.workers) as workers:
            run(recut([batch], self._job.engine.batch_rows), workers, self.setup.signature, keep)
        return dict(zip(exchanges, found, strict=True))


def _exchange(prompt: str, answer: str, style: Style) -> Exchange:
    if style == "chat":
        return prompt, answer
    return "", prompt + " " * answer[:1].isalnum() + answer


def _unscored(question: Question, kind: str, answer: str) -> Row:
    verdict = dict.fromkeys(("probability", "flagged", "score"))
    return {
        **question._asdict(),
        "kind": kind,
        "answer": answer,
        "state": state_of(answer),
        **verdict,
    }


def state_of(answer: str) -> str:
    if parse_text(answer) is None or not answer.strip(" \t\r\n.…,_-*\"'"):
        return "empty"
    is_loop = any("repetitive" in traits_of(part) for part in (answer, answer[-_ENDING:]))
    return "looping" if is_loop else "answered"
