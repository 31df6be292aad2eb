"""A Python callable as the classifier."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from types import CodeType

from bipol_metric.classifiers.protocol import ModelInfo
from bipol_metric.text.inputs import iterate

ModelFunction = Callable[[list[str]], Iterable[float]]


class FunctionClassifier:
    def __init__(self, function: ModelFunction) -> None:
        self._function = function
        name = getattr(function, "__qualname__", type(function).__qualname__)
        code = getattr(function, "__code__", None)
        self.info = ModelInfo(name, None, f"{name}@{_code_digest(code)}" if code else name)

    def probabilities(self, texts: Sequence[str], batch_size: int | None) -> Iterator[float]:
        step = batch_size or len(texts)
        for start in range(0, len(texts), step):
            answers = self._function(list(texts[start : start + step]))
            yield from iterate(answers, "model's probabilities")


def _code_digest(code: CodeType) -> str:
    """Tells lambdas apart. What a function captures or calls is beyond its reach."""

    def describe(constant: object) -> str:
        if isinstance(constant, CodeType):
            return _code_digest(constant)
        # A set's order differs between processes.
        return repr(sorted(map(repr, constant)) if isinstance(constant, frozenset) else constant)

    parts = (code.co_code, code.co_names, [describe(constant) for constant in code.co_consts])
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]
