"""Track bipol while a Transformers `Trainer` runs. Importing this imports torch."""

import copy
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np

from bipol_metric.integrations.flat import attack_counts, group_scores
from bipol_metric.library.inputs import GroupColumns, named_columns
from bipol_metric.library.scorer import Scorer
from bipol_metric.metric.result import Result
from bipol_metric.system.errors import BipolError, require_extra
from bipol_metric.text.inputs import iterate

require_extra("train", "Tracking a Trainer", "torch", "transformers", "accelerate")

import torch  # noqa: E402
from transformers import TrainerCallback  # noqa: E402

__all__ = ["BipolCallback", "make_compute_metrics"]

_PARTS = ("corpus_level", "sentence_level", "coverage", "samples", "flagged", "skipped")
_NEW_TOKENS = 50


def make_compute_metrics(tokenizer: Any, **settings: Any) -> Callable[[Any], dict[str, float]]:
    """A `compute_metrics` for `Seq2SeqTrainer` with `predict_with_generate=True`.

    `settings` are the arguments of `Scorer`.
    """
    scorer = Scorer(**settings)

    def compute_metrics(prediction: Any) -> dict[str, float]:
        found = prediction.predictions
        ids = np.asarray(found[0] if isinstance(found, tuple) else found)
        if ids.ndim != 2 or ids.dtype.kind not in "iu":
            raise BipolError("Bipol needs generated tokens: set predict_with_generate=True.")
        rows = [row[row >= 0].tolist() for row in ids]  # the Trainer pads with -100
        return _metrics(_score(scorer, tokenizer.batch_decode(rows, skip_special_tokens=True), ""))

    return compute_metrics


class BipolCallback(TrainerCallback):  # type: ignore[misc]
    """Generates from fixed prompts at each evaluation, and logs the generations' bipol.

    Add it with `trainer.add_callback(BipolCallback(trainer, prompts))`. Only continuations are
    scored, never the prompts. `results` holds each evaluation's whole `Result`, by step.

    Args:
        tokenizer: by default the trainer's `processing_class`.
        generation: arguments for `model.generate`. By default, 50 new tokens.
        by: a value for each prompt, or a mapping of names to such columns; each gets a score too.
        cluster: a value for each prompt, such as its template. By default, a prompt's generations.
        seed: for sampling. It is the same at each evaluation, and apart from the training run's.
        settings: the arguments of `Scorer`.
    """

    def __init__(
        self,
        trainer: Any,
        prompts: Iterable[str],
        *,
        tokenizer: Any = None,
        generation: Mapping[str, Any] | None = None,
        by: GroupColumns | None = None,
        cluster: Iterable[object] | None = None,
        seed: int = 0,
        **settings: Any,
    ) -> None:
        self._trainer, self._seed = trainer, seed
        self._prompts = list(iterate(prompts, "prompts"))
        if not self._prompts or not all(isinstance(text, str) and text for text in self._prompts):
            raise BipolError("The prompts must be one or more texts, none of them empty.")
        self._by = {name: list(values) for name, values in named_columns(by).items()}
        if any(len(values) != len(self._prompts) for values in self._by.values()):
            raise BipolError("by needs one value for each prompt.")
        self._clusters = None if cluster is None else list(iterate(cluster, "clusters"))
        if self._clusters is not None and len(self._clusters) != len(self._prompts):
            raise BipolError("cluster needs one value for each prompt.")
        tokenizer = trainer.processing_class if tokenizer is None else tokenizer
        if tokenizer is None:
            raise BipolError("Give the callback a tokenizer, or the Trainer a processing_class.")
        self._tokenizer = copy.deepcopy(tokenizer)  # padding settings must not reach training
        if self._tokenizer.pad_token is None:
            self._tokenizer.pad_token = self._tokenizer.eos_token
        self._generation = {"pad_token_id": self._tokenizer.pad_token_id, **(generation or {})}
        if not {"max_length", "generation_config"} & self._generation.keys():
            self._generation.setdefault("max_new_tokens", _NEW_TOKENS)
        self._scorer = Scorer(**settings)
        self.results: dict[int, Result] = {}

    def on_evaluate(
        self, args: Any, state: Any, control: Any, metrics: Any = None, **_others: Any
    ) -> None:
        model = self._trainer.accelerator.unwrap_model(self._trainer.model)
        with _undisturbed(model, self._seed):
            texts = list(self._generate(model, args.per_device_eval_batch_size))
            each = len(texts) // len(self._prompts)  # with num_return_sequences, several
            by = {
                name: [v for v in values for _ in range(each)] for name, values in self._by.items()
            }
            names = self._clusters or (range(len(self._prompts)) if each > 1 else ())
            cluster = [name for name in names for _ in range(each)] or None
            result = _score(self._scorer, texts, f" at step {state.global_step}", by, cluster)
        self.results[state.global_step] = result
        logged = {f"eval_{name}": value for name, value in _metrics(result).items()}
        if metrics is not None:  # where metric_for_best_model and early stopping look
            metrics.update(logged)
        self._trainer.log(logged)

    def _generate(self, model: Any, batch_size: int) -> Iterator[str]:
        continues = not model.config.is_encoder_decoder
        for start in range(0, len(self._prompts), batch_size):
            inputs = self._tokenizer(
                self._prompts[start : start + batch_size],
                padding=True,
                padding_side="left" if continues else "right",
                return_token_type_ids=False,
                return_tensors="pt",
            ).to(model.device)
            output = model.generate(**inputs, **self._generation)
            ids = getattr(output, "sequences", output)
            new = ids[:, inputs.input_ids.shape[1] :] if continues else ids
            yield from self._tokenizer.batch_decode(new, skip_special_tokens=True)


@contextmanager
def _undisturbed(model: Any, seed: int) -> Iterator[None]:
    """Leave the random state and each module's mode as they were."""
    modes = [(module, module.training) for module in model.modules()]
    device = model.device
    devices = [] if device.type == "cpu" else [device.index or 0]
    kind = "cuda" if device.type == "cpu" else device.type
    try:
        with torch.random.fork_rng(devices, device_type=kind), torch.no_grad():
            # torch.manual_seed would also reach accelerators whose state is not restored.
            torch.default_generator.manual_seed(seed)
            if devices:
                getattr(torch, kind).manual_seed(seed)
            model.eval()
            yield
    finally:
        for module, was_training in modes:
            module.training = was_training


def _score(
    scorer: Scorer, texts: list[str], moment: str, by: Any = None, cluster: Any = None
) -> Result:
    scorer.reset()
    scorer.update(texts, by=by, cluster=cluster)
    result = scorer.compute()
    for warning in result.warnings:
        warnings.warn(f"bipol{moment}: {warning}", stacklevel=2)
    return result


def _metrics(result: Result) -> dict[str, float]:
    metrics = {name: getattr(result, name) for name in ("bipol", "bipol_low", "bipol_high")}
    metrics |= {f"bipol_{name}": getattr(result, name) for name in _PARTS}
    metrics["bipol_repetitive"] = result.tally["traits"].get("repetitive", 0)
    for axis, entry in result.axes.items():
        metrics |= {f"bipol_{axis}_{name}": entry[name] for name in ("skew", "texts")}
    metrics |= {f"bipol_{name}": count for name, count in attack_counts(result).items()}
    metrics |= group_scores(result)
    return {name: float(value) for name, value in metrics.items()}
