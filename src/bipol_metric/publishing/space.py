"""The metric's Space: a script for `evaluate.load`, the library, and the demo or a plain page."""

import re
from dataclasses import dataclass

from bipol_metric.publishing import library_copy, publish
from bipol_metric.publishing.repositories import Files
from bipol_metric.system import bundled
from bipol_metric.system.errors import BipolError
from bipol_metric.system.hub_access import HUB_ID

_CHECKPOINT_REQUIREMENTS = "torch>=2.6\ntransformers>=5.2\nsentencepiece>=0.2\n"


@dataclass(frozen=True)
class Space:
    repo_id: str
    swedish_model: str | None

    def __post_init__(self) -> None:
        if self._name in ("app", "bipol_metric") or "." in self._name:
            raise BipolError(f"evaluate cannot load a Space named {self._name!r}; call it bipol.")
        if self.swedish_model is not None and not HUB_ID.fullmatch(self.swedish_model):
            raise BipolError(
                f"--swedish-model takes a Hub id (OWNER/NAME), not {self.swedish_model!r}."
            )

    def upload(self, sdk: str | None, private: bool) -> tuple[str, str]:
        """Its address and SDK. Without `sdk`, it keeps its own, or is the best that is allowed."""
        try:
            repository = publish.open_repository("metric", self.repo_id, private, sdk or "gradio")
        except publish.PlanNeededError:
            if sdk is not None:
                raise
            repository = publish.open_repository("metric", self.repo_id, private, "static")
        sdk = sdk or ("static" if repository.sdk == "static" else "gradio")
        # A script is not told its revision and cannot name its own commit, so the library is first.
        commit = repository.commit(self._beside_script(sdk), "Publish the library")
        repository.add(self._script(commit), "Publish the metric")
        return repository.address, sdk

    def files(self, sdk: str | None) -> Files:
        """For a dry run, which has no commit to pin."""
        return self._script(None) | self._beside_script(sdk or "gradio")

    @property
    def _name(self) -> str:
        return self.repo_id.partition("/")[2]

    def _script(self, commit: str | None) -> Files:
        library = {"LIBRARY_COMMIT": commit, "LIBRARY_DIGEST": library_copy.digest()}
        return {f"{self._name}.py": self._filled_in("bipol.py", SPACE=self.repo_id, **library)}

    def _beside_script(self, sdk: str) -> Files:
        checkpoint_needs = _CHECKPOINT_REQUIREMENTS if self.swedish_model else ""
        return {
            "README.md": self._card(sdk).encode(),
            "app.py": self._filled_in("app.py"),
            "index.html": self._addressed("index.html").encode(),
            "requirements.txt": (_read("requirements.txt") + checkpoint_needs).encode(),
            **{licence: bundled.ROOT / licence for licence in ("LICENSE", "NOTICE")},
            **library_copy.files(),
        }

    def _card(self, sdk: str) -> str:
        from huggingface_hub import SpaceCard

        text = self._addressed("README.md")
        if self.swedish_model:
            text += (
                f"\n## This Space\n\nIts default model for Swedish is `{self.swedish_model}`, "
                "which needs torch, transformers and sentencepiece.\n"
            )
        card = SpaceCard(text)
        if sdk == "static":
            card.data["sdk"], card.data["app_file"] = sdk, "index.html"
            card.data["sdk_version"] = card.data["python_version"] = None
        return str(card)

    def _addressed(self, file: str) -> str:
        return _read(file).replace('evaluate.load("bipol"', f'evaluate.load("{self.repo_id}"')

    def _filled_in(self, file: str, **constants: object) -> bytes:
        constants["DEFAULT_MODELS"] = {"sv": self.swedish_model} if self.swedish_model else {}
        line = re.compile(rf"^(({'|'.join(constants)}): .* = ).*$", re.MULTILINE)
        return line.sub(lambda found: found[1] + repr(constants[found[2]]), _read(file)).encode()


def _read(file: str) -> str:
    return bundled.EVALUATE_SCRIPT.with_name(file).read_text(encoding="utf-8")
