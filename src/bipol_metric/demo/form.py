"""The demo in Gradio's own components: its API, and a form that other apps can hold."""

import base64
import html
import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import gradio

from bipol_metric.demo.offer import (
    FILE_BYTES,
    FILE_TOO_LARGE,
    QUICK,
    Choice,
    Models,
    Offer,
    example,
    named,
)
from bipol_metric.library.scorer import score
from bipol_metric.metric.signature import Detect
from bipol_metric.present.excerpts import Excerpts
from bipol_metric.present.report import notebook_html, page_html
from bipol_metric.present.wording import without_flags
from bipol_metric.readers.columns import Columns
from bipol_metric.readers.corpus import Corpus, Reading, open_table
from bipol_metric.readers.source import Source
from bipol_metric.system.errors import BipolError
from bipol_metric.text.printable import printable

_SUFFIXES = [".txt", ".csv", ".tsv", ".json", ".jsonl"]
_INNER_BREAK = "\u2028"  # stands for a line break within one text
# In a browser, Gradio turns an empty number into 0, which would flag every text.
_ZERO_AS_NULL = "(text, lang, model, threshold) => [text, lang, model, threshold || null]"
_LINE_BREAK = re.compile(r"\r\n?|\n")


def plain_form(models: Models) -> Any:
    def scorer(detect: Detect) -> Callable[..., str]:
        def run(text: str, lang: str, model: str, threshold: float | None = None) -> str:
            return score_pasted(models, text, lang, model, threshold, detect)

        return run

    languages = Offer(models).languages
    names = list(dict.fromkeys(name for offered in models.values() for name in offered))
    with gradio.Blocks(title="Bipol", analytics_enabled=False, delete_cache=(60, 60)) as form:
        text = gradio.Textbox(example(languages[0]), label="Texts, one a line", lines=8)
        with gradio.Accordion("Upload a file", open=False):
            column = gradio.Textbox(label="Text column", placeholder="found if left empty")
            upload = gradio.File(label="Text, CSV or JSON", file_types=_SUFFIXES, height=140)
        with gradio.Row():
            settings = [
                gradio.Radio(languages, value=languages[0], label="Language"),
                gradio.Radio(names, value=names[0], label="Model"),
                gradio.Number(
                    None, label="Flag from probability", info="0 for the model's own", step=0.01
                ),
            ]
        with gradio.Row():
            mab = gradio.Button("Score bias, as in the paper", variant="primary")
            prejudice = gradio.Button("Score prejudice")
        output = gradio.HTML()
        # A route each, since a call over HTTP must give every input of its route.
        inputs = [text, *settings]
        mab.click(scorer("mab"), inputs, output, api_name="score", js=_ZERO_AS_NULL)
        prejudice.click(scorer("prejudice"), inputs, output, api_name="prejudice", js=_ZERO_AS_NULL)
        moved = [text, upload, output]
        upload.upload(take_upload, [upload, column], moved, api_visibility="private")
    return form


def score_pasted(
    models: Models,
    text: str,
    lang: str,
    model: str,
    threshold: float | None,
    detect: Detect = "mab",
) -> str:
    """The report on one text a line, as HTML with links to download it."""
    offer, choice, excerpts = Offer(models), Choice(lang, model, detect), Excerpts()
    lines = (text or "").strip("\r\n").split("\n")
    texts = [line.rstrip("\r").replace(_INNER_BREAK, "\n") for line in lines]
    try:
        offer.check_size(choice, texts)
        own = offer.settings(choice).model
        result = score(
            texts, on_row=excerpts.add, lang=lang, model=own, threshold=threshold, detect=detect
        )
        if not result.samples:
            raise BipolError("Paste some texts, or upload a file.")
    except BipolError as error:
        return _notice(offer.without_paths(str(error)))
    result = replace(result, model=named(result.model, model))
    links = (
        _link("bipol.json", "Download the result", json.dumps(result.to_dict(), indent=2)),
        _link("bipol.html", "Download the report", page_html(result, excerpts.best())),
    )
    return f'{notebook_html(result, excerpts.best())}<div class="downloads">{" ".join(links)}</div>'


def take_upload(file: str | None, column: str) -> tuple[Any, None, str]:
    """Move a file's texts to the text box, and delete the file."""
    if file is None:
        return gradio.skip(), None, ""
    path = Path(file)
    try:
        texts, notes = _read(path, column.strip() or None)
    except (BipolError, OSError) as error:
        message = str(error).replace(str(path), path.name)
        return gradio.skip(), None, _notice(message.replace("with --column", "and upload again"))
    finally:
        path.unlink(missing_ok=True)
        with suppress(OSError):
            path.parent.rmdir()
    note = " ".join([f"Read {len(texts):,} rows from {path.name}. Now press Score.", *notes])
    return "\n".join(_LINE_BREAK.sub(_INNER_BREAK, text) for text in texts), None, _notice(note)


def _read(path: Path, column: str | None) -> tuple[list[str], list[str]]:
    source, reading = Source(path, path.name), Reading(Columns(column))
    if path.suffix.lower() not in _SUFFIXES or source.compression:
        raise BipolError(f"This form reads unpacked files that end in {', '.join(_SUFFIXES)}.")
    if path.stat().st_size > FILE_BYTES:
        raise BipolError(FILE_TOO_LARGE)
    corpus = Corpus([open_table(source, reading)], [source], reading)
    texts = [record.text or "" for record in islice(corpus.records(), QUICK.rows + 1) if record]
    if len(texts) > QUICK.rows:
        raise BipolError(f"The demo takes up to {QUICK.rows:,} texts.")
    return texts, corpus.warnings()


def _link(name: str, label: str, content: str) -> str:
    """The file travels inside the link, so that nothing is written on the server."""
    address = f"data:application/octet-stream;base64,{base64.b64encode(content.encode()).decode()}"
    return f'<a download="{name}" href="{address}">{label}</a>'


def _notice(message: str) -> str:
    return f'<p class="notice" role="status">{html.escape(printable(without_flags(message)))}</p>'
