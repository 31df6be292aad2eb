"""The int8 encoder: lower layers that end in MAB's head, and upper ones for prejudice."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from bipol_metric.classifiers.builtin import onnx
from bipol_metric.classifiers.builtin.findings import Findings
from bipol_metric.classifiers.builtin.spelling import plain_spelling
from bipol_metric.text.windows import windows

LOWER, UPPER = "lower.onnx", "upper.onnx"
_PROMPT_CHARACTERS = 2000  # only a prompt's end is read


class Encoder:
    """Runs one window at a time, side by side in threads.

    Dynamic int8 scales by the whole input, so in a batch a text's probability would depend on
    its neighbours. Single windows also need no padding.
    """

    def __init__(self, folder: Path, shape: Mapping[str, Any], lang: str, to_the_top: bool) -> None:
        self._shape, self._tokenizer = shape, onnx.load_tokenizer(folder)
        self._role, self._prompt_role = map(shape["roles"].index, (lang, "prompt"))
        self._lower = onnx.load_graph(folder / LOWER)
        self._upper = onnx.load_graph(folder / UPPER) if to_the_top else None

    def judge(self, texts: Sequence[str], prompts: Sequence[str], threads: int) -> Findings:
        """Each text's highest window. A prompt may be empty."""
        inputs = list(map(self._inputs, texts, prompts))
        with ThreadPoolExecutor(threads) as pool:
            answers = pool.map(self._run, (window for text in inputs for window in text))
            best = [max((next(answers) for _ in text), key=lambda pair: pair[0]) for text in inputs]
        return Findings(*(np.array(column, np.float64) for column in zip(*best, strict=True)))

    def _inputs(self, text: str, prompt: str) -> list[dict[str, Any]]:
        shape, end = self._shape, self._shape["end_token"]
        before = self._encode(prompt[-_PROMPT_CHARACTERS:])[-shape["prompt_window"] :]
        before += [end] if before else []
        inputs = []
        for window in windows(self._encode(text), shape["window"]):
            ids = np.array([[shape["start_token"], *before, *window, end]], np.int64)
            roles = np.full_like(ids, self._role)
            roles[0, 1 : 1 + len(before)] = self._prompt_role
            inputs.append({"ids": ids, "roles": roles})
        return inputs

    def _encode(self, text: str) -> list[int]:
        if not text:
            return []
        return list(self._tokenizer.encode(plain_spelling(text), add_special_tokens=False).ids)

    def _run(self, inputs: dict[str, Any]) -> tuple[float, Any]:
        logit, states = self._lower.run(None, inputs)
        if self._upper is None:
            return logit.item(), ()
        logit, targets = self._upper.run(None, {"states": states, "roles": inputs["roles"]})
        return logit.item(), targets[0]
