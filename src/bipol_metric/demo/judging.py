"""The model's answers for some texts. The page keeps them, and sends them back to be counted."""

from typing import Annotated, Any, TypedDict

import msgspec
import numpy as np

from bipol_metric.demo.offer import LOWEST_THRESHOLD, Choice, Offer, job_for
from bipol_metric.pipeline.samples import recut
from bipol_metric.present.excerpts import excerpt_of
from bipol_metric.readers.prompts import prompt_context
from bipol_metric.text.batch import FINDINGS, Batch, to_rows
from bipol_metric.text.identifying import identify
from bipol_metric.text.inputs import parse_text
from bipol_metric.text.languages import AUTO, LANGUAGES

Share = Annotated[float, msgspec.Meta(ge=0, le=1)]


class Passage(TypedDict):
    start: int
    end: int


class Verdict(msgspec.Struct, omit_defaults=True):
    """Without a probability, the text is in a language that is not scored."""

    lang: str
    probability: Share | None = None
    passage: Passage | None = None
    targets: list[str] | None = None
    target_groups: dict[str, str] | None = None


class Texts(msgspec.Struct):
    choice: Choice
    texts: list[str]
    prompts: list[str] = []

    def __post_init__(self) -> None:
        if len(self.prompts) != len(self.texts) * self.choice.prompted:
            raise ValueError("each text needs a prompt, or none does")


def judge(offer: Offer, asked: Texts) -> dict[str, Any]:
    """A verdict and an excerpt for each text, or None; and the model's own thresholds."""
    choice, texts = asked.choice, asked.texts
    offer.check_size(choice, texts)
    offer.check_size(choice, asked.prompts)
    thresholds = own_thresholds(offer, choice)
    engine = job_for(offer.settings(choice, min(LOWEST_THRESHOLD, *thresholds.values()))).engine

    verdicts = [
        Verdict(identify(text) if choice.lang == AUTO else choice.lang)
        if parse_text(text)
        else None
        for text in texts
    ]
    known = {at: each.lang for at, each in enumerate(verdicts) if each and each.lang in LANGUAGES}
    columns: dict[str, list[Any]] = {"lang": [*known.values()]}
    if asked.prompts:
        columns["prompt"] = [prompt_context(asked.prompts[at]) for at in known]
    batch = Batch([texts[at] for at in known], np.array([*known], np.int64), columns)
    excerpts: list[object] = [None] * len(texts)
    for part in recut([batch], engine.batch_rows):
        for row in to_rows(engine.score(part, with_details=True)[1]):
            findings = {name: row.get(name) for name in FINDINGS}
            verdicts[row["row"]] = Verdict(known[row["row"]], row["probability"], **findings)
            excerpts[row["row"]] = excerpt_of(row)._asdict() if row["flagged"] else None
    return {"verdicts": verdicts, "excerpts": excerpts, "thresholds": thresholds}


def own_thresholds(offer: Offer, choice: Choice) -> dict[str, float]:
    model = job_for(offer.settings(choice)).engine.setup.model
    models = model.get("languages") or {choice.lang: model}
    return {lang: each["threshold"] for lang, each in models.items()}
