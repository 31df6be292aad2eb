"""Makes `evaluate.load("bipol")` find the installed metric. `BIPOL_NO_HOOK=1` turns it off.

evaluate has no registry of installed metrics. A `.pth` file runs `install` as Python starts;
nothing more happens until `evaluate.loading` is imported. Start-up imports only what Python has
already loaded.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any

_NAME = "bipol"
_TARGET = "evaluate.loading"


class _Finder:
    """Lets the other finders do their work, and patches the module once it has run."""

    def __init__(self) -> None:
        self._searching = False

    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "ModuleSpec | None":
        if name != _TARGET or self._searching:
            return None
        self._searching = True
        try:
            from importlib.util import find_spec

            spec = find_spec(name)
            if spec is not None and spec.loader is not None:
                spec.loader = _Loader(spec.loader)  # type: ignore[assignment]
            return spec
        except Exception:  # whatever went wrong, the import goes on without us
            return None
        finally:
            self._searching = False


class _Loader:
    def __init__(self, loader: "Any") -> None:
        self._loader = loader

    def __getattr__(self, name: str) -> "Any":
        return getattr(self._loader, name)

    def exec_module(self, module: "ModuleType") -> None:
        module.__loader__ = self._loader
        if module.__spec__ is not None:
            module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        _patch(module)


def _patch(loading: "Any") -> None:
    from functools import wraps

    factory = getattr(loading, "evaluation_module_factory", None)
    if factory is None:  # a version of evaluate that works another way
        return

    @wraps(factory)
    def evaluation_module_factory(path: "Any", *args: "Any", **kwargs: "Any") -> "Any":
        # As in evaluate itself, a script in the working folder comes first.
        if path == _NAME and not os.path.isfile(os.path.join(_NAME, f"{_NAME}.py")):
            from importlib import import_module

            path = str(import_module("bipol_metric.system.bundled").EVALUATE_SCRIPT)
        return factory(path, *args, **kwargs)

    loading.evaluation_module_factory = evaluation_module_factory


def install() -> None:
    is_off = os.environ.get("BIPOL_NO_HOOK", "0") not in ("", "0")
    if not is_off and not any(isinstance(finder, _Finder) for finder in sys.meta_path):
        sys.meta_path.insert(0, _Finder())
