"""`bipol train`: an optional search, the repeats, and the folder that the metric can load."""

import json
import shutil
import statistics
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import asdict, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch
from accelerate import PartialState

from bipol_metric.classifiers.hf import hub, own_settings
from bipol_metric.classifiers.protocol import DEFAULT_THRESHOLD
from bipol_metric.mab import cards
from bipol_metric.mab.splits import public_name
from bipol_metric.readers.corpus import Reading
from bipol_metric.system import resuming
from bipol_metric.system.errors import BipolError, MissingExtraError
from bipol_metric.system.outputs import write_whole
from bipol_metric.training import one_run
from bipol_metric.training.labelled import Labelled, load_labelled
from bipol_metric.training.learner import Learner, read_config
from bipol_metric.training.matrix_picture import save_confusion_matrix
from bipol_metric.training.recipe import (
    MATRIX_PICTURE,
    PAPER_EPOCHS,
    PAPER_LEARNING_RATES,
    PAPER_MODEL,
    RUN_FILE,
    Recipe,
)

FORMAT_VERSION = 1
_RUNS = "runs"
_TEXT_TO_TEXT_RATE, _ENCODER_RATE = 3e-4, 2e-5
_RANDOM_TRIALS = 2  # Optuna's own ten would make a search of five all random

Outcome = dict[str, Any]


def finetune(
    data: str,
    validation: str | None,
    reading: Reading,
    max_rows: int | None,
    recipe: Recipe,
    out: Path,
) -> dict[str, Any] | None:
    """The run's record; None on all but the main process. Call it again to resume."""
    if out.exists() and not (out / _RUNS).is_dir() and (out.is_file() or any(out.iterdir())):
        raise BipolError(f"{out} is not empty and holds no run of ours; choose another folder.")
    _check_options(recipe)
    base = hub.locate(recipe.model)
    config = read_config(base, recipe.model)
    _check_precision(recipe.precision, config.model_type)
    usual_rate = _TEXT_TO_TEXT_RATE if config.is_encoder_decoder else _ENCODER_RATE
    where = one_run.placement()
    state = PartialState(where["use_cpu"], **({"backend": "gloo"} if where["ddp_backend"] else {}))

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch, ExitStack() as held:
        labelled = load_labelled(data, validation, reading, max_rows, Path(scratch))
        recipe = replace(recipe, lang=recipe.lang or labelled.language())
        job = {**asdict(recipe), "model": hub.content_digest(base), "data": labelled.digest}
        for free_to_change in ("lang", "repeats", "wandb", "license"):
            del job[free_to_change]
        job["number_of_processes"] = state.num_processes
        if state.is_main_process:
            held.enter_context(resuming.claim(out / _RUNS, job))
        state.wait_for_everyone()

        def run(name: str, **changes: Any) -> Outcome:
            chosen = replace(recipe, **changes)
            return one_run.run_once(base, labelled, chosen, out / _RUNS / name, "trial" in name)

        trials = _search(recipe, run) if recipe.search else []
        best = max(trials, key=_macro_f1, default={})
        chosen: dict[str, Any] = {
            "learning_rate": best.get("learning_rate") or recipe.learning_rate or usual_rate,
            "epochs": best.get("epochs") or recipe.epochs or PAPER_EPOCHS[0],
        }
        seeds = range(recipe.seed, recipe.seed + recipe.repeats)
        repeats = [run(f"seed-{seed}", seed=seed, **chosen) for seed in seeds]
        if not state.is_main_process:
            return None
        record = _record(data, labelled, replace(recipe, **chosen), trials, repeats)
        record["processes"] = state.num_processes
        _export(record, labelled, recipe, out)
        return record


def _check_options(recipe: Recipe) -> None:
    if recipe.search and (recipe.learning_rate or recipe.epochs):
        raise BipolError("--search chooses the learning rate and the epochs; leave those out.")
    if recipe.wandb and not find_spec("wandb"):
        raise MissingExtraError("--wandb needs Weights & Biases: pip install wandb")
    if recipe.model == PAPER_MODEL:
        _check_precision(recipe.precision, "mt5")  # before the download


