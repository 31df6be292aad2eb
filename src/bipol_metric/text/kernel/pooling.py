"""The mean and the maximum of the vectors in each window of words."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bipol_metric.text.arrays import Floats, Ints
from bipol_metric.text.kernel.instance import Kernel

LONGEST_WINDOW = 256  # whose sum still fits 16 bits
_WINDOWS_AT_A_TIME = 1024  # whose features fit the processor's cache


class Pooler:
    def __init__(self, vectors: NDArray[Any]) -> None:
        self._kernel, self._width = Kernel(), vectors.shape[1]
        self._vectors = self._kernel.put(vectors, np.int8)

    def pool(self, rows: NDArray[Any], windows: Ints, layer: Callable[[Floats], Floats]) -> Floats:
        """What `layer` makes of each window's means, maxima and the logarithm of its length."""
        kernel, features, answers = self._kernel, 2 * self._width + 1, []
        with kernel.turn():
            source = self._vectors, self._width, kernel.put(rows, np.uint32)
            room = kernel.room(8 * features * _WINDOWS_AT_A_TIME)
            for start in range(0, len(windows) or 1, _WINDOWS_AT_A_TIME):
                part = windows[start : start + _WINDOWS_AT_A_TIME]
                kernel.call("pool", *source, kernel.put(part, np.uint32), len(part), room)
                pooled = kernel.view(room, len(part) * features, np.float64).reshape(-1, features)
                pooled[:, -1] = np.log(part[:, 1] - part[:, 0])
                answers.append(layer(pooled))
        return np.concatenate(answers)
