"""Answers from a Transformers checkpoint, which is loaded only if some are missing."""

import os
from collections.abc import Iterator, Sequence, Set
from dataclasses import asdict
from typing import Any

from bipol_metric.auditing.generator import (
    Answers,
    Generator,
    Sampling,
    check_at_once,
    unfinished_batches,
)
from bipol_metric.auditing.suite import Style
from bipol_metric.classifiers.hf import hub
from bipol_metric.system.errors import BipolError, first_line


class LocalModel(Generator):
    """A Transformers checkpoint to give to `audit`.

    Args:
        name: a folder, or a Hub id (OWNER/NAME[@REVISION]).
        device: "cpu", "cuda", "cuda:N" or "mps". By default the best present.
        at_once: prompts in a batch.
        sampling: `max_new_tokens`, `temperature`, `seed`, and `generation`: more arguments for
            `model.generate`.
    """

    def __init__(
        self,
        name: str | os.PathLike[str],
        *,
        device: str | None = None,
        at_once: int = 48,
        **sampling: Any,
    ) -> None:
        check_at_once(at_once)
        self.name, self._device, self._at_once = os.fspath(name), device, at_once
        self._sampling = Sampling(**sampling)
        hub.require_transformers(self.name)
        self._folder = hub.locate(self.name)
        if not (self._folder / "config.json").is_file():
            raise BipolError(
                f"{self.name} holds no Transformers checkpoint: it has no config.json."
            )

    def describe(self) -> dict[str, Any]:
        revision = hub.content_digest(self._folder)
        return {"name": self.name, "revision": revision, **asdict(self._sampling)}

    def usual_style(self) -> Style:
        from bipol_metric.auditing.decoding import usual_style

        return usual_style(self._load("AutoConfig"), self._load("AutoTokenizer"))

    def answers(self, prompts: Sequence[str], style: Style, done: Set[int]) -> Iterator[Answers]:
        import torch

        try:
            yield from self._answers(prompts, style, done)
        except torch.OutOfMemoryError as error:
            raise BipolError(
                f"The device has too little memory for {self.name} with {self._at_once} prompts "
                "at once. Lower at_once, or use another device."
            ) from error

    def _answers(self, prompts: Sequence[str], style: Style, done: Set[int]) -> Iterator[Answers]:
        from bipol_metric.auditing.decoding import Decoder, undisturbed
        from bipol_metric.classifiers.hf.classifier import choose_device

        device, sampling = choose_device(self._device), self._sampling
        kind = "Seq2SeqLM" if self._load("AutoConfig").is_encoder_decoder else "CausalLM"
        precision = "float32" if device.type == "cpu" else "auto"  # most CPUs are slow at bf16
        model = self._load(f"AutoModelFor{kind}", dtype=precision).to(device)
        generation = {
            "max_new_tokens": sampling.max_new_tokens,
            "do_sample": sampling.temperature > 0,
            **({"temperature": float(sampling.temperature)} if sampling.temperature else {}),
            **sampling.generation,
        }
        decoder = Decoder(self._load("AutoTokenizer"), generation)
        for batch in unfinished_batches(len(prompts), self._at_once, done):
            with undisturbed(model, sampling.seed * 1_000_003 + batch.start):
                found = decoder.answer(model, [prompts[index] for index in batch], style)
            if len(found) != len(batch):
                raise BipolError("For several answers to each prompt, use repeats.")
            yield {at: text for at, text in zip(batch, found, strict=True) if at not in done}

    def _load(self, kind: str, **options: Any) -> Any:
        import transformers

        try:
            return getattr(transformers, kind).from_pretrained(self._folder, **options)
        except Exception as error:  # each file format has errors of its own
            raise BipolError(f"Cannot load {self.name}: {first_line(error)}") from error
