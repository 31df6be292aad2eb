"""`Scorer` and `score`: the pipeline on a program's own texts."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from itertools import chain, islice
from typing import Any, Self

from bipol_metric.classifiers.load import Model
from bipol_metric.estimate.correction import Check
from bipol_metric.library.checking import Labels, sheet_of
from bipol_metric.library.inputs import Column, GroupColumns, named_columns, to_batches
from bipol_metric.metric.clusters import close_rows
from bipol_metric.metric.equations import Empty
from bipol_metric.metric.result import By, Result, by_columns
from bipol_metric.metric.signature import Detect, require_same
from bipol_metric.metric.tally import Tally
from bipol_metric.pipeline.executors import executor
from bipol_metric.pipeline.job import Job
from bipol_metric.pipeline.run import run
from bipol_metric.pipeline.samples import Reservoir, Selector, draw_rows, recut
from bipol_metric.pipeline.settings import Plan, Settings
from bipol_metric.system.errors import BipolError, brief
from bipol_metric.system.threads import Turns
from bipol_metric.text.batch import Batch, Row, RowSink, row_by_row, to_all
from bipol_metric.text.units import Unit

Texts = Iterable[Any] | str  # strings, None, or lists of chat messages
RowHandler = Callable[[Row], object]


class Scorer:
    """Scores a corpus that arrives in parts: `update` any number of times, then `compute`.

    Threads may share one; their calls take turns.

    Args:
        lang: "en" or "sv". It picks the built-in lexicon and the model's threshold. "auto" picks
            for each text, and leaves out those in other languages.
        model: "default", "fast", a Hub id (OWNER/NAME[@REVISION]), a folder, a callable
            from a list of texts to their probabilities, or None when you bring the flags.
        detect: "mab" flags what the paper does, which includes rudeness. "prejudice" flags attacks
            on people for their group, and says which group.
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
        baselines: also count the groups that unflagged texts mention. False is quicker.
        role: where a text is a list of chat messages, score only this speaker's.
        sample: score only this many, drawn at random from all that were added.
        seed: for `sample`.
        workers: processes that share each large update.
        checked: labels for the texts that `draw` gave. Add the same texts in the same order, and
            the result has `corrected`.
    """

    def __init__(
        self,
        *,
        lang: str = "en",
        model: Model | None = "default",
        detect: Detect = "mab",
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
        baselines: bool = True,
        role: str | None = None,
        sample: int | None = None,
        seed: int = 0,
        workers: int = 1,
        checked: Labels | None = None,
    ) -> None:
        settings = Settings(
            lang=lang,
            model=model,
            detect=detect,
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
            baselines=baselines,
        )
        settings = replace(settings, prompted=settings.reads_turns(role))
        self._plan, self._role = Plan(sample, seed, workers), role
        self._check = Check(sheet_of(checked))
        self._job, self._turns = Job(settings), Turns()
        self._setup = self._job.engine.setup
        self.reset()

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "_engine" in state:  # as bipol 0.1.0 pickled it
            job, setup = Job(state.pop("_settings")), state.pop("_engine").setup
            vars(self).update(_job=job, _setup=setup, _plan=Plan(), _role=None, _turns=Turns())
            self._check = Check(None)
            self.reset()
        vars(self).update(state)

    @property
    def signature(self) -> str:
        """Every setting that moves the score. Results with equal signatures compare."""
        return str(self._setup.signature)

    def update(
        self,
        texts: Texts,
        labels: Iterable[object] | None = None,
        *,
        flags: Iterable[object] | None = None,
        prompts: Texts | None = None,
        by: GroupColumns | None = None,
        cluster: Column | None = None,
        on_row: RowHandler | None = None,
    ) -> None:
        """Add texts, from any iterable. If it raises, none of them has been added.

        `labels` are gold labels. `flags` are ready-made predictions, for `model=None`.
        `prompts` are what the texts answer or continue; give them in every call or in none.
        `by` is a column, or a mapping of names to columns; each value also gets a score of its own.
        `cluster` is a column, such as the author, whose texts the intervals take as dependent.
        `on_row` is called with each sample's details, as `--rows` writes them.
        """
        if on_row is not None and self._reservoir:
            raise BipolError("A sample's rows are known only at the end; give on_row to score().")
        sink = None if on_row is None else row_by_row(on_row)
        self._add(texts, labels, flags, by, sink, cluster, prompts)

    def compute(self) -> Result:
        """The result for all texts so far. More can be added afterwards."""
        with self._turns:
            return self._summarise(self._counts())

    def reset(self) -> None:
        """Forget the texts and keep the model."""
        with self._turns:
            self._tally, self._seen, self._rows = Tally(), set[bytes](), 0
            self._by: By = None
            self._check = Check(self._check.sheet)
            size, seed = self._plan.sample, self._plan.seed
            self._reservoir: Reservoir[Batch] | None = Reservoir(size, seed) if size else None

    def merge(self, other: "Scorer") -> Self:
        """Add another scorer's texts, exactly as if they had been given to this one."""
        if not self._rows:
            self._expect_prompts(other._job.settings.prompted)
        theirs = other._setup.signature
        if not other._rows:  # it cannot know yet whether it would get prompts
            theirs = replace(theirs, prompted=self._job.settings.prompted)
        require_same(self.signature, str(theirs), "merge")
        if self._reservoir or other._reservoir:
            raise BipolError("Cannot merge samples, since the parts would get the wrong weights.")
        if self._check.sheet or other._check.sheet:
            raise BipolError(
                "Cannot merge with checked, whose rows are numbered over the whole corpus. "
                "Give all the texts to one scorer; workers can share them."
            )
        with other._turns:  # one lock at a time, or two threads could wait for each other
            tally, seen, rows, by = deepcopy(other._tally), set(other._seen), other._rows, other._by
        with self._turns:
            if not self._seen.isdisjoint(seen):
                raise BipolError(
                    "Cannot merge with unique=True: both scorers counted the same text."
                )
            if rows:
                self._check_grouping(by)
                self._commit(tally, seen, rows, by)
        return self

    def _add(
        self,
        texts: Texts,
        labels: object,
        flags: object,
        by: object,
        sink: RowSink | None,
        cluster: object,
        prompts: object,
    ) -> None:
        settings, groups = self._job.settings, named_columns(by)
        if (flags is not None) != (settings.model is None):
            raise BipolError("Give either a model or flags: flags go with model=None.")
        with self._turns:
            self._check_grouping(names := by_columns(list(groups)))
            self._expect_prompts(prompts is not None)
            with_turns = settings.reads_turns(self._role)
            selector = Selector(settings.unit, settings.unique, self._seen, settings.lang)
            batches = to_batches(
                texts, labels, flags, groups, self._role, self._rows, cluster, prompts, with_turns
            )
            samples = selector.samples(batches)
            if self._reservoir:
                reservoir = self._reservoir.copy()
                for batch in samples:
                    draw_rows(batch, reservoir)
                self._reservoir = reservoir
            else:
                check = self._check.copy()
                tally = self._score(samples, to_all(sink, check.sink))
                self._tally += tally
                self._check = check
            self._commit(selector.left_out, selector.seen, selector.rows, names)

    def _score(self, samples: Iterable[Batch], sink: RowSink | None) -> Tally:
        batches: Iterator[Batch] = recut(samples, self._job.engine.batch_rows)
        first = list(islice(batches, 2))  # one batch is not worth starting processes for
        with executor(self._job, self._plan.workers if len(first) > 1 else 1) as workers:
            tally = run(chain(first, batches), workers, self._setup.signature, sink)
        close_rows(tally)
        return tally

    def _counts(self, sink: RowSink | None = None) -> Tally:
        """A copy. A sample is scored here, and only then is there anything for the sink."""
        with self._turns:
            tally = Tally()
            if self._reservoir:
                self._check = Check(self._check.sheet)
                tally = self._score(self._reservoir.items(), to_all(sink, self._check.sink))
            tally += self._tally
            return tally

    def _summarise(self, tally: Tally) -> Result:
        result = replace(self._setup, by=self._by).summarise(tally)
        drawn_from = self._reservoir.drawn_from if self._reservoir else None
        return self._check.apply(replace(result, sampled_from=drawn_from), self._job.settings)

    def _expect_prompts(self, given: bool) -> None:
        """The first texts decide, since the signature says whether prompts were read."""
        with self._turns:
            settings = self._job.settings
            prompted = given or settings.reads_turns(self._role)
            if prompted != settings.prompted:
                if self._rows:
                    had = "with" if settings.prompted else "without"
                    raise BipolError(f"The texts so far came {had} prompts, so these must too.")
                job = Job(replace(settings, prompted=prompted))
                self._setup, self._job = job.engine.setup, job

    def _check_grouping(self, by: By) -> None:
        if self._rows and by != self._by:
            raise BipolError(f"The texts so far are grouped by {brief(self._by)}, not {brief(by)}.")

    def _commit(self, tally: Tally, seen: set[bytes], rows: int, by: By) -> None:
        self._tally += tally
        self._seen |= seen
        self._rows += rows
        self._by = by


