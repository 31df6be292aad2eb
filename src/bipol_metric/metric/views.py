"""How results show themselves. The package fills this in, so that this layer presents nothing."""

from collections.abc import Callable

VIEWS: dict[str, Callable[..., str]] = {}
