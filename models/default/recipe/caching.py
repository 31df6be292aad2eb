"""Names for saved work that change whenever anything it was made from does."""

import ast
import hashlib
import inspect
import pickle
from collections.abc import Callable, Sequence
from pathlib import Path
from types import ModuleType
from typing import TypeVar

from bipol_metric.system.outputs import whole_file

Value = TypeVar("Value")


def key_of(*inputs: object) -> str:
    """A module counts as its code without comments and layout, and a file as its bytes."""
    digest = hashlib.sha256()
    for item in inputs:
        if isinstance(item, ModuleType):
            item = ast.dump(ast.parse(inspect.getsource(item)))
        content = item.read_bytes() if isinstance(item, Path) else ascii(item).encode()
        digest.update(hashlib.sha256(content).digest())
    return digest.hexdigest()[:16]


def remembered(stem: Path, inputs: Sequence[object], compute: Callable[[], Value]) -> Value:
    path = stem.with_name(f"{stem.name}-{key_of(*inputs)}.pickle")
    if not path.exists():
        with whole_file(path) as unfinished:
            unfinished.write_bytes(pickle.dumps(compute()))
    value: Value = pickle.loads(path.read_bytes())
    return value
