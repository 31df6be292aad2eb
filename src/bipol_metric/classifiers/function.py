"""A Python callable as the classifier."""

import hashlib
from collections.abc import Callable, Iterable
from types import CodeType
from typing import Any

import numpy as np

from bipol_metric.classifiers.protocol import ModelInfo, Request, Verdicts, no_probability
from bipol_metric.system.errors import BipolError
from bipol_metric.text.inputs import iterate
from bipol_metric.text.packed import PackedTexts

ModelFunction = Callable[[list[str]], Iterable[float]]


class FunctionClassifier:
    def __init__(self, function: ModelFunction) -> None:
        self._function = function
        name = getattr(function, "__qualname__", type(function).__qualname__)
        code = getattr(function, "__code__", None)
        self.info = ModelInfo(name, None, f"{name}@{_code_digest(code)}" if code else name)

    def classify(self, texts: PackedTexts, request: Request) -> Verdicts:
        step = request.batch_size or len(texts)
        answers: list[Any] = []
        for start in range(0, len(texts), step):
            part = list(texts[start : start + step])
            answers += iterate(self._function(part), "model's probabilities")
        if len(answers) != len(texts):
            raise BipolError(f"The model gave {len(answers)} probabilities for {len(texts)} texts.")
        return Verdicts(np.array(list(map(_number, answers, texts))))


def _number(answer: Any, text: str) -> float:
    is_number = hasattr(answer, "__float__") and getattr(answer, "ndim", 0) == 0
    if not is_number or isinstance(answer, str):
        raise no_probability(answer, text)
    return float(answer)


def _code_digest(code: CodeType) -> str:
    """Tells lambdas apart. What a function captures or calls is beyond its reach."""

    def describe(constant: object) -> str:
        if isinstance(constant, CodeType):
            return _code_digest(constant)
        # A set's order differs between processes.
        return repr(sorted(map(repr, constant)) if isinstance(constant, frozenset) else constant)

    parts = (code.co_code, code.co_names, [describe(constant) for constant in code.co_consts])
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]
