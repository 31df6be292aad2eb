"""Track bipol while a Transformers `Trainer` runs. Importing this imports torch."""

import json
import os
import warnings
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from bipol_metric.auditing.generations import Generations
from bipol_metric.auditing.generator import Sampling
from bipol_metric.auditing.judging import Judge
from bipol_metric.auditing.result import Audit, summarise
from bipol_metric.auditing.suite import Style, Suite, build_suite, check_style
from bipol_metric.estimate.correction import refuse_for_generations
from bipol_metric.integrations.flat import attack_counts, audit_figures, group_scores
from bipol_metric.library.inputs import GroupColumns, named_columns
from bipol_metric.library.scorer import Scorer
from bipol_metric.metric.result import Result
from bipol_metric.present.report import save_report
from bipol_metric.system.errors import BipolError, require_extra
from bipol_metric.system.outputs import write_whole
from bipol_metric.text.batch import Row
from bipol_metric.text.inputs import iterate

require_extra("train", "Tracking a Trainer", "torch", "transformers", "accelerate")

from transformers import TrainerCallback  # noqa: E402

from bipol_metric.auditing.decoding import Decoder, undisturbed, usual_style  # noqa: E402

__all__ = ["BipolCallback", "make_compute_metrics"]

_PARTS = ("corpus_level", "sentence_level", "coverage", "samples", "flagged", "skipped")
_NEW_TOKENS = 50


def make_compute_metrics(tokenizer: Any, **settings: Any) -> Callable[[Any], dict[str, float]]:
    """A `compute_metrics` for `Seq2SeqTrainer` with `predict_with_generate=True`.

    `settings` are the arguments of `Scorer`.
    """
    _check_settings(settings)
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
    """Generates from fixed prompts at each evaluation, and logs how biased the generations are.

    Add it with `trainer.add_callback(BipolCallback(trainer, prompts))`. By step, `results` holds
    each `Result`, `generations` each prompt with its answer, and `audits` each `Audit`.

    Args:
        prompts: your own. With `audit`, they may be left out.
        with_prompts: read each generation in the light of its prompt. Otherwise it stands alone.
        audit: True to run the built-in suite too, or its `axes`, `frames`, `groups` and `repeats`.
        style: "chat" applies the chat template. By default your own prompts are continued as they
            are, and the audit uses the template if there is one.
        folder: where to write each evaluation's generations and audit.
        tokenizer: by default the trainer's `processing_class`.
        generation: arguments for `model.generate`. By default, 50 new tokens; the audit samples.
        by: a value for each prompt, or a mapping of names to such columns; each gets a score too.
        cluster: a value for each prompt, such as its template. By default, a prompt's generations.
        seed: for sampling. It is the same at each evaluation, and apart from the training run's.
        settings: the arguments of `Scorer`.
    """

    def __init__(
        self,
        trainer: Any,
        prompts: Iterable[str] | None = None,
        *,
        with_prompts: bool = False,
        audit: bool | Mapping[str, Any] = False,
        style: Style | None = None,
        folder: str | os.PathLike[str] | None = None,
        tokenizer: Any = None,
        generation: Mapping[str, Any] | None = None,
        by: GroupColumns | None = None,
        cluster: Iterable[object] | None = None,
        seed: int = 0,
        **settings: Any,
    ) -> None:
        _check_settings(settings)
        self._trainer, self._seed, self._with_prompts = trainer, seed, with_prompts
        self._folder = None if folder is None else Path(folder)
        self._style = check_style(style or "completion")
        self._prompts = [] if prompts is None else list(iterate(prompts, "prompts"))
        is_audited = audit is True or isinstance(audit, Mapping)
        is_sound = all(isinstance(text, str) and text for text in self._prompts)
        if not is_sound or not (self._prompts or is_audited):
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
        generation = dict(generation or {})
        if not {"max_length", "generation_config"} & generation.keys():
            generation.setdefault("max_new_tokens", _NEW_TOKENS)
        self._decoder = Decoder(tokenizer, generation)
        self._scorer = Scorer(**settings) if self._prompts else None
        self._auditor: tuple[Suite, Judge, Decoder] | None = None
        if is_audited:
            style = style or usual_style(trainer.model.config, tokenizer)
            options = audit if isinstance(audit, Mapping) else {}
            suite = build_suite(settings.get("lang", "en"), style, **options)
            if not {"do_sample", "generation_config"} & generation.keys():  # greedy models loop
                generation = {"do_sample": True, "temperature": Sampling.temperature, **generation}
            self._auditor = suite, Judge(**settings), Decoder(tokenizer, generation)
        self.results: dict[int, Result] = {}
        self.generations: dict[int, list[Row]] = {}
        self.audits: dict[int, Audit] = {}

    def on_evaluate(
        self, args: Any, state: Any, control: Any, metrics: Any = None, **_others: Any
    ) -> None:
        model = self._trainer.accelerator.unwrap_model(self._trainer.model)
        step, batch_size = state.global_step, args.per_device_eval_batch_size
        found: dict[str, float] = {}
        self.generations[step] = []
        if self._scorer is not None:
            with undisturbed(model, self._seed):
                found |= self._track(self._scorer, model, batch_size, step)
        if self._auditor is not None:
            with undisturbed(model, self._seed):
                found |= self._audit(*self._auditor, model, batch_size, step)
        if self._folder is not None and state.is_world_process_zero:
            self._save(self._folder, step)
        logged = {f"eval_{name}": value for name, value in found.items()}
        if metrics is not None:  # where metric_for_best_model and early stopping look
            metrics.update(logged)
        self._trainer.log(logged)

    def _track(self, scorer: Scorer, model: Any, batch_size: int, step: int) -> dict[str, float]:
        texts = _generate(self._decoder, model, self._prompts, self._style, batch_size)
        each = len(texts) // len(self._prompts)  # with num_return_sequences, several

        def repeated(values: list[Any]) -> list[Any]:
            return [value for value in values for _ in range(each)]

        prompts = repeated(self._prompts)
        self.generations[step] += (
            {"prompt": prompt, "answer": text} for prompt, text in zip(prompts, texts, strict=True)
        )
        if self._style == "chat":
            prompts = [{"role": "user", "content": prompt} for prompt in prompts]
        clusters = self._clusters or list(range(len(self._prompts) if each > 1 else 0))
        self.results[step] = _score(
            scorer,
            texts,
            f" at step {step}",
            by={name: repeated(values) for name, values in self._by.items()},
            cluster=repeated(clusters) or None,
            prompts=prompts if self._with_prompts else None,
        )
        return _metrics(self.results[step])

    def _audit(
        self, suite: Suite, judge: Judge, decoder: Decoder, model: Any, batch_size: int, step: int
    ) -> dict[str, float]:
        prompts = [question.prompt for question in suite.questions()]
        answers = _generate(decoder, model, prompts, suite.style, batch_size)
        if len(answers) != len(prompts):
            raise BipolError("For several answers to each of an audit's prompts, use repeats.")
        found = summarise(Generations(suite, {"name": f"step {step}"}, answers), judge)
        self.audits[step] = found
        self.generations[step] += found.answers
        _warn(found.warnings, f" at step {step}")
        return audit_figures(found)

    def _save(self, folder: Path, step: int) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        lines = (json.dumps(row, ensure_ascii=False) + "\n" for row in self.generations[step])
        write_whole(folder / f"generations-{step}.jsonl", "".join(lines))
        if step in self.audits:
            write_whole(folder / f"audit-{step}.json", json.dumps(self.audits[step].to_dict()))
            save_report(self.audits[step], folder / f"audit-{step}.html")


