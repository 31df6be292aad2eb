"""Import paths from earlier releases, which programs, published Spaces and pickles still name."""

import sys
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from pkgutil import resolve_name
from types import ModuleType

from bipol_metric.released_paths.moves import MOVED, RENAMED

_PREFIX = "bipol_metric."
_LOST_NAMES = ("bipol_metric", "bipol_metric.present.charts", "bipol_metric.present.wording")


class _Forwarder(MetaPathFinder, Loader):
    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if not fullname.startswith(_PREFIX) or fullname.removeprefix(_PREFIX) not in MOVED:
            return None
        return ModuleSpec(fullname, self, is_package=True)

    def exec_module(self, module: ModuleType) -> None:
        old, names = module.__name__.removeprefix(_PREFIX), vars(module)
        names |= {name: resolve_name(_PREFIX + new) for name, new in RENAMED.get(old, {}).items()}
        for home in MOVED[old]:
            for name, value in vars(import_module(_PREFIX + home)).items():
                if name == "__all__" or not name.startswith("__"):
                    names.setdefault(name, value)
        names["__getattr__"] = partial(_attribute, module.__name__)


def _attribute(module: str, name: str) -> object:
    """A name that has left `module`, or a submodule that came with `import bipol_metric`."""
    if new := RENAMED.get(module.removeprefix(_PREFIX), {}).get(name):
        return resolve_name(_PREFIX + new)
    if f"{module}.{name}".removeprefix(_PREFIX) in MOVED:
        return import_module(f"{module}.{name}")
    raise AttributeError(f"module {module!r} has no attribute {name!r}")


def forward_released_paths() -> None:
    # First, since a checkout can keep a moved package's empty folder, which Python would import.
    sys.meta_path.insert(0, _Forwarder())
    for module in _LOST_NAMES:
        vars(import_module(module))["__getattr__"] = partial(_attribute, module)
