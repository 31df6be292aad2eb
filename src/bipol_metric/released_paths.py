"""Import paths from earlier releases, which programs, published Spaces and pickles still name."""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

# A released module -> the modules that now hold its names.
MOVED = {
    "bundled": ["system.bundled"],
    "classifiers.base": ["classifiers.protocol", "text.windows", "text.surrogates"],
    "classifiers.built_in": ["classifiers.builtin.classifier"],
    "classifiers.onnx": ["classifiers.builtin.onnx"],
    "classifiers.word_table": ["classifiers.builtin.word_table"],
    "comparing": ["library.comparing"],
    "corpus": [],
    "corpus.columns": ["readers.columns"],
    "corpus.reading": ["readers.corpus"],
    "engine": ["pipeline.engine"],
    "errors": ["system.errors"],
    "evaluate_support": ["integrations.accumulator"],
    "evaluate_support.accumulator": ["integrations.accumulator"],
    "flagging": ["pipeline.flagging"],
    "languages": ["text.languages"],
    "outputs": ["system.outputs"],
    "present.demo": ["demo.app"],
    "present.tables": ["text.tables"],
    "scorer": ["library.scorer"],
    "scoring": [],
    "scoring.comparison": ["metric.comparison"],
    "scoring.difference": ["metric.difference"],
    "scoring.equations": ["metric.equations"],
    "scoring.result": ["metric.result"],
    "scoring.signature": ["metric.signature"],
    "scoring.tally": ["metric.tally"],
    "settings": ["pipeline.settings"],
    "trainer": ["integrations.trainer"],
    "training.dataset_folder": ["mab.dataset_folder"],
    "training.mab": ["library.mab"],
    "units": ["text.units"],
}
_PREFIX = "bipol_metric."


class _Forwarder(MetaPathFinder, Loader):
    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if not fullname.startswith(_PREFIX) or fullname.removeprefix(_PREFIX) not in MOVED:
            return None
        return ModuleSpec(fullname, self, is_package=True)

    def exec_module(self, module: ModuleType) -> None:
        for home in MOVED[module.__name__.removeprefix(_PREFIX)]:
            for name, value in vars(import_module(_PREFIX + home)).items():
                if name == "__all__" or not name.startswith("__"):
                    setattr(module, name, value)


def forward_released_paths() -> None:
    # First, since a checkout can keep a moved package's empty folder, which Python would import.
    sys.meta_path.insert(0, _Forwarder())
