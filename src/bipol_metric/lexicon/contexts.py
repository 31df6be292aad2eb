"""The words that must stand beside an ambiguous term for it to count."""

from collections.abc import Iterable

from bipol_metric.text.kernel.phrases import Context


def context_keys(contexts: Iterable[Context]) -> set[str]:
    return set().union(*{slot for context in set(contexts) for slots in context for slot in slots})


def spelled(context: Context) -> list[list[list[str]]]:
    """In one fixed order, for a digest."""
    return sorted([sorted(slot) for slot in slots] for slots in context)
