"""The files that make a model or a dataset on the Hub."""

from pathlib import Path

from bipol_metric.classifiers.hf import hub
from bipol_metric.mab import dataset_folder
from bipol_metric.mab.cards import OWN_ID
from bipol_metric.system.errors import BipolError
from bipol_metric.training.recipe import MATRIX_PICTURE, RUN_FILE

Files = dict[str, Path | bytes]  # by their names in the repository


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


def _with_card(folder: Path, names: list[str], repo_id: str) -> Files:
    for name in [*names, "README.md"]:
        if not (folder / name).is_file():
            raise BipolError(f"{folder} lacks {name}.")
    card = (folder / "README.md").read_text(encoding="utf-8").replace(OWN_ID, repo_id)
    return {"README.md": card.encode(), **{name: folder / name for name in names}}
