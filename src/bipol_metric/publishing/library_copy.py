"""The copy of this library that travels in a Space, since pip cannot fetch it by name."""

from pathlib import Path

from bipol_metric.system import bundled, folders


def files() -> dict[str, Path]:
    """By their names in the Space, which are those in a wheel."""
    homes = (
        ("bipol_metric", bundled.PACKAGE, _code()),
        ("bipol_metric/_bundled", bundled.ROOT, _data()),
    )
    return {
        f"{folder}/{path.relative_to(root).as_posix()}": path
        for folder, root, paths in homes
        for path in paths
    }


def digest() -> str:
    """The same for a checkout, its wheel and its copy. Published Spaces call this."""
    return folders.digest(_code(), folders.digest(_data()))


def _code() -> list[Path]:
    return [
        path
        for path in sorted(bundled.PACKAGE.rglob("*"))
        if path.is_file()
        and not {"__pycache__", "_bundled"} & set(path.relative_to(bundled.PACKAGE).parts)
    ]


def _data() -> list[Path]:
    return [path for pattern in bundled.PATTERNS for path in sorted(bundled.ROOT.glob(pattern))]
