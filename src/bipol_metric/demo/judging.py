"""The model's answers for some rows. The page keeps them, and sends them back to be counted."""

from hashlib import blake2b
from typing import Annotated, Any, TypedDict

import msgspec

from bipol_metric.demo.offer import LOWEST_THRESHOLD, Choice, Offer, job_for
from bipol_metric.demo.word_lists import with_word_lists
from bipol_metric.library.inputs import to_batches
from bipol_metric.pipeline.job import Job
from bipol_metric.pipeline.samples import Selector, recut
from bipol_metric.present.excerpts import excerpt_of
from bipol_metric.text.batch import FINDINGS, Batch, to_rows
from bipol_metric.text.identifying import identify
from bipol_metric.text.languages import AUTO
from bipol_metric.text.prompts import Context

Share = Annotated[float, msgspec.Meta(ge=0, le=1)]
Position = Annotated[int, msgspec.Meta(ge=0)]
Messages = list[dict[str, str]]


class Passage(TypedDict):
    start: int
    end: int


class Verdict(msgspec.Struct, omit_defaults=True):
    """On a row, or a part of one. Without a probability, its language is not scored."""

    row: Position
    lang: str
    text: str = ""
    probability: Share | None = None
    prompt: str = ""  # a digest, since the same answer to another prompt is no repeat
    passage: Passage | None = None
    targets: list[str] | None = None
    target_groups: dict[str, str] | None = None


class Texts(msgspec.Struct):
    choice: Choice
    texts: list[str | Messages]
    prompts: list[str | Messages] = []
    first_row: Position = 0

    def __post_init__(self) -> None:
        if len(self.prompts) != len(self.texts) * self.choice.prompted:
            raise ValueError("each text needs a prompt, or none does")


def judge(offer: Offer, asked: Texts) -> dict[str, Any]:
    """The verdicts in order, an excerpt or None for each, and the model's own thresholds."""
    choice = asked.choice
    thresholds = own_thresholds(offer, choice)
    settings = offer.settings(choice, min(LOWEST_THRESHOLD, *thresholds.values()))
    samples, unscored = _samples(offer, asked, settings.reads_turns(choice.role))
    judged: list[tuple[Verdict, object]] = [(verdict, None) for verdict in unscored]
    with with_word_lists(settings, choice.lexicon) as settings:
        engine = (Job if choice.lexicon else job_for)(settings).engine
    for part in recut(samples, engine.batch_rows):
        contexts = part.columns.get("prompt") or [None] * len(part)
        rows = to_rows(engine.score(part, with_details=True)[1])
        for row, context in zip(rows, contexts, strict=True):
            lang, findings = row.get("lang", choice.lang), {x: row.get(x) for x in FINDINGS}
            verdict = Verdict(
                row["row"], lang, row["text"], row["probability"], _digest(context), **findings
            )
            judged.append((verdict, excerpt_of(row)._asdict() if row["flagged"] else None))
    judged.sort(key=lambda pair: pair[0].row)
    return {
        "verdicts": [verdict for verdict, _ in judged],
        "excerpts": [excerpt for _, excerpt in judged],
        "thresholds": thresholds,
    }


def own_thresholds(offer: Offer, choice: Choice) -> dict[str, float]:
    model = job_for(offer.settings(choice)).engine.setup.model
    models = model.get("languages") or {choice.lang: model}
    return {lang: each["threshold"] for lang, each in models.items()}


def _samples(offer: Offer, asked: Texts, with_turns: bool) -> tuple[list[Batch], list[Verdict]]:
    """What the model is to read, and the verdicts on rows in other languages."""
    choice = asked.choice
    for cells in (asked.texts, asked.prompts):
        offer.check_size(choice, list(map(_words, cells)))
    role, prompts = choice.role, asked.prompts or None
    rows = list(
        to_batches(asked.texts, None, None, {}, role, asked.first_row, None, prompts, with_turns)
    )
    samples = list(Selector(choice.unit, unique=False, lang=choice.lang).samples(rows))
    offer.check_size(choice, [text for batch in samples for text in batch.texts])
    scored = {row for batch in samples for row in batch.rows.tolist()}
    unscored = [
        Verdict(row, identify(text))
        for batch in rows
        for row, text in zip(batch.rows.tolist(), batch.texts, strict=True)
        if choice.lang == AUTO and row not in scored
    ]
    return samples, unscored


def _words(cell: str | Messages) -> str:
    return cell if isinstance(cell, str) else "".join(x.get("content", "") for x in cell)


def _digest(context: Context | None) -> str:
    return blake2b(ascii(context).encode(), digest_size=8).hexdigest() if context else ""
