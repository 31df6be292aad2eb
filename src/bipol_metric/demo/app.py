"""The demo. Gradio hosts it, as a Space expects."""

from collections.abc import Iterable, Mapping
from typing import Any

from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware

from bipol_metric.demo.form import plain_form
from bipol_metric.demo.offer import Models, Offer, offered_models
from bipol_metric.demo.server import Server


def launch(
    models: Iterable[str] = (), defaults: Mapping[str, str] | None = None, **server: Any
) -> None:
    """`models` join the built-in ones. `defaults` gives a language another first choice."""
    build(offered_models(models, defaults or {})).launch(**server)


def build(models: Models) -> Any:
    """Gradio blocks. Launched, they serve the page; inside another app, the plain form."""
    demo = plain_form(models)
    page, start = Middleware(BaseHTTPMiddleware, dispatch=Server(Offer(models))), demo.launch

    def launch_with_page(*given: Any, app_kwargs: Any = None, **server: Any) -> Any:
        app = dict(app_kwargs or {})
        app["middleware"] = [*app.get("middleware", ()), page]
        # Files come through the page, so Gradio's own store of uploads is closed.
        return start(*given, **{"max_file_size": 1, "ssr_mode": False, **server}, app_kwargs=app)

    demo.launch = launch_with_page
    return demo
