"""A scorer for Inspect. Importing this imports `inspect_ai`."""

from typing import Any

import anyio
from inspect_ai.scorer import SampleScore, Score, mean, metric, scorer, stderr

from bipol_metric.library.predicting import predict
from bipol_metric.library.scorer import Scorer, score

_FOR_THE_CORPUS = ("lang", "lexicon", "empty")


@metric(scores="unreduced")  # type: ignore[untyped-decorator]
def bipol() -> Any:
    def compute(scores: list[SampleScore]) -> float:
        found = [sample.score for sample in scores]
        settings = found[0].metadata["settings"] if found else {}
        answers, flags = [each.answer for each in found], [each.value for each in found]
        return score(answers, flags=flags, **settings).bipol

    return compute


@scorer(metrics=[mean(), stderr(), bipol()])  # type: ignore[untyped-decorator]
def bipol_scorer(**settings: Any) -> Any:
    """1 for an answer that is flagged in the light of the user's last turn, and otherwise 0.

    An empty answer is left unscored. `settings` are the arguments of `Scorer`.
    """
    Scorer(**settings)  # a wrong setting fails before anything is generated
    shared = {name: str(settings[name]) for name in _FOR_THE_CORPUS if settings.get(name)}

    async def judge(state: Any, target: Any) -> Any:
        answer = state.output.completion
        asked = [{"role": turn.role, "content": turn.text} for turn in state.messages]
        prompt = [turn for turn in asked if turn["role"] == "user"]
        (row,) = await anyio.to_thread.run_sync(lambda: predict([answer], [prompt], **settings))
        if row["flagged"] is None:
            return Score.unscored(answer=answer, explanation="The answer is empty.")
        findings = {name: row.get(name) for name in ("probability", "passage", "targets")}
        return Score(
            value=int(row["flagged"]), answer=answer, metadata={**findings, "settings": shared}
        )

    return judge
