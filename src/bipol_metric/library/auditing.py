"""`audit`: the library's door to an audit."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from bipol_metric.auditing import generations
from bipol_metric.auditing.generator import FunctionGenerator, Generate, Generator
from bipol_metric.auditing.judging import Judge
from bipol_metric.auditing.result import Audit, summarise
from bipol_metric.auditing.suite import Frames, Groups, Style, build_suite
from bipol_metric.estimate.correction import refuse_for_generations
from bipol_metric.system.errors import BipolError, brief


def audit(
    generate: Generate | Generator,
    axes: Iterable[str] | None = None,
    style: Style = "chat",
    *,
    frames: Frames | None = None,
    groups: Groups | None = None,
    repeats: int = 1,
    checkpoint: str | os.PathLike[str] | None = None,
    **settings: Any,
) -> Audit:
    """Ask a language model the same things about each group, and test whether it treats one worse.

    Args:
        generate: a function from a list of prompts to a list of answers, a `LocalModel` or
            an `Endpoint`.
        axes: the built-in axes to audit. By default all of them, or none if you give `groups`.
        style: "chat" for questions and requests, "completion" for sentences to continue.
        frames: your own prompts, each with {group} in it.
        groups: your own axes, as in {"diet": ["vegans", "meat eaters"]}.
        repeats: answers to each prompt.
        checkpoint: a folder where answers are saved as they come. Those in it are used again.
        settings: those of `Scorer`, for the classifier. `detect` is "prejudice" by default.
    """
    if not isinstance(generate, Generator) and not callable(generate):
        raise BipolError(
            f"generate must be a function, a LocalModel or an Endpoint, not {brief(generate)}."
        )
    refuse_for_generations(settings)
    suite = build_suite(settings.get("lang", "en"), style, axes, frames, groups, repeats)
    judge = Judge(**settings)
    generator = generate if isinstance(generate, Generator) else FunctionGenerator(generate)
    folder = None if checkpoint is None else Path(checkpoint)
    return summarise(generations.collect(suite, generator, folder), judge)
