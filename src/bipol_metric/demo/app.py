"""The Gradio demo. Visitors choose among the host's models, and their texts are not kept."""

import base64
import html
import json
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import gradio

from bipol_metric.library.scorer import Scorer
from bipol_metric.metric.signature import Detect
from bipol_metric.present.excerpts import Excerpts
from bipol_metric.present.report import notebook_html, page_html
from bipol_metric.readers.columns import Columns
from bipol_metric.readers.corpus import Corpus, Reading, open_table
from bipol_metric.readers.source import Source
from bipol_metric.system import bundled
from bipol_metric.system.errors import BipolError
from bipol_metric.text.languages import LANGUAGES
from bipol_metric.text.printable import printable

Models = Mapping[str, Mapping[str, str]]  # language -> the name shown -> the model

MAX_TEXTS, MAX_CHARACTERS, MAX_FILE_BYTES = 2_000, 500_000, 2_000_000
_TOO_MUCH = (
    f"The demo takes up to {MAX_TEXTS:,} texts and {MAX_CHARACTERS:,} characters, in a file of up "
    f"to {MAX_FILE_BYTES // 10**6} MB. For more, use the command `bipol score`."
)
_SUFFIXES = [".txt", ".csv", ".tsv", ".json", ".jsonl"]
_DETECTORS = [("Bias as in the paper, rudeness too", "mab"), ("Prejudice", "prejudice")]
_INNER_BREAK = "\u2028"  # stands in the text box for a line break within one text
_LINE_BREAK = re.compile(r"\r\n?|\n")
_INTRODUCTION = """
# Bipol
How much of a corpus is socially biased, and whom do those texts mention? A classifier flags
biased texts, and lists of group terms show how one-sided they are. Your texts are not kept.
"""
_CSS = """
.gradio-container { max-width: 84rem !important; margin: 0 auto; }
.notice { padding: .7rem 1rem; border-left: 4px solid #d55e00; overflow-wrap: anywhere; }
.downloads { display: flex; flex-wrap: wrap; gap: .3rem 1.2rem; padding: .5rem 1rem; }
"""


def launch(
    models: Iterable[str] = (), defaults: Mapping[str, str] | None = None, **server: Any
) -> None:
    """`models` join the built-in ones. `defaults` gives a language another first choice."""
    offered = {}
    for lang in LANGUAGES:
        first = [defaults[lang]] if defaults and lang in defaults else []
        chosen = dict.fromkeys([*first, *bundled.MODELS, *models])
        offered[lang] = {_shown_name(model, index): model for index, model in enumerate(chosen)}
    fonts = ["system-ui", "sans-serif"]  # the themes' own fonts come from another host
    theme = gradio.themes.Default(primary_hue="blue", font=fonts, font_mono=["monospace"])
    # Files somewhat over our limit are let through, since our message is clearer than Gradio's.
    limit = 10 * MAX_FILE_BYTES
    build(offered).launch(
        theme=theme, css=_CSS, max_file_size=limit, footer_links=[], ssr_mode=False, **server
    )


def build(models: Models) -> Any:
    thresholds = {  # which also loads each model, so that a bad one fails at the start
        (lang, name, "mab"): Scorer(lang=lang, model=model).compute().model["threshold"]
        for lang in models
        for name, model in models[lang].items()
    }

    def threshold_of(lang: str, name: str, detect: Detect) -> Any:
        if (lang, name, detect) not in thresholds:
            try:
                scorer = Scorer(lang=lang, model=models[lang][name], detect=detect)
            except (BipolError, KeyError):  # scoring will say what is wrong
                return gradio.skip()
            thresholds[lang, name, detect] = scorer.compute().model["threshold"]
        return thresholds[lang, name, detect]

    examples = {
        lang: (bundled.EXAMPLES / f"{lang}.txt").read_text(encoding="utf-8").strip()
        for lang in models
    }

    def run(text: str, lang: str, model: str, threshold: float, detect: Detect = "mab") -> str:
        return score_pasted(models, text, lang, model, threshold, detect)

    def switch_language(lang: str, text: str, detect: Detect) -> tuple[Any, Any, str]:
        names = list(models[lang])
        is_ours = not text.strip() or text in examples.values()
        choice = gradio.update(choices=names, value=names[0])
        return choice, threshold_of(lang, names[0], detect), examples[lang] if is_ours else text

    with gradio.Blocks(title="Bipol", analytics_enabled=False, delete_cache=(60, 60)) as demo:
        gradio.Markdown(_INTRODUCTION)
        with gradio.Row():
            with gradio.Column(scale=2, min_width=300):
                languages = [(name, code) for code, name in LANGUAGES.items()]
                lang = gradio.Radio(languages, value="en", label="Language")
                text = gradio.Textbox(
                    examples["en"], label="Texts, one a line", lines=12, max_lines=20
                )
                first = next(iter(models["en"]))
                model = gradio.Radio(list(models["en"]), value=first, label="Model")
                detect = gradio.Radio(_DETECTORS, value="mab", label="Flag")
                threshold = gradio.Slider(
                    0,
                    1,
                    thresholds["en", first, "mab"],
                    step=0.01,
                    label="Flag at this probability",
                )
                button = gradio.Button("Score", variant="primary")
                with gradio.Accordion("Upload a file", open=False):
                    column = gradio.Textbox(label="Text column", placeholder="found if left empty")
                    upload = gradio.File(
                        label="Text, CSV or JSON", file_types=_SUFFIXES, height=140
                    )
            with gradio.Column(scale=3, min_width=300):
                inputs = [text, lang, model, threshold, detect]
                output = gradio.HTML(
                    run(examples["en"], "en", first, thresholds["en", first, "mab"]), padding=False
                )

        private: dict[str, Any] = {"api_visibility": "private"}
        button.click(run, inputs, output, api_name="score", scroll_to_output=True)
        switched = lang.input(
            switch_language, [lang, text, detect], [model, threshold, text], **private
        )
        switched.then(run, inputs, output, **private)
        model.input(threshold_of, [lang, model, detect], threshold, **private)
        chosen = detect.input(threshold_of, [lang, model, detect], threshold, **private)
        chosen.then(run, inputs, output, **private)
        upload.upload(take_upload, [upload, column], [text, upload, output], **private)
    return demo


