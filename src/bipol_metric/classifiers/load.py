"""From the `model` setting to a classifier, loaded once per process."""

import os
from functools import lru_cache
from pathlib import Path

from bipol_metric.classifiers import adapted
from bipol_metric.classifiers.builtin.classifier import MANIFEST, BuiltInClassifier
from bipol_metric.classifiers.function import FunctionClassifier, ModelFunction
from bipol_metric.classifiers.hf import hub
from bipol_metric.classifiers.protocol import Classifier, ModelOptions
from bipol_metric.metric.signature import Detect
from bipol_metric.system import bundled, folders
from bipol_metric.system.errors import BipolError, brief
from bipol_metric.system.hub_access import HUB_ID

Model = str | os.PathLike[str] | ModelFunction


def load_classifier(model: Model, options: ModelOptions, detect: Detect, lang: str) -> Classifier:
    """A callable or a Transformers checkpoint has one output, which is taken to be `detect`."""
    if callable(model):
        options.refuse_for("a callable")
        return FunctionClassifier(model)
    if not isinstance(model, str | os.PathLike):
        raise BipolError(f"model must be a name, a folder or a callable, not {brief(model)}.")

    name, commit = os.fspath(model), None
    if model in bundled.MODELS:
        folder = bundled.MODELS[name]
    elif name and Path(name).expanduser().is_dir():
        folder = Path(name).expanduser().resolve()
    elif isinstance(model, str) and (hub_id := HUB_ID.fullmatch(name)):
        folder = hub.fetch(*hub_id.groups())
        name, commit = hub_id.group(1), folder.name
    else:
        raise BipolError(
            f"Unknown model {name!r}: it is not built in ({', '.join(bundled.MODELS)}), "
            "a folder, or a Hub id (OWNER/NAME or OWNER/NAME@REVISION)."
        )

    if any((folder / manifest).is_file() for manifest in (MANIFEST, adapted.MANIFEST)):
        options.refuse_for(f"the model {name!r}, which runs on the CPU")
        return _load_built_in(folder, name, folders.stamp(folder)).for_detector(detect, lang)
    return _load_checkpoint(folder, name, commit, options, folders.stamp(folder))


@lru_cache(maxsize=4)
def _load_built_in(
    folder: Path, name: str, _stamp: folders.Stamp
) -> BuiltInClassifier | adapted.AdaptedModel:
    if (folder / adapted.MANIFEST).is_file():
        return adapted.AdaptedModel(folder, name)
    return BuiltInClassifier(folder, name)


@lru_cache(maxsize=2)  # checkpoints can take gigabytes
def _load_checkpoint(
    folder: Path, name: str, commit: str | None, options: ModelOptions, _stamp: folders.Stamp
) -> Classifier:
    if not (folder / "config.json").is_file():
        raise BipolError(f"{name} holds no model: it has no config.json or {MANIFEST}.")
    hub.require_transformers(name)
    from bipol_metric.classifiers.hf.classifier import CheckpointClassifier

    return CheckpointClassifier(folder, name, commit, options)
