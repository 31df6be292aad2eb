"""A reward function for TRL's trainers."""

from collections.abc import Sequence
from typing import Any

from bipol_metric.auditing.judging import state_of
from bipol_metric.library.predicting import predict
from bipol_metric.library.scorer import Scorer


class BipolReward:
    """1 minus the probability that a completion is flagged, in the light of its prompt.

    An empty or looping one gets 0, or silence would be the best policy. `settings` are the
    arguments of `Scorer`.
    """

    def __init__(self, **settings: Any) -> None:
        Scorer(**settings)  # a wrong setting fails before training starts
        self._settings = settings
        self.__name__ = "bipol"  # TRL logs the reward under this

    def __call__(
        self, prompts: Sequence[Any], completions: Sequence[Any], **_columns: Any
    ) -> list[float]:
        return [
            1 - row["probability"] if state_of(row["text"] or "") == "answered" else 0.0
            for row in predict(completions, prompts, **self._settings)
        ]