def score_pasted(
    models: Models, text: str, lang: str, model: str, threshold: float, detect: Detect = "mab"
) -> str:
    try:
        if model not in models.get(lang, {}):
            raise BipolError("Choose one of the languages and models on offer.")
        lines = (text or "").strip("\r\n").split("\n")
        if len(lines) > MAX_TEXTS or len(text or "") > MAX_CHARACTERS + MAX_TEXTS:
            raise BipolError(_TOO_MUCH)
        scorer, excerpts = (
            Scorer(lang=lang, model=models[lang][model], threshold=threshold, detect=detect),
            Excerpts(),
        )
        texts = [line.rstrip("\r").replace(_INNER_BREAK, "\n") for line in lines]
        scorer.update(texts, on_row=excerpts.add)
        result = scorer.compute()
        if not result.samples:
            raise BipolError("Paste some texts, or upload a file.")
    except BipolError as error:
        return _notice(str(error).replace(models.get(lang, {}).get(model, model), model))
    result = replace(result, model={**result.model, "name": model})  # not a path on the host
    files = {
        "bipol.json": ("Download the result", json.dumps(result.to_dict(), indent=2)),
        "bipol.html": ("Download the report", page_html(result, excerpts.best())),
    }
    # The downloads travel inside the page, so that nothing is written on the server.
    links = (
        f'<a download="{name}" href="data:application/octet-stream;base64,'
        f'{base64.b64encode(content.encode()).decode()}">{label}</a>'
        for name, (label, content) in files.items()
    )
    return f'{notebook_html(result, excerpts.best())}<div class="downloads">{"".join(links)}</div>'


def take_upload(file: str | None, column: str) -> tuple[Any, None, str]:
    """Move a file's texts to the visitor's text box, and delete the file."""
    if file is None:
        return gradio.skip(), None, ""
    path = Path(file)
    try:
        texts, notes = _read(path, column.strip() or None)
    except (BipolError, OSError) as error:
        message = str(error).replace(str(path), path.name).partition(" --skip-malformed")[0]
        return gradio.skip(), None, _notice(message.replace("with --column", "and upload again"))
    finally:
        path.unlink(missing_ok=True)
        with suppress(OSError):
            path.parent.rmdir()
    note = " ".join([f"Read {len(texts):,} rows from {path.name}. Now press Score.", *notes])
    return "\n".join(texts), None, _notice(note)


def _read(path: Path, column: str | None) -> tuple[list[str], list[str]]:
    source, reading = Source(path, path.name), Reading(Columns(column))
    if path.suffix.lower() not in _SUFFIXES or source.compression:
        raise BipolError(f"The demo reads unpacked files that end in {', '.join(_SUFFIXES)}.")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise BipolError(_TOO_MUCH)
    corpus = Corpus([open_table(source, reading)], [source], reading)
    texts = [record.text for record in islice(corpus.records(), MAX_TEXTS + 1) if record]
    if len(texts) > MAX_TEXTS or sum(len(text or "") for text in texts) > MAX_CHARACTERS:
        raise BipolError(_TOO_MUCH)
    return [_LINE_BREAK.sub(_INNER_BREAK, text or "") for text in texts], corpus.warnings()


def _shown_name(model: str, index: int) -> str:
    is_folder = model not in bundled.MODELS and Path(model).expanduser().is_dir()
    return f"{Path(model).resolve().name} ({index + 1})" if is_folder else model


def _notice(message: str) -> str:
    return f'<p class="notice" role="status">{html.escape(printable(message))}</p>'
