"""Fetch a model from the Hugging Face Hub, or from its cache when the Hub is out of reach."""

from collections.abc import Iterable
from fnmatch import fnmatch
from functools import lru_cache
from pathlib import Path

from bipol_metric.classifiers import adapted
from bipol_metric.classifiers.builtin.classifier import FILES, MANIFEST
from bipol_metric.system import folders
from bipol_metric.system.errors import BipolError, first_line, require_extra
from bipol_metric.system.hub_access import ANSWER_SECONDS, HUB_ID

_SETTINGS_SUFFIXES = (".json", ".txt", ".model", ".spm", ".codes")
_TOKENIZER_FILES = ("tokenizer*", "vocab*", "*.model", "*.spm")
_TRAINING_STATE = {"trainer_state.json", "all_results.json", "bipol_run.json"}


def locate(name: str) -> Path:
    """The folder of a checkpoint that is named by its folder or its Hub id."""
    if Path(name).expanduser().is_dir():
        return Path(name).expanduser()
    if not (hub_id := HUB_ID.fullmatch(name)):
        raise BipolError(f"The model {name!r} is neither a folder nor a Hub id (OWNER/NAME).")
    return fetch(*hub_id.groups())


def content_digest(folder: Path) -> str:
    files = model_files(path.name for path in folder.iterdir())
    return folders.digest(folder / file for file in files)


@lru_cache
def fetch(repo_id: str, revision: str | None) -> Path:
    """The snapshot's folder, whose name is the commit."""
    from huggingface_hub import errors, model_info, snapshot_download

    try:
        info = model_info(repo_id, revision=revision, timeout=ANSWER_SECONDS)
    except errors.RevisionNotFoundError:
        raise BipolError(f"The model {repo_id} has no revision {revision!r} on the Hub.") from None
    except errors.GatedRepoError:  # a kind of RepositoryNotFoundError
        raise _gated(repo_id) from None
    except errors.RepositoryNotFoundError:
        raise BipolError(
            f"{repo_id} is neither a folder nor a model on the Hub. Check the name, "
            "or run `hf auth login` if it is private."
        ) from None
    except Exception as error:  # the HTTP client and its errors vary with the library's version
        return _from_cache(repo_id, revision, error)
    files = model_files(sibling.rfilename for sibling in info.siblings or [])
    if MANIFEST not in files and adapted.MANIFEST not in files:
        require_transformers(repo_id)  # before a long download, not after it
    try:
        return Path(snapshot_download(repo_id, revision=revision, allow_patterns=files))
    except errors.GatedRepoError:  # anyone may list a gated model's files
        raise _gated(repo_id) from None
    except Exception as error:
        raise BipolError(f"Cannot download {repo_id}: {first_line(error)}") from error


def require_transformers(name: str) -> None:
    require_extra("hub", f"{name} is a Transformers checkpoint, which", "torch", "transformers")


def model_files(names: Iterable[str]) -> list[str]:
    """The files that make the model: settings, vocabulary and one copy of the weights."""
    names = list(names)
    if adapted.MANIFEST in names:
        return [name for name in names if name in (adapted.MANIFEST, *adapted.BASE_FILES)]
    top = [name for name in names if "/" not in name and name not in _TRAINING_STATE]
    if MANIFEST in top:
        return [name for name in top if name in FILES]
    weights = [name for name in top if name.endswith(".safetensors")] or [
        name for name in top if name.startswith("pytorch_model") and name.endswith(".bin")
    ]
    return weights + [name for name in top if name.endswith(_SETTINGS_SUFFIXES)]


def _gated(repo_id: str) -> BipolError:
    return BipolError(
        f"{repo_id} is gated. Ask for access on its page on the Hub, and then run "
        "`hf auth login` or set HF_TOKEN."
    )


def _from_cache(repo_id: str, revision: str | None, cause: Exception) -> Path:
    from huggingface_hub import constants, try_to_load_from_cache

    state = "is not a folder, is not in the cache"
    for marker in (MANIFEST, adapted.MANIFEST, "config.json"):
        cached = try_to_load_from_cache(repo_id, marker, revision=revision)
        if isinstance(cached, str):
            if _is_whole(Path(cached).parent):
                return Path(cached).parent
            state = "is only partly in the cache"
    if constants.HF_HUB_OFFLINE:
        why = "offline mode is on. Run once without HF_HUB_OFFLINE and TRANSFORMERS_OFFLINE"
    else:
        why = f"the Hub did not serve it ({first_line(cause)}). Run once with a network"
    raise BipolError(
        f"{repo_id} {state}, and {why}, or pass a folder that holds the model. "
        "For scoring, the built-in model 'default' works offline."
    ) from cause


def _is_whole(snapshot: Path) -> bool:
    """A download that was cut short leaves the small files, and so does loading only a config."""
    files = model_files(path.name for path in snapshot.iterdir())
    if adapted.MANIFEST in files:
        return sum((snapshot / name).exists() for name in adapted.BASE_FILES) > 1
    if MANIFEST in files:
        return len(files) > 1
    has_weights = any(not name.endswith(_SETTINGS_SUFFIXES) for name in files)
    return has_weights and any(fnmatch(name, kind) for name in files for kind in _TOKENIZER_FILES)
