"""`load_mab`: from nothing to a `DatasetDict`."""

import os
from pathlib import Path
from typing import Any

from bipol_metric.text.languages import check_language


def load_mab(
    lang: str = "sv",
    source: str | os.PathLike[str] | None = None,
    cache_dir: str | os.PathLike[str] | None = None,
) -> Any:
    """MAB-Swedish, or MAB for "en", as a `DatasetDict` with train, validation and test.

    It is downloaded from the authors once. `source` is a folder of their CSV files to use instead.
    Counts that differ from the paper's, bad rows and overlap are raised as warnings.
    """
    import warnings

    from huggingface_hub import constants

    import datasets
    from bipol_metric.mab import dataset_folder, download, layout, prepare
    from bipol_metric.present import summaries
    from bipol_metric.readers.corpus import Reading
    from bipol_metric.system import folders

    check_language(lang)
    cache = Path(cache_dir or Path(constants.HF_HOME, "bipol")).expanduser()
    if source is None:
        raw, prepared = cache / "mab-download", cache / f"mab-{lang}"
    else:
        raw = Path(source).expanduser()
        content = folders.digest(layout.release_files(raw, lang)[1].values())
        prepared = cache / f"mab-{lang}-{content}"
    if not (prepared / "README.md").is_file():  # the last file to be written
        if source is None:
            download.download(raw, lang)
        manifest = prepare.prepare(raw, prepared, lang, Reading(prepare.MAB_COLUMNS))
        for note in summaries.dataset_warnings(manifest, prepared, like_paper=True):
            warnings.warn(f"bipol: {note}", stacklevel=2)
    dataset_folder.read_manifest(prepared)
    return datasets.load_dataset(str(prepared), cache_dir=cache_dir and str(cache / "arrow"))
