"""The first stage of bipol: decide which texts are flagged."""

from collections.abc import Sequence
from typing import Any

from bipol_metric.classifiers.load import load_classifier
from bipol_metric.classifiers.protocol import Classifier, ModelInfo
from bipol_metric.pipeline.samples import Sample
from bipol_metric.pipeline.settings import Settings
from bipol_metric.system.errors import BipolError, brief

DEFAULT_THRESHOLD = 0.5


class Flagger:
    """A classifier with its threshold or, without a model, the answers that came with the texts."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._classifier: Classifier | None = None
        self.threshold = None if settings.threshold is None else float(settings.threshold)
        if settings.model is None:
            settings.model_options.refuse_for("ready-made flags")
            if self.threshold is not None and settings.saved_model is None:
                raise BipolError("A threshold has no effect on ready-made flags.")
            name = "given flags" if settings.saved_model is None else "saved probabilities"
            self._info = ModelInfo(name, None, settings.saved_model or "none", is_quick=True)
        else:
            self._classifier = load_classifier(settings.model, settings.model_options)
            self._info = self._classifier.info
            if self.threshold is None:
                self.threshold = float(self._info.thresholds.get(settings.lang, DEFAULT_THRESHOLD))
        self.identity, self.is_quick = self._info.identity, self._info.is_quick

    def __getstate__(self) -> dict[str, Any]:
        # A pickled scorer travels light; its model is loaded again if it is needed.
        return {**vars(self), "_classifier": None}

    def describe(self) -> dict[str, Any]:
        """The result's `model` entry. Errors are known only at the threshold they were measured."""
        measured = self._info.measured.get(self._settings.lang, {})
        known = measured if measured.get("threshold") == self.threshold else {}
        return {
            "name": self._info.name,
            "revision": self._info.revision,
            "threshold": self.threshold,
            **{key: known.get(key) for key in ("error_rate", "recall", "macro_f1", "measured_on")},
        }

    def judge(self, samples: Sequence[Sample]) -> list[tuple[float, bool]]:
        """Each sample's probability, and whether it is flagged."""
        threshold = DEFAULT_THRESHOLD if self.threshold is None else self.threshold
        return [(value, value >= threshold) for value in self._probabilities(samples)]

    def _probabilities(self, samples: Sequence[Sample]) -> list[float]:
        settings = self._settings
        if settings.model is None:
            return [sample.record.probability or 0.0 for sample in samples]
        if self._classifier is None:
            classifier = load_classifier(settings.model, settings.model_options)
            if classifier.info.identity != self.identity:
                raise BipolError(f"The model {self._info.name} changed since scoring began.")
            self._classifier = classifier
        texts = [sample.text for sample in samples]
        answers = list(self._classifier.probabilities(texts, settings.batch_size))
        if len(answers) != len(texts):
            raise BipolError(f"The model gave {len(answers)} probabilities for {len(texts)} texts.")
        return list(map(_checked_probability, answers, texts))


def _checked_probability(answer: Any, text: str) -> float:
    if type(answer) is float and 0 <= answer <= 1:
        return answer
    is_number = hasattr(answer, "__float__") and getattr(answer, "ndim", 0) == 0
    if not is_number or isinstance(answer, str) or not 0 <= float(answer) <= 1:
        raise BipolError(
            f"The model gave {brief(answer)} for {brief(text)}. "
            "Each text needs one probability from 0 to 1, and not NaN."
        )
    return float(answer)
