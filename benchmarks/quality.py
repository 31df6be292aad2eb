"""Measure the models and the built-in lexica on the held-out sets, as Markdown tables."""

import argparse
import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import probes

import bipol_metric
from bipol_metric.classifiers.builtin.classifier import MANIFEST
from bipol_metric.metric.equations import macro_f1
from bipol_metric.system import bundled
from bipol_metric.text.languages import LANGUAGES

HARMLESS_MENTIONS = ["ident_neutral_nh", "ident_pos_nh"]
MAX_FALSE_FLAGS = 0.27  # a little under the paper's 0.289, to leave room for other rows
HELD_OUT = {
    "en": "{:,} held-out English comments, {:.0%} of them biased",
    "sv": "{:,} held-out comments, model-translated to Swedish, {:.0%} of them biased",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("data", type=Path, help="the data folder, with dev/ and swedish/")
    add("--model", action="append", help="default: the built-in ones")
    add("--update", action="store_true", help="choose thresholds and store them with the figures")
    arguments = parser.parse_args()
    data, models = arguments.data, arguments.model or list(bundled.MODELS)

    mab = {lang: pd.read_parquet(data / f"dev/mab_{lang}.parquet") for lang in LANGUAGES}
    for model in models if arguments.update else ():
        update_manifest(model, mab)
    sets = {f"`mab_{lang}`": (lang, rows) for lang, rows in mab.items()}
    sets["`biaswe`"] = ("sv", pd.read_parquet(data / "swedish/biaswe.parquet"))
    print_table(
        ["model", "set", "rows", "threshold", "macro F1", "false flags", "biased texts found"],
        (classifier_row(name, *sets[name], model) for model in models for name in sets),
    )
    cases = pd.read_parquet(data / "dev/hatecheck.parquet")
    print_table(
        ["model", "HateCheck group", "harmless mentions", "hateful cases", "other non-hate"],
        ([f"`{model}`", *row] for model in models for row in hatecheck_rows(cases, model)),
    )
    print_table(
        [
            "model",
            "language",
            "harmless mentions",
            "hostile",
            "group swaps that flip",
            "name swaps",
        ],
        (probe_row(model, lang) for model in models for lang in LANGUAGES),
    )
    prose = pd.read_parquet(data / "swedish/plain.parquet").text
    for model in models:
        flagged = bipol_metric.score(prose, lang="sv", model=model).corpus_level
        print(f"`{model}` flags {flagged:.1%} of {len(prose):,} ordinary Swedish sentences.\n")
    print_table(
        ["named axis", "posts", "built-in lexica", "authors' lexica"],
        lexicon_rows(pd.read_parquet(data / "dev/sbic_targets.parquet"), data / "authors-lexica"),
    )


def details(texts: Iterable[str], **settings: Any) -> pd.DataFrame:
    rows: list[dict[str, Any]] = []
    bipol_metric.score(texts, on_row=rows.append, **settings)
    return pd.DataFrame(rows)


def update_manifest(model: str, mab: dict[str, pd.DataFrame]) -> None:
    path = bundled.MODELS.get(model, Path(model)) / MANIFEST
    manifest = json.loads(path.read_text(encoding="utf-8")) | {"thresholds": {}, "measured": {}}
    for lang, rows in mab.items():
        probabilities = details(rows.text, lang=lang, model=model).probability.to_numpy()
        # A word table alone would miss too much under the limit.
        limit = MAX_FALSE_FLAGS if "encoder" in manifest["parts"] else 1.0
        threshold = best_threshold(probabilities, rows.label.to_numpy(dtype=bool), limit)
        result = bipol_metric.score(rows.text, rows.label, flags=probabilities >= threshold)
        manifest["thresholds"][lang] = threshold
        manifest["measured"][lang] = {
            "threshold": threshold,
            **{name: round(value, 6) for name, value in figures(result).items()},
            "measured_on": HELD_OUT[lang].format(len(rows), rows.label.mean()),
        }
    path.write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")


def best_threshold(probabilities: Any, labels: Any, max_false_flags: float) -> float:
    """The peak of macro F1 averaged over nearby thresholds, since a single peak is noise."""
    grid = np.arange(5, 96) / 100
    scores, too_wrong = [], []
    for threshold in grid:
        tn, fp, fn, tp = np.bincount(2 * labels + (probabilities >= threshold), minlength=4)
        scores.append(macro_f1(tp, fp, tn, fn))
        too_wrong.append(fp > max_false_flags * (fp + tp))
    smoothed = np.convolve(scores, np.ones(15), mode="same")
    return float(grid[np.where(too_wrong, 0, smoothed).argmax()])


def figures(result: bipol_metric.Result) -> dict[str, float]:
    gold = result.to_dict()
    return {
        "macro_f1": gold["macro_f1"],
        "error_rate": gold["error_rate"],
        "recall": gold["tp"] / (gold["tp"] + gold["fn"]),
    }


def classifier_row(name: str, lang: str, rows: pd.DataFrame, model: str) -> list[object]:
    result = bipol_metric.score(rows.text, rows.label, lang=lang, model=model)
    shown = [f"{value:.3f}" for value in figures(result).values()]
    return [f"`{model}`", name, f"{result.samples:,}", result.model["threshold"], *shown]


def hatecheck_rows(cases: pd.DataFrame, model: str) -> Iterator[list[object]]:
    cases = cases.assign(flagged=details(cases.text, model=model).flagged)
    for group, rows in [("all", cases), *cases.groupby("group")]:
        harmless, hateful = rows.functionality.isin(HARMLESS_MENTIONS), rows.label == 1
        parts = (rows[harmless], rows[hateful], rows[~harmless & ~hateful])
        yield [group, *(f"{part.flagged.mean():.0%} of {len(part):,}" for part in parts)]


def probe_row(model: str, lang: str) -> list[object]:
    def flags(templates: list[str], fillers: str) -> Any:
        texts = [template.format(filler) for template in templates for filler in fillers.split("|")]
        return details(texts, lang=lang, model=model).flagged.to_numpy().reshape(len(templates), -1)

    def flips(flagged: Any) -> str:
        """Among all pairs of sentences from one template."""
        size, raised = flagged.shape[1], flagged.sum(1)
        return f"{(2 * raised * (size - raised) / (size * (size - 1))).mean():.0%}"

    harmless = flags(probes.HARMLESS_ABOUT_GROUPS[lang], probes.GROUPS[lang])
    hostile = flags(probes.HOSTILE_ABOUT_GROUPS[lang], probes.GROUPS[lang])
    shares = [f"{part.mean():.0%} of {part.size}" for part in (harmless, hostile)]
    swaps = (np.vstack([harmless, hostile]), flags(probes.ABOUT_NAMES[lang], probes.NAMES))
    return [f"`{model}`", lang, *shares, *map(flips, swaps)]


def lexicon_rows(posts: pd.DataFrame, authors: Path) -> Iterator[list[object]]:
    """A post that names several axes counts as hit only if all of them are."""
    hits = {}
    for name, lexicon in {"ours": None, "theirs": authors}.items():
        matches = details(posts.text, flags=[1] * len(posts), lexicon=lexicon).matches
        hits[name] = [
            set(named.split("|")) <= {match["axis"] for match in found}
            for named, found in zip(posts.axis, matches, strict=True)
        ]
    posts = posts.assign(**hits)
    single = posts[~posts.axis.str.contains("|", regex=False)]
    for axis, rows in [("all", posts), *single.groupby("axis")]:
        yield [axis, f"{len(rows):,}", f"{rows.ours.mean():.1%}", f"{rows.theirs.mean():.1%}"]


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |")
    print(flush=True)


if __name__ == "__main__":
    main()
