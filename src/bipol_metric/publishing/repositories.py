"""The files that make a model, a dataset or the metric's Space on the Hub."""

import re
from pathlib import Path

from bipol_metric.classifiers.hf import hub
from bipol_metric.mab import dataset_folder
from bipol_metric.mab.cards import OWN_ID
from bipol_metric.system import bundled
from bipol_metric.system.errors import BipolError
from bipol_metric.system.hub_access import HUB_ID
from bipol_metric.training.recipe import MATRIX_PICTURE, RUN_FILE

Files = dict[str, Path | bytes]  # by their names in the repository

_CHECKPOINT_REQUIREMENTS = "torch>=2.6\ntransformers>=5\nsentencepiece>=0.2\n"


def model_files(folder: Path, repo_id: str) -> Files:
    if not (folder / RUN_FILE).is_file() or not (folder / "config.json").is_file():
        raise BipolError(f"{folder} holds no finished run of `bipol train`; name one with --from.")
    names = hub.model_files(path.name for path in folder.iterdir())
    return _with_card(folder, [*names, RUN_FILE, MATRIX_PICTURE], repo_id)


def dataset_files(folder: Path, repo_id: str) -> Files:
    if not (folder / dataset_folder.MANIFEST).is_file():
        raise BipolError(f"{folder} was not made by `bipol dataset`; name one with --from.")
    names = dataset_folder.read_manifest(folder).files.values()
    return _with_card(folder, [*names, dataset_folder.MANIFEST], repo_id)


def metric_files(repo_id: str, swedish_model: str | None) -> Files:
    """The library travels in the Space, since pip cannot fetch it by name."""
    name = repo_id.partition("/")[2]
    if name in ("app", "bipol_metric") or "." in name:
        raise BipolError(f"evaluate cannot load a Space named {name!r}; call it bipol.")
    if swedish_model is not None and not HUB_ID.fullmatch(swedish_model):
        raise BipolError(f"--swedish-model takes a Hub id (OWNER/NAME), not {swedish_model!r}.")
    defaults = {"sv": swedish_model} if swedish_model else {}

    def read(file: str) -> str:
        return bundled.EVALUATE_SCRIPT.with_name(file).read_text(encoding="utf-8")

    def filled_in(file: str) -> bytes:
        script = read(file)
        for constant, value in (("SPACE", repo_id), ("DEFAULT_MODELS", defaults)):
            line = re.compile(rf"^({constant}: .* = ).*$", re.MULTILINE)
            script = line.sub(lambda found: found[1] + repr(value), script)  # noqa: B023
        return script.encode()

    card = read("README.md").replace('evaluate.load("bipol"', f'evaluate.load("{repo_id}"')
    if swedish_model:
        card += (
            f"\n## This Space\n\nIts default model for Swedish is `{swedish_model}`, which needs "
            "torch, transformers and sentencepiece.\n"
        )
    requirements = read("requirements.txt") + (_CHECKPOINT_REQUIREMENTS if swedish_model else "")
    files: Files = {
        "README.md": card.encode(),
        f"{name}.py": filled_in("bipol.py"),
        "app.py": filled_in("app.py"),
        "requirements.txt": requirements.encode(),
        **{licence: bundled.ROOT / licence for licence in ("LICENSE", "NOTICE")},
    }
    for path in sorted(bundled.PACKAGE.rglob("*")):
        inner = path.relative_to(bundled.PACKAGE)
        if path.is_file() and not {"__pycache__", "_bundled"} & set(inner.parts):
            files[f"bipol_metric/{inner.as_posix()}"] = path
    for path in (
        path for pattern in bundled.PATTERNS for path in sorted(bundled.ROOT.glob(pattern))
    ):
        files[f"bipol_metric/_bundled/{path.relative_to(bundled.ROOT).as_posix()}"] = path
    return files


def _with_card(folder: Path, names: list[str], repo_id: str) -> Files:
    for name in [*names, "README.md"]:
        if not (folder / name).is_file():
            raise BipolError(f"{folder} lacks {name}.")
    card = (folder / "README.md").read_text(encoding="utf-8").replace(OWN_ID, repo_id)
    return {"README.md": card.encode(), **{name: folder / name for name in names}}
