"""A folder that holds the built-in kind of model: word tables, alone or in front of an encoder."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, get_args

import numpy as np

from bipol_metric.classifiers.builtin import encoder, first_format, onnx
from bipol_metric.classifiers.builtin.cascade import Cascade
from bipol_metric.classifiers.builtin.detector import Detector
from bipol_metric.classifiers.builtin.word_table import WordTable
from bipol_metric.classifiers.protocol import Classifier, ModelInfo
from bipol_metric.metric.signature import Detect
from bipol_metric.system import folders
from bipol_metric.system.errors import BipolError

FORMAT_VERSION = 2
MANIFEST = "bipol_model.json"
TABLES = {detect: f"{detect}.npz" for detect in get_args(Detect)}
FILES = (MANIFEST, *first_format.FILES, encoder.LOWER, encoder.UPPER, *TABLES.values())


class BuiltInClassifier:
    """Each detector is loaded when it is first asked for."""

    def __init__(self, folder: Path, name: str) -> None:
        self._folder, self._name = folder, name
        self.for_detector = cache(self._load_detector)
        with self._loading():
            self._manifest = json.loads((folder / MANIFEST).read_text(encoding="utf-8"))
            self._version = self._manifest["format_version"]
            if self._version not in range(1, FORMAT_VERSION + 1):
                raise BipolError(f"its format {self._version} needs a newer bipol")
            self._parts: dict[str, Any] = self._manifest["parts"]
            self.detectors: list[Detect] = list(self._parts.get("detectors", ["mab"]))
            files = [folder / file for file in FILES[1:] if (folder / file).exists()]
            self._revision = folders.digest(files, json.dumps(self._parts, sort_keys=True))

    def _load_detector(self, detect: Detect, lang: str) -> Classifier:
        if self._version == 1 and detect != "mab":
            raise BipolError(
                f"The model {self._name!r} has no {detect} head, since it is from before "
                "bipol had that detector. Use a newer model, or detect 'mab'."
            )
        folder, parts = self._folder, self._parts
        with self._loading():
            if self._version == 1:
                return first_format.FirstFormatDetector(self._info(self._manifest), folder, parts)
            rules = parts["detectors"][detect]
            info = self._info(self._manifest["calibration"][detect], rules["groups"])
            table = _load_table(folder / TABLES[detect], lang, rules["table_window"])
            shape, to_the_top = parts.get("encoder"), detect == "prejudice"
            network = shape and encoder.Encoder(folder, shape, lang, to_the_top)
            bounds = rules.get("cascade", {}) | rules.get(f"{lang}_cascade", {})
            return Detector(info, Cascade(table, bool(info.groups), network, bounds), rules, lang)

    def _info(self, calibration: dict[str, Any], groups: Any = ()) -> ModelInfo:
        has_encoder = "encoder" in self._parts
        return ModelInfo(
            self._name,
            self._revision,
            f"{'table+encoder' if has_encoder else 'table'}@{self._revision}",
            calibration["thresholds"],
            calibration.get("measured", {}),
            is_quick=not has_encoder,
            groups=tuple(tuple(name.split("_", 1)) for name in groups),
            runtime=onnx.runtime_name() if has_encoder else None,
        )

    @contextmanager
    def _loading(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # the libraries raise plain Exceptions for a damaged file
            raise BipolError(f"Cannot load the model in {self._folder}: {error!r}") from error


def _load_table(path: Path, lang: str, window: int) -> WordTable:
    with np.load(path, allow_pickle=False) as saved:
        arrays = dict(saved)
    if f"{lang}_rows" in arrays:  # words that mean something else in this language
        arrays["vectors"][arrays[f"{lang}_rows"]] = arrays[f"{lang}_vectors"]
    return WordTable(arrays, window)
