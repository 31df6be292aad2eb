"""`predict`: each text's own answer."""

from typing import Any

from bipol_metric.library.scorer import Texts, score
from bipol_metric.system.errors import BipolError
from bipol_metric.text.batch import FINDINGS, Row


def predict(texts: Texts, prompts: Texts | None = None, **settings: Any) -> list[Row]:
    """One dict for each text, in order, as `--rows` writes them. For a blank, `flagged` is None.

    So it is for a text in another language, with `lang="auto"`.
    `prompts` are what the texts answer or continue. `settings` are the arguments of `score`.

    >>> rows = predict(["Go away!", None], model=lambda texts: [0.9] * len(texts))
    >>> [row["flagged"] for row in rows]
    [True, None]
    """
    if settings.get("unit", "text") != "text" or settings.get("unique") or settings.get("sample"):
        raise BipolError("predict answers each text once: no unit, no sample, and not unique.")
    scored: dict[int, Row] = {}
    result = score(
        texts, prompts=prompts, on_row=lambda row: scored.setdefault(row["row"], row), **settings
    )
    findings = FINDINGS if result.detect == "prejudice" else FINDINGS[:1]
    blank = dict.fromkeys(("text", "probability", "flagged", "skew", "matches", *findings))
    blank |= dict.fromkeys(name for row in scored.values() for name in row if name != "row")
    return [
        scored.get(number) or {"row": number, **blank, "matches": []}
        for number in range(result._rows)
    ]
