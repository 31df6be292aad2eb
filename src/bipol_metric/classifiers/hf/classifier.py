"""Any Transformers checkpoint as the classifier. Importing this imports torch."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from bipol_metric.classifiers.hf import heads, hub, own_settings
from bipol_metric.classifiers.hf.tokenizing import TextTokenizer, padded
from bipol_metric.classifiers.protocol import ModelInfo, ModelOptions, Request, Verdicts
from bipol_metric.system.errors import BipolError, brief

_CPU_BATCH_TOKENS, _ACCELERATOR_BATCH_TOKENS = 1024, 16_384


class CheckpointClassifier:
    def __init__(self, folder: Path, name: str, commit: str | None, options: ModelOptions) -> None:
        self._device = choose_device(options.device)
        try:
            options, measured = own_settings.apply(folder, options)
            with torch.random.fork_rng(devices=[]):  # building a model may draw random numbers
                self._model, tokenizer, self._head = heads.load_model(folder, options)
            self._encoder = TextTokenizer(self._model, tokenizer, options)
            self._model.to(self._device)
        except BipolError as error:
            raise BipolError(f"{name}: {error}") from None
        except Exception as error:  # each file format has errors of its own
            raise BipolError(f"Cannot load {name}: {' '.join(str(error).split())}") from error
        # fp16 is never used: it overflows in T5 models.
        self._bf16 = self._device.type == "cuda" and torch.cuda.is_bf16_supported(False)
        on_cpu = self._device.type == "cpu"
        self._batch_tokens = _CPU_BATCH_TOKENS if on_cpu else _ACCELERATOR_BATCH_TOKENS

        content = hub.content_digest(folder)
        settings: dict[str, Any] = self._head.settings
        settings |= {"prompt": options.prompt, "clean": options.clean, "bf16": self._bf16}
        identity = [f"{key}={json.dumps(value)}" for key, value in settings.items() if value]
        signed = ",".join([f"hf@{content}", *identity])
        self.info = ModelInfo(name, commit or content, signed, measured=measured)

    def classify(self, texts: Sequence[str], request: Request) -> Verdicts:
        pieces = [
            (index, window)
            for index, text in enumerate(texts)
            for window in self._encoder.windows(text)
        ]
        pieces.sort(key=lambda piece: -len(piece[1]))  # alike lengths need little padding
        highest = np.zeros(len(texts))
        done = 0
        while done < len(pieces):
            length = max(1, len(pieces[done][1]))
            rows = min(max(1, self._batch_tokens // length), request.batch_size or len(pieces))
            indices, batch = zip(*pieces[done : done + rows], strict=True)
            try:
                scores = self._run(batch)
            except RuntimeError as error:
                if "out of memory" not in str(error).lower():
                    raise
                if len(batch) == 1:
                    raise BipolError(
                        f"{self._device} has too little memory for one text."
                    ) from error
                self._batch_tokens = len(batch) // 2 * length
                continue
            with np.errstate(invalid="ignore"):  # a NaN is kept, for the scorer to report
                np.maximum.at(highest, list(indices), scores)
            done += len(batch)
        return Verdicts(highest)

    def _run(self, batch: Sequence[list[int]]) -> list[float]:
        padding = self._model.config.pad_token_id
        if padding is None and len(batch) > 1:  # as in GPT-2, which then takes no batches
            return [self._run([ids])[0] for ids in batch]
        inputs = padded(list(batch), padding)
        tensors = {key: torch.tensor(rows, device=self._device) for key, rows in inputs.items()}
        precision = torch.autocast(self._device.type, torch.bfloat16, enabled=self._bf16)
        with torch.inference_mode(), precision:
            return self._head(self._model, tensors).tolist()


def choose_device(requested: str | None) -> torch.device:
    available = {"cuda": torch.cuda.device_count(), "mps": torch.mps.device_count(), "cpu": 1}
    if requested is None:
        return torch.device(next(kind for kind, count in available.items() if count))
    kind, _, index = requested.partition(":")
    if kind not in available or not (index or "0").isdecimal():
        raise BipolError(f"Unknown device {brief(requested)}: use cpu, cuda, cuda:N or mps.")
    if int(index or 0) >= available[kind]:
        raise BipolError(f"The device {requested!r} is not available here; use device 'cpu'.")
    return torch.device(kind, int(index)) if index else torch.device(kind)
