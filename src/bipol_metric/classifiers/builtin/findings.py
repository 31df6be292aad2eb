"""What a part of a built-in model says of some texts, and the sums that go with it."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
_SUREST = 1e-7


class Findings(NamedTuple):
    logits: Floats
    targets: Floats  # a logit for each group; no columns if the detector names none


def logit(probabilities: Any) -> Any:
    clipped = np.clip(probabilities, _SUREST, 1 - _SUREST)
    return np.log(clipped / (1 - clipped))


def sigmoid(logits: Any) -> Any:
    return 0.5 + 0.5 * np.tanh(logits / 2)


def softmax(logits: Floats) -> Floats:
    powers = np.exp(logits - logits.max(1, keepdims=True))
    shares: Floats = powers / powers.sum(1, keepdims=True)
    return shares
