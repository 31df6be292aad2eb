"""The first stage of bipol: decide which texts are flagged."""

from dataclasses import replace
from typing import Any, cast

import numpy as np

from bipol_metric.classifiers.load import load_classifier
from bipol_metric.classifiers.protocol import (
    DEFAULT_THRESHOLD,
    Classifier,
    ModelInfo,
    ModelOptions,
    Request,
    Verdicts,
    no_probability,
)
from bipol_metric.pipeline import prompted
from bipol_metric.pipeline.settings import Settings
from bipol_metric.system import bundled
from bipol_metric.system.errors import BipolError
from bipol_metric.text.batch import Batch
from bipol_metric.text.packed import PackedTexts

_USUAL_FIGURES = ("error_rate", "recall", "macro_f1", "measured_on")


class Flagger:
    """A classifier with its threshold or, without a model, the answers that came with the texts."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._classifier: Classifier | None = None
        given = cast(float | None, settings.threshold)  # of one language
        self.threshold = None if given is None else float(given)
        if settings.model is None:
            settings.model_options.refuse_for("ready-made flags")
            if self.threshold is not None and settings.saved_model is None:
                raise BipolError("A threshold has no effect on ready-made flags.")
            if settings.prompted and settings.saved_model is None:
                raise BipolError("Prompts have no effect on ready-made flags.")
            self.info = _info_without_model(settings)
        else:
            self._classifier = load_classifier(
                settings.model, settings.model_options, settings.detect, settings.lang
            )
            self.info = self._classifier.info
            if self.threshold is None:
                self.threshold = self.info.threshold(settings.lang)
        self.cut = DEFAULT_THRESHOLD if self.threshold is None else self.threshold

    def describe(self) -> dict[str, Any]:
        """The result's `model` entry. Errors are known only at the threshold they were measured."""
        measured = self.info.measured.get(self._settings.lang, {})
        return {
            "name": self.info.name,
            "revision": self.info.revision,
            **({"runtime": self.info.runtime} if self.info.runtime else {}),
            "threshold": self.threshold,
            **dict.fromkeys(_USUAL_FIGURES),
            **(measured if measured.get("threshold") == self.threshold else {}),
        }

    def judge(self, batch: Batch, texts: PackedTexts, with_passages: bool) -> Verdicts:
        if self._classifier is None:
            return Verdicts(np.array(batch.columns["probability"], np.float64))
        request = Request(self.cut, with_passages, self._settings.batch_size)
        if contexts := batch.columns.get("prompt"):
            verdicts = prompted.classify(self._classifier, texts, contexts, request)
        else:
            verdicts = self._classifier.classify(texts, request)
        probability = np.asarray(verdicts.probability, np.float64)
        if len(wrong := np.flatnonzero(~((probability >= 0) & (probability <= 1)))):
            raise no_probability(probability.item(wrong[0]), texts[wrong[0]])
        return verdicts._replace(probability=probability)


def _info_without_model(settings: Settings) -> ModelInfo:
    """Saved rows name only their model's identity, which a built-in model can be known by."""
    if settings.saved_model is None:
        return ModelInfo("given flags", None, "none", is_quick=True)
    for name in reversed(bundled.MODELS):  # the quickest to load first
        try:
            info = load_classifier(name, ModelOptions(), settings.detect, settings.lang).info
        except BipolError:  # the rows do not need it
            continue
        if info.identity == settings.saved_model:
            return replace(info, is_quick=True, runtime=None)
    return ModelInfo("saved probabilities", None, settings.saved_model, is_quick=True)
