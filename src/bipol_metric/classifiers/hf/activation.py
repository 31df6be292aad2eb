"""Decide whether a head's labels are independent, for a sigmoid, or compete, for a softmax."""

import re
import warnings
from typing import Any

from bipol_metric.classifiers.hf.labels import HARMS, TOXIC, plain

_HARMLESS = re.compile(r"(no|un|neither|neutral|ok|clean|safe|benign|healthy|accept).*|others?")


def is_declared_multi_label(config: Any) -> bool:
    """By the rule of Transformers' own pipeline."""
    return bool(config.problem_type == "multi_label_classification" or config.num_labels == 1)


def is_undeclared_multi_label(config: Any) -> bool:
    """Many toxicity checkpoints have independent labels, and were saved with no `problem_type`."""
    if config.problem_type is not None or config.num_labels == 1:
        return False
    if getattr(config, "function_to_apply", None) == "sigmoid":
        return True
    names = {plain(label) for label in config.id2label.values()}
    if any(map(_HARMLESS.fullmatch, names)):
        return False
    # A softmax needs a class for harmless texts, and has no class that is a kind of another.
    if names <= HARMS or (config.num_labels > 2 and names & TOXIC and names & (HARMS - TOXIC)):
        return True
    if config.num_labels > 2:
        warnings.warn(
            "The model's config has no problem_type, so its labels are taken to compete "
            '(softmax). If they are independent, set it to "multi_label_classification" in '
            'config.json; "single_label_classification" silences this.',
            stacklevel=2,
        )
    return False
