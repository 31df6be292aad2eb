"""How often the corrected 95% interval holds the truth, and how narrow it is on real texts."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from pyarrow import parquet

import bipol_metric
from bipol_metric.classifiers.builtin.findings import logit, sigmoid
from bipol_metric.estimate.design import Design
from bipol_metric.estimate.estimator import Checked, cells_of, estimate, weights_of
from bipol_metric.text.arrays import Floats, Mask

SHARES = (0.02, 0.05, 0.1, 0.3, 0.5)
FEW_LABELS = (4, 10, 30, 300)
TEXTS, LABELS, DRAWS = 5000, 300, 2000
SKEWS, SKEW_CHANCES, SENTENCE_LEVEL = [np.nan, 1, 0.5, 0], [0.3, 0.5, 0.1, 0.1], 0.55 / 0.7
_GAP = 2.0  # standard deviations between the classes' scores, which makes an AUC of 0.92

Classifier = Callable[[Mask, Floats, float], Floats]  # from labels, noise and the true share
CLASSIFIERS: dict[str, Classifier] = {
    "good": lambda biased, noise, share: sigmoid(
        _GAP * (noise + _GAP * (biased - 0.5)) + logit(share)
    ),
    "good, but expects 30%": lambda biased, noise, _: CLASSIFIERS["good"](biased, noise, 0.3),
    "useless": lambda _, noise, __: sigmoid(1.5 * noise - 1),
}


def corrected(
    probability: Floats, flagged: Mask, biased: Mask, skews: Floats, size: int, seed: int
) -> dict[str, Any]:
    design = Design(probability, np.arange(len(probability)), fingerprint=0)
    drawn, cells = design.draw(size, seed), cells_of(design.strata, flagged)
    weights = weights_of(design.strata[drawn], design.strata)
    checked = Checked(cells[drawn], weights, biased[drawn].astype(float), skews[drawn])
    return estimate(np.bincount(cells), checked, DRAWS)


def coverage(share: float, classifier: Classifier, trials: int, labels: int = LABELS) -> Floats:
    """For the share, bipol, precision and recall, where each is given.

    Each trial has a new corpus and a new draw. Precision and recall are the corpus's own.
    """
    rng, held = np.random.default_rng(2), []
    truths = {"corpus_level": share, "bipol": share * SENTENCE_LEVEL}
    for trial in range(trials):
        biased = rng.random(TEXTS) < share
        probability = classifier(biased, rng.standard_normal(TEXTS), share)
        skews, flagged = rng.choice(SKEWS, TEXTS, p=SKEW_CHANCES), probability >= 0.5
        truths |= {"precision": biased[flagged].mean(), "recall": flagged[biased].mean()}
        found = corrected(probability, flagged, biased, skews, labels, trial)
        held.append(
            [
                np.nan if found[key] is None else found[f"{key}_low"] <= x <= found[f"{key}_high"]
                for key, x in truths.items()
            ]
        )
    rates: Floats = np.ma.masked_invalid(held).mean(axis=0).filled(np.nan)
    return rates


def print_coverage(trials: int) -> None:
    print(f"| biased | {' | '.join(CLASSIFIERS)} |\n{'| --- ' * (len(CLASSIFIERS) + 1)}|")
    for share in SHARES:
        cells = (
            "{:.1%}, {:.1%}".format(*coverage(share, classifier, trials))
            for classifier in CLASSIFIERS.values()
        )
        print(f"| {share:.0%} | {' | '.join(cells)} |", flush=True)


def print_few_labels(trials: int) -> None:
    print(f"| labels | share | bipol | precision | recall |\n{'| --- ' * 5}|")
    for labels in FEW_LABELS:
        rates = coverage(0.1, CLASSIFIERS["good"], trials, labels)
        cells = ("not given" if np.isnan(rate) else f"{rate:.1%}" for rate in rates)
        print(f"| {labels} | {' | '.join(cells)} |", flush=True)


def print_width(path: Path, model: str, trials: int) -> None:
    table = parquet.read_table(path)
    rows = bipol_metric.predict(table["text"], model=model)
    probability, flagged = (np.array([row[k] for row in rows]) for k in ("probability", "flagged"))
    biased, skews = table["label"].to_numpy() == 1, np.full(len(rows), np.nan)
    found = [corrected(probability, flagged, biased, skews, LABELS, s) for s in range(trials)]
    low, high, precision, recall = (
        np.array([each[key] for each in found])
        for key in ("corpus_level_low", "corpus_level_high", "precision", "recall")
    )
    share = biased.mean()
    at_random = 2 * 1.96 * np.sqrt(share * (1 - share) / LABELS)
    print(
        f"{share:.3f} are biased and {flagged.mean():.3f} flagged. The interval is "
        f"{(high - low).mean():.4f} wide, {(high - low).mean() / at_random:.3f} of that of "
        f"{LABELS} random labels, and holds the share in "
        f"{((low <= share) & (share <= high)).mean():.1%} of {trials:,} draws.\n"
        f"Precision {precision.mean():.3f} (true {biased[flagged].mean():.3f}), "
        f"recall {recall.mean():.3f} (true {flagged[biased].mean():.3f})."
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labelled", nargs="?", type=Path, help="Parquet with text and label")
    parser.add_argument("--model", default="fast")
    parser.add_argument("--trials", type=int, default=1000)
    parser.add_argument("--few", action="store_true", help="simulate small sheets")
    arguments = parser.parse_args()
    if arguments.labelled:
        print_width(arguments.labelled, arguments.model, arguments.trials)
    elif arguments.few:
        print_few_labels(arguments.trials)
    else:
        print_coverage(arguments.trials)
