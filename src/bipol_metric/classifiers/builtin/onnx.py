"""An int8 encoder run by ONNX Runtime, without torch."""

import os
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from bipol_metric.system.threads import thread_count
from bipol_metric.text.surrogates import without_surrogates
from bipol_metric.text.windows import in_parts, windows

GRAPH, TOKENIZER = "model.onnx", "tokenizer.json"
_MAX_THREADS = 16


class Encoder:
    """Runs one window at a time, side by side in threads.

    Dynamic int8 scales by the whole input, so in a batch a text's probability would depend on
    its neighbours. Single windows also need no padding.
    """

    def __init__(self, folder: Path, shape: Mapping[str, int]) -> None:
        from tokenizers import Tokenizer

        self._window = shape["window"]
        self._first, self._last = shape["start_token"], shape["end_token"]
        tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        # From version 1, a tokenizer is compiled before use. Transformers still needs version 0.
        self._tokenizer = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
        self._session, self.runtime = _start_runtime(folder / GRAPH)

    def probabilities(self, texts: Sequence[str], batch_size: int | None) -> list[float]:
        pieces = [windows(self._encode(text), self._window) for text in texts]
        flat = [window for piece in pieces for window in piece]
        with ThreadPoolExecutor(min(thread_count(), batch_size or _MAX_THREADS)) as pool:
            scores = pool.map(self._run, flat)
            return [float(np.max([next(scores) for _ in piece])) for piece in pieces]

    def _encode(self, text: str) -> list[int]:
        parts = in_parts(unicodedata.normalize("NFC", without_surrogates(text)))
        encode = self._tokenizer.encode
        return [token for part in parts for token in encode(part, add_special_tokens=False).ids]

    def _run(self, window: list[int]) -> float:
        input_ids = np.array([[self._first, *window, self._last]], dtype=np.int64)
        return float(self._session.run(None, {"input_ids": input_ids})[0].item())


def _start_runtime(graph: Path) -> tuple[Any, str]:
    """A session, and the name and version of what runs it."""
    with _telemetry_off():
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 3
        session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        return session, f"onnxruntime {onnxruntime.__version__}"


@contextmanager
def _telemetry_off() -> Iterator[None]:
    """ONNX Runtime reports usage over the network unless this is set as it starts."""
    variable = "ORT_DISABLE_TELEMETRY"
    user_has_chosen = variable in os.environ
    os.environ.setdefault(variable, "1")
    try:
        yield
    finally:
        if not user_has_chosen:
            os.environ.pop(variable, None)
