"""A checkpoint set up to learn the labels, judged just as the metric will judge with it."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from bipol_metric.classifiers.hf import heads
from bipol_metric.classifiers.hf.tokenizing import TextTokenizer, padded
from bipol_metric.classifiers.protocol import DEFAULT_THRESHOLD, ModelOptions
from bipol_metric.mab.layout import LABELS
from bipol_metric.metric import equations
from bipol_metric.system.errors import BipolError, first_line
from bipol_metric.training.recipe import Recipe

# As in the authors' code.
_PROMPT, _ANSWERS = "classification: ", ("0", "1")
_IGNORED = -100


def read_config(folder: Path, name: str) -> Any:
    try:
        return transformers.AutoConfig.from_pretrained(folder, **heads.NO_REMOTE_CODE)
    except Exception as error:  # each file format has errors of its own
        raise BipolError(f"Cannot load {name}: {first_line(error)}") from error


class Learner:
    """A text-to-text model learns to answer 0 or 1; any other gets a classification head."""

    def __init__(self, folder: Path, recipe: Recipe) -> None:
        config = read_config(folder, recipe.model)
        self._answers_in_text = bool(config.is_encoder_decoder)
        if self._answers_in_text:
            self.options = ModelOptions(None, _ANSWERS[1:], _ANSWERS[0], _PROMPT, recipe.clean)
            loader, extra = heads.AnswerHead.loader, {}
        else:
            self.options = ModelOptions(positive_label=LABELS[1:], clean=recipe.clean)
            config.id2label = dict(enumerate(LABELS))
            config.label2id = {label: index for index, label in enumerate(LABELS)}
            config.problem_type = "single_label_classification"
            loader, extra = heads.ClassHead.loader, {"ignore_mismatched_sizes": True}
        try:
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(
                folder, **heads.NO_REMOTE_CODE
            )
            if config.pad_token_id is None:
                config.pad_token_id = self.tokenizer.pad_token_id or self.tokenizer.eos_token_id
            self.model = loader.from_pretrained(
                folder, config=config, dtype=torch.float32, **extra, **heads.NO_REMOTE_CODE
            )
        except Exception as error:
            raise BipolError(f"Cannot load {recipe.model}: {first_line(error)}") from error
        self.head: heads.AnswerHead | heads.ClassHead
        if self._answers_in_text:
            self.head = heads.AnswerHead(self.tokenizer, self.options)
            self._targets = [self.tokenizer(text_target=word).input_ids for word in _ANSWERS]
        else:
            self.head = heads.ClassHead(config, self.options)
        self.encoder = TextTokenizer(self.model, self.tokenizer, self.options, recipe.max_length)

    def collate(self, rows: list[dict[str, Any]]) -> dict[str, torch.Tensor]:
        openings = [self.encoder.windows(row["text"])[0] for row in rows]
        batch: dict[str, Any] = padded(openings, self.model.config.pad_token_id)
        batch["gold"] = batch["labels"] = [row["label"] for row in rows]
        if self._answers_in_text:
            answers = [self._targets[label] for label in batch["gold"]]
            batch["labels"] = padded(answers, _IGNORED)["input_ids"]
        return {key: torch.tensor(value) for key, value in batch.items()}


class LearnerTrainer(transformers.Trainer):  # type: ignore[misc]
    def __init__(self, learner: Learner, **arguments: Any) -> None:
        super().__init__(
            model=learner.model,
            processing_class=learner.tokenizer,
            data_collator=learner.collate,
            compute_metrics=_figures,
            **arguments,
        )
        self._head = learner.head

    def compute_loss(self, model: Any, inputs: dict[str, Any], *rest: Any, **named: Any) -> Any:
        inputs = {key: value for key, value in inputs.items() if key != "gold"}
        return super().compute_loss(model, inputs, *rest, **named)

    def prediction_step(
        self, model: Any, inputs: dict[str, Any], *_rest: Any, **_named: Any
    ) -> Any:
        inputs = self._prepare_inputs(inputs)
        texts = {key: inputs[key] for key in ("input_ids", "attention_mask")}
        with torch.no_grad(), self.accelerator.autocast():
            return None, self._head(self.accelerator.unwrap_model(model), texts), inputs["gold"]


def _figures(prediction: Any) -> dict[str, float]:
    if np.isnan(prediction.predictions).any():
        raise BipolError("The model gives NaN, so training diverged. Try a lower --learning-rate.")
    cells = 2 * prediction.label_ids + (prediction.predictions >= DEFAULT_THRESHOLD)
    tn, fp, fn, tp = map(int, np.bincount(cells, minlength=4))
    return {
        "macro_f1": equations.macro_f1(tp, fp, tn, fn),
        "error_rate": equations.error_rate(tp, fp),
        "recall": tp / max(1, tp + fn),
        **{"tp": tp, "fp": fp, "tn": tn, "fn": fn},
    }
