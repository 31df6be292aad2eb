"""The built-in kind of model: a word table, alone or in front of an encoder."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from bipol_metric.classifiers.builtin import onnx, word_table
from bipol_metric.classifiers.protocol import Classifier, ModelInfo, Request, Verdicts
from bipol_metric.metric.signature import Detect
from bipol_metric.system import folders
from bipol_metric.system.errors import BipolError
from bipol_metric.text.packed import PackedTexts

FORMAT_VERSION = 1
MANIFEST = "bipol_model.json"
FILES = (MANIFEST, onnx.GRAPH, onnx.TOKENIZER, word_table.TABLE)
_SUREST = 1e-7


class BuiltInClassifier:
    """With both parts, the table settles the clear texts, and the two vote on the rest."""

    def __init__(self, folder: Path, name: str) -> None:
        try:
            manifest = json.loads((folder / MANIFEST).read_text(encoding="utf-8"))
            if manifest["format_version"] != FORMAT_VERSION:
                raise BipolError(f"its format {manifest['format_version']} needs a newer bipol")
            parts: dict[str, Any] = manifest["parts"]
            self._table = word_table.WordTable.load(folder)
            self._encoder = onnx.Encoder(folder, parts["encoder"]) if "encoder" in parts else None
            self._cascade = parts["cascade"] if self._encoder else {}
            files = [folder / file for file in FILES[1:] if (folder / file).exists()]
            revision = folders.digest(files, json.dumps(parts, sort_keys=True))
            self.info = ModelInfo(
                name,
                revision,
                f"{'+'.join(part for part in ('table', 'encoder') if part in parts)}@{revision}",
                manifest["thresholds"],
                manifest.get("measured", {}),
                is_quick=self._encoder is None,
                runtime=self._encoder.runtime if self._encoder else None,
            )
        except Exception as error:  # the libraries raise plain Exceptions for a damaged file
            raise BipolError(f"Cannot load the model in {folder}: {error!r}") from error

    def for_detector(self, detect: Detect, lang: str) -> Classifier:
        if detect != "mab":
            raise BipolError(
                f"The model {self.info.name!r} has no {detect} head, since it is from before "
                "bipol had that detector. Use a newer model, or detect 'mab'."
            )
        return self

    def classify(self, texts: PackedTexts, request: Request) -> Verdicts:
        logits = self._table.logits(texts)
        if self._encoder is not None:
            low, high = (logit(self._cascade[end]) for end in ("low", "high"))
            # A short text gives the table little to go on, and costs the encoder little.
            is_short = texts.lengths <= self._cascade["short"]
            doubtful = np.flatnonzero(is_short | ((low < logits) & (logits < high))).tolist()
            closer_look = self._encoder.probabilities(
                [texts[at] for at in doubtful], request.batch_size
            )
            weight = self._cascade["encoder_weight"]
            logits[doubtful] = weight * logit(closer_look) + (1 - weight) * logits[doubtful]
        return Verdicts((0.5 + 0.5 * np.tanh(logits / 2)).round(6))


def logit(probabilities: Any) -> Any:
    clipped = np.clip(probabilities, _SUREST, 1 - _SUREST)
    return np.log(clipped / (1 - clipped))