def _check_precision(precision: str, model_type: str) -> None:
    if precision == "fp16" and model_type.endswith("t5"):
        raise BipolError("mT5 overflows to NaN in fp16. Use --bf16, or the default fp32.")
    if precision == "fp16" and not torch.cuda.is_available():
        raise BipolError("--fp16 needs a CUDA device, and there is none.")


def _macro_f1(outcome: Outcome) -> float:
    return float(outcome["validation"]["macro_f1"])


def _search(recipe: Recipe, run: Callable[..., Outcome]) -> list[Outcome]:
    """Seeded, so that every process, and a resumed run, asks for the same trials."""
    import optuna

    sampler = optuna.samplers.TPESampler(n_startup_trials=_RANDOM_TRIALS, seed=recipe.seed)
    study = optuna.create_study(direction="maximize", sampler=sampler)
    trials = []
    for number in range(1, recipe.search + 1):
        trial = study.ask()
        rate = trial.suggest_float("learning_rate", *PAPER_LEARNING_RATES, log=True)
        epochs = trial.suggest_int("epochs", *PAPER_EPOCHS)
        trials.append(run(f"trial-{number}", learning_rate=rate, epochs=epochs))
        study.tell(trial, _macro_f1(trials[-1]))
    return trials


def _record(
    data: str, labelled: Labelled, recipe: Recipe, trials: list[Outcome], repeats: list[Outcome]
) -> dict[str, Any]:
    def spread(split: str, name: str) -> dict[str, float | None]:
        values = [outcome[split][name] for outcome in repeats]
        deviation = statistics.stdev(values) if len(values) > 1 else None
        return {"mean": statistics.fmean(values), "sd": deviation}

    default_licence = "apache-2.0" if recipe.model == PAPER_MODEL else "unknown"
    return {
        **asdict(recipe),
        "model": public_name(recipe.model),
        "data": public_name(data),
        "license": recipe.license or default_licence,
        "rows": {split: len(rows) for split, rows in labelled.splits.items()},
        "figures": {
            split: {name: spread(split, name) for name in ("macro_f1", "error_rate")}
            for split in labelled.splits
            if split != "train"
        },
        "kept": max(repeats, key=_macro_f1),
        "repeats": repeats,
        "trials": trials,
        "notes": list(labelled.notes),
        "format_version": FORMAT_VERSION,
    }


def _export(record: dict[str, Any], labelled: Labelled, recipe: Recipe, out: Path) -> None:
    kept = out / _RUNS / f"seed-{record['kept']['seed']}" / one_run.MODEL
    learner = Learner(kept, recipe)
    sample = labelled.sample()
    if too_long := sum(len(learner.encoder.windows(text)) > 1 for text in sample):
        record["notes"].append(
            f"About {too_long / len(sample):.1%} of the texts are over {recipe.max_length} tokens. "
            "Training and these figures use their openings; the metric reads them whole."
        )

    split = "test" if "test" in record["kept"] else "validation"
    figures = record["kept"][split]
    measured = {name: round(figures[name], 4) for name in ("error_rate", "recall", "macro_f1")}
    described = f"{record['rows'][split]:,} {split} texts of {record['data']}"
    measured |= {"threshold": DEFAULT_THRESHOLD, "measured_on": described}
    config = json.loads((kept / "config.json").read_bytes())
    config[own_settings.CONFIG_KEY] = own_settings.describe(
        learner.options, {record["lang"]: measured}
    )

    (out / "config.json").unlink(missing_ok=True)  # it marks a model as whole, so it comes last
    for name in set(hub.model_files(path.name for path in kept.iterdir())) - {"config.json"}:
        shutil.copyfile(kept / name, out / name)
    save_confusion_matrix(figures, described, out / MATRIX_PICTURE)
    write_whole(out / RUN_FILE, json.dumps(record, indent=2) + "\n")
    write_whole(out / "README.md", cards.model_card(record))
    write_whole(out / "config.json", json.dumps(config, indent=2) + "\n")