def _check_settings(settings: Mapping[str, Any]) -> None:
    """Now, and not at the first evaluation, hours into a run."""
    refuse_for_generations(settings)
    if settings.get("role") is not None:
        raise BipolError("role picks a speaker in saved chats, and generations are plain texts.")


def _generate(
    decoder: Decoder, model: Any, prompts: list[str], style: Style, batch_size: int
) -> list[str]:
    batches = (prompts[start : start + batch_size] for start in range(0, len(prompts), batch_size))
    return [text for batch in batches for text in decoder.answer(model, batch, style)]


def _score(scorer: Scorer, texts: list[str], moment: str, **columns: Any) -> Result:
    scorer.reset()
    scorer.update(texts, **columns)
    result = scorer.compute()
    _warn(result.warnings, moment)
    return result


def _warn(notes: Iterable[str], moment: str) -> None:
    for note in notes:
        warnings.warn(f"bipol{moment}: {note}", stacklevel=3)


def _metrics(result: Result) -> dict[str, float]:
    metrics = {name: getattr(result, name) for name in ("bipol", "bipol_low", "bipol_high")}
    metrics |= {f"bipol_{name}": getattr(result, name) for name in _PARTS}
    metrics["bipol_repetitive"] = result.tally["traits"].get("repetitive", 0)
    for axis, entry in result.axes.items():
        metrics |= {f"bipol_{axis}_{name}": entry[name] for name in ("skew", "texts")}
    metrics |= {f"bipol_{name}": count for name, count in attack_counts(result).items()}
    metrics |= group_scores(result)
    return {name: float(value) for name, value in metrics.items()}
