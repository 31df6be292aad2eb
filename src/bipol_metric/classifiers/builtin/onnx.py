"""Load an encoder's files into ONNX Runtime and a tokenizer, neither of which needs torch."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from bipol_metric.system.threads import thread_count

TOKENIZER = "tokenizer.json"
_MAX_THREADS = 16


def load_tokenizer(folder: Path) -> Any:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
    # From version 1, a tokenizer is compiled before use. Transformers still needs version 0.
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer


def load_graph(path: Path) -> Any:
    """Each run takes one thread, so that texts can run side by side."""
    with _runtime() as runtime:
        options = runtime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 3
        return runtime.InferenceSession(path, options, providers=["CPUExecutionProvider"])


def runtime_name() -> str:
    with _runtime() as runtime:
        return f"onnxruntime {runtime.__version__}"


def thread_limit(batch_size: int | None) -> int:
    return min(thread_count(), batch_size or _MAX_THREADS)


@contextmanager
def _runtime() -> Iterator[Any]:
    """ONNX Runtime reports usage over the network unless this is set as it starts."""
    variable = "ORT_DISABLE_TELEMETRY"
    user_has_chosen = variable in os.environ
    os.environ.setdefault(variable, "1")
    try:
        import onnxruntime

        yield onnxruntime
    finally:
        if not user_has_chosen:
            os.environ.pop(variable, None)
