"""An exported encoder's probabilities, kept on disk so that a resumed run does not ask again."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path

from bipol_metric.classifiers.builtin import onnx
from bipol_metric.system.outputs import write_whole

Encoder = Callable[[list[str]], list[float]]


def remembering(folder: Path, shape: Mapping[str, int], cache: Path) -> Encoder:
    encoder = onnx.Encoder(folder, shape)

    def probabilities(texts: list[str]) -> list[float]:
        known: dict[str, float] = json.loads(cache.read_bytes()) if cache.exists() else {}
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            known.update(zip(new, encoder.probabilities(new, batch_size=None), strict=True))
            write_whole(cache, json.dumps(known))
        return [known[text] for text in texts]

    return probabilities
