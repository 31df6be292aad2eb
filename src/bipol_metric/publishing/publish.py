"""Upload a repository to the Hub. The token is never printed or stored."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from bipol_metric.publishing.repositories import Files
from bipol_metric.system.errors import BipolError
from bipol_metric.system.hub_access import HUB_ID
from bipol_metric.system.outputs import whole_folder

REPO_TYPES = {"model": "model", "dataset": "dataset", "metric": "space"}
# What an earlier upload of ours may have left, which would now be wrong. Other files stay.
_REPLACED = {
    "model": "model*.safetensors*",
    "dataset": "data/*-????????????.parquet",
    "metric": "bipol_metric/*",
}


class PlanNeededError(BipolError):
    """The Hub answered 402."""


def check_repo_id(repo_id: str) -> None:
    from huggingface_hub.utils import validate_repo_id  # type: ignore[attr-defined]

    try:
        validate_repo_id(repo_id)
        if HUB_ID.fullmatch(repo_id):
            return
    except ValueError:
        pass
    raise BipolError(f"{repo_id!r} is not a Hub id: write OWNER/NAME.")


def require_token() -> str:
    from huggingface_hub import get_token

    if not (token := get_token()):
        raise BipolError(
            "Publishing needs a Hugging Face token with write access. "
            "Run `hf auth login`, or set HF_TOKEN."
        )
    return str(token)


@dataclass(frozen=True)
class Repository:
    kind: str
    repo_id: str
    address: str
    present: list[str]  # the files that it held when it was opened
    sdk: str | None

    def commit(self, files: Files, message: str) -> str:
        """Replace an earlier upload of ours. Returns the commit's hash."""
        from huggingface_hub import CommitOperationDelete

        ours = (name for name in self.present if fnmatch(name, _REPLACED[self.kind]))
        stale = [CommitOperationDelete(name) for name in ours if name not in files]
        return self.add(files, message, *stale)

    def add(self, files: Files, message: str, *more: Any) -> str:
        from huggingface_hub import CommitOperationAdd, HfApi

        operations = [*(CommitOperationAdd(name, data) for name, data in files.items()), *more]
        with _explained(self.kind, self.repo_id):
            made = HfApi(token=require_token()).create_commit(
                self.repo_id, operations, commit_message=message, repo_type=REPO_TYPES[self.kind]
            )
        return str(made.oid)


def open_repository(kind: str, repo_id: str, private: bool, sdk: str | None = None) -> Repository:
    """Create it if need be. `sdk` is for a new Space."""
    from huggingface_hub import HfApi

    check_repo_id(repo_id)
    api, repo_type = HfApi(token=require_token()), REPO_TYPES[kind]
    with _explained(kind, repo_id):
        address = api.create_repo(
            repo_id, repo_type=repo_type, private=private or None, exist_ok=True, space_sdk=sdk
        )
        info: Any = api.repo_info(repo_id, repo_type=repo_type)
    if private and not info.private:
        raise BipolError(f"{repo_id} exists and is public, so nothing was uploaded with --private.")
    present = [sibling.rfilename for sibling in info.siblings or []]
    return Repository(kind, repo_id, str(address), present, getattr(info, "sdk", None) or sdk)


def upload(kind: str, repo_id: str, files: Files, private: bool) -> str:
    repository = open_repository(kind, repo_id, private)
    repository.commit(files, f"Publish the {kind}")
    return repository.address


def copy_to(folder: Path, files: Files) -> None:
    with whole_folder(folder) as unfinished:
        for name, content in files.items():
            (unfinished / name).parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, bytes):
                (unfinished / name).write_bytes(content)
            else:
                shutil.copyfile(content, unfinished / name)


@contextmanager
def _explained(kind: str, repo_id: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the HTTP client and its errors vary with the library's version
        status = getattr(getattr(error, "response", None), "status_code", None)
        if status in (401, 403):
            owner = repo_id.partition("/")[0]
            raise BipolError(
                f"The Hub refused the token: it needs write access to {owner}."
            ) from None
        reason = " ".join(str(error).split()).replace(require_token(), "[token]")
        if status == 402:
            way_out = " A Gradio Space does; --sdk static is free." if kind == "metric" else ""
            raise PlanNeededError(
                f"Publishing {repo_id} in this way needs a paid plan on the Hub.{way_out} "
                f"It said: {reason[-400:]}"
            ) from None
        raise BipolError(f"Cannot publish {repo_id}: {reason[:400]}") from None
