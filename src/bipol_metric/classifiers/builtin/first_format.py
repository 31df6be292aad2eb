"""Model folders of format 1, which have MAB's detector alone. Their scores never change."""

import unicodedata
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from bipol_metric.classifiers.builtin import onnx
from bipol_metric.classifiers.builtin.findings import logit, sigmoid
from bipol_metric.classifiers.builtin.word_table import TABLE, WordTable
from bipol_metric.classifiers.protocol import ModelInfo, Request, Verdicts
from bipol_metric.text.packed import PackedTexts
from bipol_metric.text.surrogates import without_surrogates
from bipol_metric.text.windows import in_parts, windows

GRAPH = "model.onnx"
FILES = (GRAPH, onnx.TOKENIZER, TABLE)


class FirstFormatDetector:
    """With both parts, the table settles the clear texts, and the two vote on the rest."""

    def __init__(self, info: ModelInfo, folder: Path, parts: Mapping[str, Any]) -> None:
        self.info, self._table = info, WordTable.load(folder)
        self._encoder = _Encoder(folder, parts["encoder"]) if "encoder" in parts else None
        self._cascade = parts["cascade"] if self._encoder else {}

    def classify(self, texts: PackedTexts, request: Request) -> Verdicts:
        logits = self._table.logits(texts)
        if self._encoder is not None:
            low, high = (logit(self._cascade[end]) for end in ("low", "high"))
            is_short = texts.lengths <= self._cascade["short"]
            doubtful = np.flatnonzero(is_short | ((low < logits) & (logits < high))).tolist()
            threads = onnx.thread_limit(request.batch_size)
            closer_look = self._encoder.probabilities([texts[at] for at in doubtful], threads)
            weight = self._cascade["encoder_weight"]
            logits[doubtful] = weight * logit(closer_look) + (1 - weight) * logits[doubtful]
        return Verdicts(sigmoid(logits).round(6))


class _Encoder:
    def __init__(self, folder: Path, shape: Mapping[str, int]) -> None:
        self._window = shape["window"]
        self._first, self._last = shape["start_token"], shape["end_token"]
        self._tokenizer = onnx.load_tokenizer(folder)
        self._graph = onnx.load_graph(folder / GRAPH)

    def probabilities(self, texts: Sequence[str], threads: int) -> list[float]:
        pieces = [windows(self._encode(text), self._window) for text in texts]
        with ThreadPoolExecutor(threads) as pool:
            scores = pool.map(self._run, [window for piece in pieces for window in piece])
            return [float(np.max([next(scores) for _ in piece])) for piece in pieces]

    def _encode(self, text: str) -> list[int]:
        parts = in_parts(unicodedata.normalize("NFC", without_surrogates(text)))
        encode = self._tokenizer.encode
        return [token for part in parts for token in encode(part, add_special_tokens=False).ids]

    def _run(self, window: list[int]) -> float:
        input_ids = np.array([[self._first, *window, self._last]], dtype=np.int64)
        return float(self._graph.run(None, {"input_ids": input_ids})[0].item())