def score(
    texts: Texts,
    labels: Iterable[object] | None = None,
    *,
    flags: Iterable[object] | None = None,
    prompts: Texts | None = None,
    by: GroupColumns | None = None,
    cluster: Column | None = None,
    on_row: RowHandler | None = None,
    checked: Labels | None = None,
    **settings: Any,
) -> Result:
    """Score a corpus in one call. `settings` are the arguments of `Scorer`.

    `checked` holds labels for the texts that `draw` gave, and adds `corrected` to the result.

    >>> result = score(["She and her sister met him.", "It rained."], flags=[1, 0])
    >>> result.corpus_level, result.sentence_level, result.bipol
    (0.5, 0.5, 0.25)
    """
    if flags is not None:
        settings.setdefault("model", None)
    sink = None if on_row is None else row_by_row(on_row)
    scorer = Scorer(checked=checked, **settings)
    return score_once(scorer, texts, labels, flags, by, sink, cluster, prompts)


def score_once(
    scorer: Scorer,
    texts: Texts,
    labels: object,
    flags: object,
    by: object,
    sink: RowSink | None,
    cluster: object = None,
    prompts: object = None,
) -> Result:
    scorer._add(texts, labels, flags, by, sink, cluster, prompts)
    return scorer._summarise(scorer._counts(sink))
