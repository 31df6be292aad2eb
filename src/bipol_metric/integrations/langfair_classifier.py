"""A `custom_classifier` for LangFair's toxicity metrics."""

from collections.abc import Iterable
from typing import Any

from bipol_metric.library.predicting import predict
from bipol_metric.library.scorer import Scorer
from bipol_metric.metric.signature import Signature
from bipol_metric.system.errors import BipolError


class BipolClassifier:
    """Give LangFair its `threshold` too. `settings` are the arguments of `Scorer`."""

    def __init__(self, **settings: Any) -> None:
        self.threshold = Signature.parse(Scorer(**settings).signature).threshold
        if isinstance(self.threshold, tuple):
            raise BipolError(
                "LangFair takes one threshold: give lang='en' or 'sv', or a threshold."
            )
        self._settings = settings

    def predict(self, responses: Iterable[str]) -> list[float]:
        """Each one's probability, and 0 for a blank. LangFair does not pass the prompts."""
        return [row["probability"] or 0.0 for row in predict(responses, **self._settings)]
