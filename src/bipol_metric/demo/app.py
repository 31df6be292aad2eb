"""The demo. Gradio hosts it, as a Space expects, and gives it the API `/score`."""

import html
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import gradio
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware

from bipol_metric.demo.offer import Choice, Models, Offer, named, offered_models
from bipol_metric.demo.server import Server
from bipol_metric.library.scorer import score
from bipol_metric.metric.signature import Detect
from bipol_metric.present.excerpts import Excerpts
from bipol_metric.present.report import notebook_html
from bipol_metric.system.errors import BipolError
from bipol_metric.text.printable import printable

_INNER_BREAK = "\u2028"  # stands for a line break within one text


def launch(
    models: Iterable[str] = (), defaults: Mapping[str, str] | None = None, **server: Any
) -> None:
    """`models` join the built-in ones. `defaults` gives a language another first choice."""
    build(offered_models(models, defaults or {})).launch(**server)


def build(models: Models) -> Any:
    def run(text: str, lang: str, model: str, threshold: float | None, detect: Any) -> str:
        return score_pasted(models, text, lang, model, threshold, detect)

    with gradio.Blocks(title="Bipol", analytics_enabled=False, delete_cache=(60, 60)) as demo:
        lang = next(iter(models))
        inputs = [
            gradio.Textbox(""),
            gradio.Textbox(lang),
            gradio.Textbox(next(iter(models[lang]))),
            gradio.Number(None),
            gradio.Textbox("mab"),
        ]
        gradio.Button().click(run, inputs, gradio.HTML(), api_name="score")

    page, start = Middleware(BaseHTTPMiddleware, dispatch=Server(Offer(models))), demo.launch

    def launch_with_page(app_kwargs: Mapping[str, Any] | None = None, **server: Any) -> Any:
        app = dict(app_kwargs or {})
        app["middleware"] = [*app.get("middleware", ()), page]
        # Files come through the page, so Gradio's own store of uploads is closed.
        return start(**{"max_file_size": 1, "ssr_mode": False, **server}, app_kwargs=app)

    demo.launch = launch_with_page
    return demo


def score_pasted(
    models: Models,
    text: str,
    lang: str,
    model: str,
    threshold: float | None,
    detect: Detect = "mab",
) -> str:
    """The report on one text a line, as HTML."""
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
        return f'<p role="status">{html.escape(printable(offer.without_paths(str(error))))}</p>'
    return notebook_html(replace(result, model=named(result.model, model)), excerpts.best())
