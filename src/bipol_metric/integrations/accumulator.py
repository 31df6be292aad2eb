"""evaluate's add, add_batch and compute, on a Scorer.

evaluate would store every text until `compute`. Scoring them as they come keeps memory flat,
needs no cache file or lock, and lets each process classify its own share.
"""

import math
import warnings
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from bipol_metric.integrations.flat import attack_counts, corrected_figures, group_scores
from bipol_metric.integrations.gathering import Gathering
from bipol_metric.library.scorer import Scorer
from bipol_metric.metric.result import Result
from bipol_metric.metric.tally import Tally
from bipol_metric.system.errors import BipolError
from bipol_metric.system.threads import Turns
from bipol_metric.text.inputs import is_free_text, iterate

_TEXT_REFERENCES = "text references"  # a trait, so that it reaches the main process
_PROMPTED, _UNPROMPTED = "updates with prompts", "updates without prompts"  # likewise


class Accumulator:
    def __init__(
        self, module: Any, settings: dict[str, Any], default_models: dict[str, str] | None = None
    ) -> None:
        """`module` is the evaluate module, with its language and process arguments.

        Published Spaces call this, so its arguments must keep working.
        """
        self._default_models = default_models or {}
        if module.config_name != "default":
            if settings.get("lang", module.config_name) != module.config_name:
                raise BipolError(f"Two languages: {module.config_name!r} and {settings['lang']!r}.")
            settings = {**settings, "lang": module.config_name}
        self._settings = settings
        self._gathering = Gathering(module) if module.num_process > 1 else None
        self._scorer, self._turns = self._new_scorer({}), Turns()

    def __len__(self) -> int:
        return self._scorer._rows

    def add_batch(
        self,
        predictions: Any,
        references: Any,
        by: Any = None,
        cluster: Any = None,
        prompts: Any = None,
    ) -> None:
        columns = {"by": by, "cluster": cluster, "prompts": prompts}
        with self._turns:
            self._update(self._scorer, predictions, references, columns)

    def compute(
        self, predictions: Any, references: Any, explain: bool, overrides: dict[str, Any]
    ) -> dict[str, Any] | None:
        """`overrides` may hold `by`, `cluster` and `prompts`, for these predictions."""
        overrides = dict(overrides)
        columns = {name: overrides.pop(name, None) for name in ("by", "cluster", "prompts")}
        with self._turns:
            result = self._result(predictions, references, columns, overrides)
        if result is None:
            return None
        if explain:
            return result.to_dict()
        for warning in result.warnings:  # flat numbers have no place for them
            warnings.warn(f"bipol: {warning}", stacklevel=3)
        flat = {
            key: math.nan if value is None else int(value) if isinstance(value, bool) else value
            for key, value in result.to_dict().items()
            if isinstance(value, int | float | None) and key != "format_version"
        }
        return flat | attack_counts(result) | corrected_figures(result) | group_scores(result)

    def _result(
        self, predictions: Any, references: Any, columns: dict[str, Any], overrides: dict[str, Any]
    ) -> Result | None:
        if overrides and len(self):
            raise BipolError(
                f"Texts are scored when added, so give {', '.join(overrides)} to evaluate.load()."
            )
        scorer = self._new_scorer(overrides) if overrides else self._scorer
        if predictions is not None or references is not None:
            self._update(scorer, predictions, references, columns)
        elif columns["prompts"] is not None:
            raise BipolError("Give prompts with the predictions that answer them.")
        elif given := [name for name, values in columns.items() if values is not None]:
            raise BipolError(f"Give {given[0]} with the predictions that it groups.")
        try:
            tally = scorer._counts()
            if self._gathering:
                others = self._gathering.exchange(tally, _meeting_place(scorer))
                if others is None:
                    return None
                tally += others
                _agree_on_prompts(scorer, tally)
            return _summarise(scorer, tally)
        finally:
            scorer.reset()

    def _new_scorer(self, overrides: dict[str, Any]) -> Scorer:
        settings = self._settings | overrides
        for name in ("unique", "sample"):
            if self._gathering and settings.get(name):
                raise BipolError(
                    f"{name}={settings[name]} cannot see other processes' texts; use num_process=1."
                )
        if self._gathering and settings.get("checked") is not None:
            raise BipolError(
                "checked numbers its rows over the whole corpus, of which each process sees only "
                "a part; use num_process=1."
            )
        if model := self._default_models.get(settings.get("lang", "en")):
            settings.setdefault("model", model)
        return Scorer(**settings)

    def _update(
        self, scorer: Scorer, predictions: Any, references: Any, columns: dict[str, Any]
    ) -> None:
        texts_seen = 0

        def labels() -> Iterator[object]:
            nonlocal texts_seen
            # In `combine`, the references may be meant for a text metric such as BLEU.
            for reference in iterate(references, "references"):
                is_text = is_free_text(reference)
                texts_seen += is_text
                yield None if is_text else reference

        if self._gathering:
            self._gathering.join(_meeting_place(scorer))
        scorer.update(predictions, None if references is None else labels(), **columns)
        if self._gathering:
            scorer._tally.traits[_UNPROMPTED if columns["prompts"] is None else _PROMPTED] += 1
        scorer._tally.traits[_TEXT_REFERENCES] += texts_seen


def _meeting_place(scorer: Scorer) -> str:
    """A process that got no texts cannot know whether the others got prompts."""
    return str(replace(scorer._setup.signature, prompted=False))


def _agree_on_prompts(scorer: Scorer, tally: Tally) -> None:
    prompted, unprompted = (tally.traits.pop(name, 0) for name in (_PROMPTED, _UNPROMPTED))
    if prompted and unprompted:
        raise BipolError("Only some of the processes gave prompts; all must, or none.")
    scorer._expect_prompts(bool(prompted))


def _summarise(scorer: Scorer, tally: Tally) -> Result:
    if not tally.traits[_TEXT_REFERENCES]:
        return scorer._summarise(tally)
    for part in (tally, *tally.groups.values()):
        part.confusion.clear()  # a "yes" among other wording is not a gold label
    result = scorer._summarise(tally)
    note = "Some references are texts and not 0/1 or biased/unbiased, so none was used as a label."
    return replace(result, warnings=[*result.warnings, note])
