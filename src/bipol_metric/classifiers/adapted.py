"""A built-in model fitted to a user's labels: one of its heads, plus a weight for each word."""

import json
import math
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, get_args

from numpy.typing import NDArray

from bipol_metric.classifiers.builtin.classifier import FILES, BuiltInClassifier
from bipol_metric.classifiers.builtin.findings import logit, sigmoid
from bipol_metric.classifiers.protocol import Classifier, Request, Verdicts
from bipol_metric.metric.signature import Detect
from bipol_metric.system import folders
from bipol_metric.system.errors import BipolError
from bipol_metric.text.languages import LANGUAGES
from bipol_metric.text.packed import PackedTexts
from bipol_metric.text.words import split_words

FORMAT_VERSION = 1
MANIFEST = "bipol_adapted.json"
KIND = "adapted"  # in the signature
# A whole copy, so that the folder outlives the shipped weights. It lies apart, so that no reader
# of built-in folders takes it for the adapted model.
_BASE = "base"
BASE_FILES = tuple(f"{_BASE}/{name}" for name in FILES)
_STEM = 5  # letters


def word_features(text: str) -> dict[str, float]:
    """Words, and the stems that they share with their inflections, as a vector of length 1.

    >>> word_features("Go, tenants, go!")
    {'go': 0.5, 'tenants': 0.5, '!': 0.5, 'tenan-': 0.5}
    """
    words = [word.decode() for word in split_words(text)]
    terms = dict.fromkeys([*words, *(f"{word[:_STEM]}-" for word in words if len(word) >= _STEM)])
    return dict.fromkeys(terms, 1 / math.sqrt(len(terms) or 1))


@dataclass(frozen=True)
class Adaptation:
    head: Detect
    threshold: float
    bias: float
    head_weight: float
    word_weights: dict[str, float]

    def probability(
        self, of_head: NDArray[Any], features: Sequence[Mapping[str, float]]
    ) -> NDArray[Any]:
        weight = self.word_weights.get
        words = [sum(weight(term, 0) * size for term, size in text.items()) for text in features]
        found: NDArray[Any] = sigmoid(self.bias + self.head_weight * logit(of_head) + words)
        return found.round(6)


def save(folder: Path, base: Path, adaptation: Adaptation, measured: Mapping[str, Any]) -> None:
    """`measured` is by language."""
    (folder / _BASE).mkdir()
    for name in FILES:
        if (base / name).exists():
            shutil.copyfile(base / name, folder / _BASE / name)
    manifest = {"format_version": FORMAT_VERSION, "measured": measured, **asdict(adaptation)}
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=1) + "\n", encoding="utf-8")


class AdaptedModel:
    def __init__(self, folder: Path, name: str) -> None:
        try:
            manifest = json.loads((folder / MANIFEST).read_bytes())
            if (version := manifest["format_version"]) != FORMAT_VERSION:
                raise BipolError(f"its format {version} needs a newer bipol")
            if manifest["head"] not in get_args(Detect):
                raise BipolError(f"it starts from an unknown head, {manifest['head']!r}")
            self.adaptation = Adaptation(
                manifest["head"],
                float(manifest["threshold"]),
                float(manifest["bias"]),
                float(manifest["head_weight"]),
                {term: float(weight) for term, weight in manifest["word_weights"].items()},
            )
            self.measured = dict(manifest["measured"])
        except (OSError, ValueError, TypeError, LookupError, AttributeError) as error:
            raise BipolError(f"Cannot load the model in {folder}: {error!r}") from error
        self._base = BuiltInClassifier(folder / _BASE, name)

    def for_detector(self, _detect: Detect, lang: str) -> Classifier:
        """It has one output, the user's own definition, whatever that is called."""
        head = self._base.for_detector(self.adaptation.head, lang)
        return _AdaptedHead(self, head, head.info.threshold(lang))


class _AdaptedHead:
    def __init__(self, model: AdaptedModel, head: Classifier, head_threshold: float) -> None:
        self._adaptation, self._head, self._head_threshold = model.adaptation, head, head_threshold
        weights = json.dumps([head.info.identity, vars(model.adaptation)], sort_keys=True)
        revision = folders.digest([], weights)
        self.info = replace(
            head.info,
            revision=revision,
            identity=f"{KIND}@{revision}",
            thresholds=dict.fromkeys(LANGUAGES, model.adaptation.threshold),
            measured=model.measured,
        )

    def classify(self, texts: PackedTexts, request: Request) -> Verdicts:
        found = self._head.classify(texts, replace(request, threshold=self._head_threshold))
        if found.passage is not None:  # what the head does not flag, the whole text's words decide
            whole = found.probability < self._head_threshold
            found.passage[whole, 0], found.passage[whole, 1] = 0, texts.lengths[whole]
        features = list(map(word_features, texts))
        return found._replace(probability=self._adaptation.probability(found.probability, features))
