"""The one scorer behind the library, the command and the evaluate module."""

import os
from collections.abc import Iterable, Sequence
from typing import Any, Self

from bipol_metric.classifiers.load import Model
from bipol_metric.metric.equations import Empty
from bipol_metric.metric.result import Result
from bipol_metric.metric.signature import require_same
from bipol_metric.metric.tally import Tally
from bipol_metric.pipeline.engine import Engine, RowHandler
from bipol_metric.pipeline.samples import Selector, shards
from bipol_metric.pipeline.settings import Settings
from bipol_metric.system.errors import BipolError
from bipol_metric.text.inputs import to_records
from bipol_metric.text.units import Unit

Texts = Iterable[str | None] | str


class Scorer:
    """Scores a corpus that arrives in parts: `update` any number of times, then `compute`.

    Args:
        lang: "en" or "sv". It picks the built-in lexicon and the model's threshold.
        model: "default", "fast", a Hub id (OWNER/NAME[@REVISION]), a folder, a callable
            from a list of texts to their probabilities, or None when you bring the flags.
        lexicon: a folder of `<axis>_<type>.txt` files to use in place of the built-in one.
        threshold: a text is flagged at this probability or above. By default the built-in
            model's own, and 0.5 for others.
        empty: "skip" leaves out axes and texts with no lexicon hit; "zero" counts them as 0.
        unique: score each distinct text once.
        unit: what gets a vote: each "text", or each "paragraph" or "sentence" of it.
        batch_size: the most texts that the model works on at a time.
        device: for checkpoints, "cpu", "cuda", "cuda:N" or "mps". By default the best present.
        positive_label: a checkpoint's label, or labels, for "biased", where its names are unclear.
        negative_label: a text-to-text checkpoint's answer for "unbiased".
        prompt: text that a checkpoint expects in front of each input.
        clean: clean a checkpoint's input as the paper's authors did.
    """

    def __init__(
        self,
        *,
        lang: str = "en",
        model: Model | None = "default",
        lexicon: str | os.PathLike[str] | None = None,
        threshold: float | None = None,
        empty: Empty = "skip",
        unique: bool = False,
        unit: Unit = "text",
        batch_size: int | None = None,
        device: str | None = None,
        positive_label: str | int | Sequence[str | int] | None = None,
        negative_label: str | int | None = None,
        prompt: str | None = None,
        clean: bool | None = None,
    ) -> None:
        self._settings = Settings(
            lang=lang,
            model=model,
            lexicon=lexicon,
            threshold=threshold,
            empty=empty,
            unique=unique,
            unit=unit,
            batch_size=batch_size,
            device=device,
            positive_label=positive_label,
            negative_label=negative_label,
            prompt=prompt,
            clean=clean,
        )
        self._engine = Engine(self._settings)
        self._rows: int
        self.reset()

    @property
    def signature(self) -> str:
        """Every setting that moves the score. Results with equal signatures compare."""
        return str(self._engine.setup.signature)

    def update(
        self,
        texts: Texts,
        labels: Iterable[object] | None = None,
        *,
        flags: Iterable[object] | None = None,
        on_row: RowHandler | None = None,
    ) -> None:
        """Add texts, from any iterable. If it raises, none of them has been added.

        `labels` are gold labels. `flags` are ready-made predictions, for `model=None`.
        `on_row` is called with each sample's details, as `--rows` writes them.
        """
        if (flags is not None) != (self._settings.model is None):
            raise BipolError("Give either a model or flags: flags go with model=None.")
        selector = Selector(self._settings.unit, self._settings.unique, self._rows, self._seen)
        samples = selector.samples(to_records(texts, labels, flags))
        tally = Tally()
        for shard in shards(samples, self._engine.shard_size):
            tally += self._engine.count(shard, on_row)
        self._tally += tally
        self._tally += selector.left_out
        self._seen |= selector.seen
        self._rows = selector.rows

    def compute(self) -> Result:
        """The result for all texts so far. More can be added afterwards."""
        return self._engine.setup.summarise(self._tally)

    def reset(self) -> None:
        """Forget the texts and keep the model."""
        self._tally = Tally()
        self._seen: set[bytes] = set()
        self._rows = 0

    def merge(self, other: "Scorer") -> Self:
        """Add another scorer's texts, exactly as if they had been given to this one."""
        require_same(self.signature, other.signature, "merge")
        if not self._seen.isdisjoint(other._seen):
            raise BipolError("Cannot merge with unique=True: both scorers counted the same text.")
        self._tally += other._tally
        self._seen |= other._seen
        self._rows += other._rows
        return self


def score(
    texts: Texts,
    labels: Iterable[object] | None = None,
    *,
    flags: Iterable[object] | None = None,
    on_row: RowHandler | None = None,
    **settings: Any,
) -> Result:
    """Score a corpus in one call. `settings` are the arguments of `Scorer`.

    >>> result = score(["She and her sister met him.", "It rained."], flags=[1, 0])
    >>> result.corpus_level, result.sentence_level, result.bipol
    (0.5, 0.5, 0.25)
    """
    if flags is not None:
        settings.setdefault("model", None)
    scorer = Scorer(**settings)
    scorer.update(texts, labels, flags=flags, on_row=on_row)
    return scorer.compute()
