"""The mean and the maximum of the vectors in each window of words."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bipol_metric.text.arrays import Floats, Ints
from bipol_metric.text.kernel.instance import Kernel

LONGEST_WINDOW = 256  # whose sum still fits 16 bits
_LANES = 64  # the kernel's rows are a multiple of this
_WINDOWS_AT_A_TIME = 1920  # which bounds the room for their features


class Pooler:
    def __init__(self, vectors: NDArray[Any]) -> None:
        self._kernel, self._width = Kernel(), vectors.shape[1]
        self._padding = -self._width % _LANES
        padded = np.pad(vectors, [(0, 0), (0, self._padding)]) if self._padding else vectors
        self._vectors = self._kernel.put(padded, np.int8)

    def pool(
        self, rows: NDArray[Any], windows: Ints, layer: Callable[[slice, Floats], object]
    ) -> None:
        """Calls `layer` with some windows' means, maxima and the logarithms of their lengths."""
        kernel, width = self._kernel, self._width + self._padding
        features = 2 * width + 1
        with kernel.turn():
            source = self._vectors, width, kernel.put(rows, np.uint32)
            room = kernel.room(8 * features * _WINDOWS_AT_A_TIME)
            for start in range(0, len(windows), _WINDOWS_AT_A_TIME):
                part = windows[start : start + _WINDOWS_AT_A_TIME]
                kernel.call("pool", *source, kernel.put(part, np.uint32), len(part), room)
                pooled = kernel.view(room, len(part) * features, np.float64).reshape(-1, features)
                pooled[:, -1] = np.log(part[:, 1] - part[:, 0])
                if self._padding:
                    pooled = pooled[:, np.r_[: self._width, width : width + self._width, -1]]
                layer(slice(start, start + len(part)), pooled)
