"""One run of the Trainer, in a folder of its own, from which it resumes."""

import json
import os
import shutil
import warnings
from pathlib import Path
from typing import Any

import torch
import transformers

from bipol_metric.system.outputs import write_whole
from bipol_metric.training.labelled import Labelled
from bipol_metric.training.learner import Learner, LearnerTrainer
from bipol_metric.training.recipe import Recipe

MODEL = "model"
_OUTCOME = "outcome.json"
_FIGURES = ("macro_f1", "error_rate", "recall", "tp", "fp", "tn", "fn")


def placement() -> dict[str, Any]:
    """Training arguments for where to run. CPU processes need telling that they are a group."""
    on_cpu = not torch.accelerator.is_available()
    in_group = int(os.environ.get("WORLD_SIZE", "1")) > 1
    return {"use_cpu": on_cpu, "ddp_backend": "gloo" if on_cpu and in_group else None}


def run_once(
    base: Path, data: Labelled, recipe: Recipe, folder: Path, is_trial: bool
) -> dict[str, Any]:
    """The best checkpoint's figures by split. Unless `is_trial`, that model is kept."""
    if (folder / _OUTCOME).exists():
        outcome: dict[str, Any] = json.loads((folder / _OUTCOME).read_bytes())
        return outcome
    transformers.set_seed(recipe.seed)  # before the new head is drawn
    arguments = _arguments(recipe, folder)
    trainer = LearnerTrainer(
        Learner(base, recipe),
        args=arguments,
        train_dataset=data.splits["train"],
        eval_dataset=data.splits["validation"],
    )
    trainer.train(resume_from_checkpoint=_last_whole_checkpoint(folder))

    outcome = {"learning_rate": recipe.learning_rate, "epochs": recipe.epochs, "seed": recipe.seed}
    outcome["best_step"] = trainer.state.best_global_step
    outcome["validation"] = _best_validation(trainer)
    if not is_trial:
        trainer.save_model(str(folder / MODEL))
        if "test" in data.splits:
            found = trainer.predict(data.splits["test"]).metrics
            outcome["test"] = {name: found[f"test_{name}"] for name in _FIGURES}
    if trainer.is_world_process_zero():
        if recipe.wandb:
            import wandb

            wandb.finish()
        write_whole(folder / _OUTCOME, json.dumps(outcome))
        for checkpoint in folder.glob("checkpoint-*"):
            shutil.rmtree(checkpoint)
    trainer.accelerator.wait_for_everyone()
    return outcome


def _best_validation(trainer: Any) -> dict[str, float]:
    evaluations = [entry for entry in trainer.state.log_history if "eval_macro_f1" in entry]
    best = next(entry for entry in evaluations if entry["step"] == trainer.state.best_global_step)
    return {name: best[f"eval_{name}"] for name in _FIGURES}


def _arguments(recipe: Recipe, folder: Path) -> Any:
    strategy = "steps" if recipe.save_steps else "epoch"
    steps = (
        dict.fromkeys(["eval_steps", "save_steps"], recipe.save_steps) if recipe.save_steps else {}
    )
    arguments = transformers.TrainingArguments(
        output_dir=str(folder),
        run_name=f"bipol-{folder.name}",
        learning_rate=recipe.learning_rate,
        num_train_epochs=recipe.epochs,
        warmup_steps=0.05,
        per_device_train_batch_size=recipe.batch_size,
        per_device_eval_batch_size=recipe.batch_size,
        train_sampling_strategy="group_by_length",
        eval_strategy=strategy,
        save_strategy=strategy,
        **steps,
        save_total_limit=2,
        load_best_model_at_end=True,
        metric_for_best_model="macro_f1",
        greater_is_better=True,
        logging_steps=100,
        seed=recipe.seed,
        bf16=recipe.precision == "bf16",
        fp16=recipe.precision == "fp16",
        report_to="wandb" if recipe.wandb else "none",
        remove_unused_columns=False,
        dataloader_pin_memory=torch.cuda.is_available(),
        **placement(),
    )
    if arguments.n_gpu > 1:
        warnings.warn(
            f"Training on one of {arguments.n_gpu} GPUs. To use all, start it with torchrun.",
            stacklevel=1,
        )
        # DataParallel would multiply the batch size. The Trainer turns it off in the same way.
        arguments._n_gpu = 1
    return arguments


def _last_whole_checkpoint(folder: Path) -> str | None:
    """The Trainer writes its state last, so a checkpoint without one was cut short."""
    for path in sorted(folder.glob("checkpoint-*"), key=lambda path: -int(path.name.split("-")[1])):
        try:
            json.loads((path / "trainer_state.json").read_bytes())
        except (OSError, ValueError):
            continue
        return str(path)
    return None
