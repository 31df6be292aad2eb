"""Fit an adaptation to labelled texts, and cross-validate the whole of that."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any, Self
from zlib import crc32

import numpy as np

from bipol_metric.classifiers.adapted import Adaptation, word_features
from bipol_metric.classifiers.builtin.findings import logit, sigmoid
from bipol_metric.metric.signature import Detect
from bipol_metric.text.arrays import Floats, Ints, Mask
from bipol_metric.text.packed import encode

FOLDS, _INNER_FOLDS = 5, 3
_WORD_SCALES = (0.0, 1.0, 2.5, 6.0)  # from the head alone to words that are hardly held back
_THRESHOLDS = np.arange(2, 99) / 100
_DECIMALS = 5


@dataclass(frozen=True)
class Examples:
    labels: Mask
    heads: Mapping[Detect, Floats]  # each built-in head's probabilities
    words: Any  # a sparse table of the texts by `terms`
    terms: Sequence[str]
    hashes: Ints

    @classmethod
    def of(
        cls,
        texts: Sequence[str],
        labels: Mask,
        heads: Mapping[Detect, Floats],
        prompts: Sequence[str] = (),
    ) -> Self:
        """The same answer to another prompt is no copy."""
        from sklearn.feature_extraction import DictVectorizer

        vectorizer, features = DictVectorizer(), list(map(word_features, texts))
        # The empty term keeps the table from being empty where no text has a word.
        words = vectorizer.fit([{"": 0.0}, *features]).transform(features)
        pairs = zip_longest(features, prompts, fillvalue="")
        hashes = np.array([crc32(encode(" ".join(text) + prompt)) for text, prompt in pairs])
        return cls(labels, heads, words, vectorizer.feature_names_, hashes)

    def take(self, chosen: Mask) -> Self:
        heads = {head: answers[chosen] for head, answers in self.heads.items()}
        labels, hashes = self.labels[chosen], self.hashes[chosen]
        return type(self)(labels, heads, self.words[chosen], self.terms, hashes)

    def distinct(self) -> tuple[Mask, Ints]:
        """The label of each distinct text, and which of those each text is."""
        _, copy_of = np.unique(self.hashes, return_inverse=True)
        return np.bincount(copy_of, self.labels) > np.bincount(copy_of) / 2, copy_of

    def folds(self, count: int) -> Iterator[Mask]:
        """With both labels in each. Copies of a text share a fold, or they would flatter it."""
        labels, copy_of = self.distinct()
        fold_of = np.argsort(np.argsort(labels, kind="stable"))[copy_of] % count
        return (fold_of == fold for fold in range(count))


@dataclass(frozen=True)
class _Fit:
    head: Detect
    bias: float
    weights: Floats  # the head's, and then each term's

    def probability(self, examples: Examples) -> Floats:
        of_head = self.weights[0] * logit(examples.heads[self.head])
        found: Floats = sigmoid(self.bias + of_head + examples.words @ self.weights[1:])
        return found


def fit(examples: Examples) -> Adaptation:
    found, threshold = _tuned(examples)
    head_weight, *weights = found.weights.round(_DECIMALS).tolist()
    words = {term: weight for term, weight in zip(examples.terms, weights, strict=True) if weight}
    return Adaptation(found.head, threshold, round(found.bias, _DECIMALS), head_weight, words)


def cross_validated_flags(examples: Examples) -> Mask:
    """Head, weights and threshold are all chosen without the text that is flagged."""
    flags = np.zeros_like(examples.labels)
    for held_out in examples.folds(FOLDS):
        found, threshold = _tuned(examples.take(~held_out))
        flags[held_out] = found.probability(examples.take(held_out)) >= threshold
    return flags


def _tuned(examples: Examples) -> tuple[_Fit, float]:
    from sklearn.metrics import log_loss, roc_auc_score

    labels = examples.labels
    head = max(examples.heads, key=lambda name: roc_auc_score(labels, examples.heads[name]))
    answers = {scale: np.zeros(len(labels)) for scale in _WORD_SCALES}
    for held_out in examples.folds(_INNER_FOLDS):
        known, unknown = examples.take(~held_out), examples.take(held_out)
        for scale, probability in answers.items():
            probability[held_out] = _regression(known, head, scale).probability(unknown)
    best = min(answers, key=lambda scale: log_loss(labels, answers[scale]))
    return _regression(examples, head, best), _best_threshold(answers[best])


def _regression(examples: Examples, head: Detect, word_scale: float) -> _Fit:
    from scipy import sparse
    from sklearn.linear_model import LogisticRegression

    # A word of one text says nothing of others, and may be a name that should not be stored.
    firsts = np.unique(examples.hashes, return_index=True)[1]
    used = np.flatnonzero((examples.words[firsts] > 0).sum(axis=0) > (1 if word_scale else np.inf))
    columns = [logit(examples.heads[head])[:, None], examples.words[:, used] * word_scale]
    model = LogisticRegression(max_iter=1000)
    model.fit(sparse.hstack([*map(sparse.csr_matrix, columns)]), examples.labels)
    weights = np.zeros(1 + len(examples.terms))
    weights[0], weights[1 + used] = model.coef_[0, 0], model.coef_[0, 1:] * word_scale
    return _Fit(head, float(model.intercept_[0]), weights)


def _best_threshold(probability: Floats) -> float:
    """For the macro F1 that the probabilities expect, which is steadier than that of few labels."""
    flags = probability >= _THRESHOLDS[:, None]
    right = flags @ probability, ~flags @ (1 - probability)
    wrong = len(probability) - sum(right)
    scores = np.sum([2 * each / (2 * each + wrong) for each in right], axis=0)
    return float(np.median(_THRESHOLDS[scores == scores.max()]).round(2))
