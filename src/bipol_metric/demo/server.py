"""The page and its requests. Each request brings all that it needs, so nothing is kept."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from bipol_metric.demo import counting, downloads, judging
from bipol_metric.demo.offer import FILE_BYTES, FILE_TOO_LARGE, Offer
from bipol_metric.demo.uploads import read_upload
from bipol_metric.present import corrected
from bipol_metric.present.report import demo_html
from bipol_metric.present.wording import without_flags
from bipol_metric.system.errors import BipolError

_PAGE = Path(__file__).with_name("templates")
_REQUEST_BYTES, _AT_ONCE = 100_000_000, 3
_MEDIA = {".js": "text/javascript", ".css": "text/css", ".json": "application/json"}
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src data:",
}


class Server:
    """Middleware that answers for the page, and leaves all other addresses to Gradio."""

    def __init__(self, offer: Offer) -> None:
        self._offer, self._turns = offer, asyncio.Semaphore(_AT_ONCE)
        self._files = {f"/demo/{path.name}": path.read_bytes() for path in _PAGE.iterdir()}
        self._files["/"] = self._files.pop("/demo/index.html")
        self._files["/demo/offer.json"] = msgspec.json.encode(offer.describe())
        self._tasks: dict[str, tuple[type, Callable[[Offer, Any], object]]] = {
            "/demo/judge": (judging.Texts, judging.judge),
            "/demo/count": (counting.Work, _figures),
            "/demo/draw": (counting.Work, counting.draw),
            **{
                f"/demo/{file}": (counting.Work, partial(downloads.download, file))
                for file in downloads.FILES
            },
        }

    async def __call__(
        self, request: Request, leave_to_gradio: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        path = request.scope["path"].removeprefix(request.scope.get("root_path", "")) or "/"
        known = [*self._tasks, "/demo/read"] if request.method == "POST" else self._files
        if path not in known or not await _is_admitted(request):
            return await leave_to_gradio(request)
        if path in self._files:
            kind = _MEDIA.get(Path(path).suffix, "text/html")
            return Response(self._files[path], headers=_HEADERS, media_type=kind)
        try:
            content = await _content(request, is_file=path == "/demo/read")
            async with self._turns:
                answer = await run_in_threadpool(self._answer, path, content, request)
        except (BipolError, msgspec.DecodeError) as error:
            message = without_flags(self._offer.without_paths(str(error)))
            return Response(message.encode(errors="replace"), 400, _HEADERS, "text/plain")
        return Response(answer, headers=_HEADERS, media_type="application/octet-stream")

    def _answer(self, path: str, content: bytes, request: Request) -> bytes:
        answer: object
        if path in self._tasks:
            kind, task = self._tasks[path]
            answer = task(self._offer, msgspec.json.decode(content, type=kind))
        else:
            query = request.query_params
            name, as_lines = query.get("name", ""), bool(query.get("lines"))
            answer = read_upload(content, name, query.get("sheet"), as_lines)
        return answer if isinstance(answer, bytes) else msgspec.json.encode(answer)


def _figures(offer: Offer, work: counting.Work) -> dict[str, Any]:
    result = counting.count(offer, work)
    share = result.corrected and corrected.percent(result.corrected, "corpus_level", ".1%")
    return {
        "summary": demo_html(result, "summary"),
        "details": demo_html(result, "details"),
        "corrected": result.corrected and {"share": share, "labels": result.corrected["labels"]},
    }


async def _is_admitted(request: Request) -> bool:
    """A host may have given `launch` Gradio's `auth`."""
    app = request.app
    return not (app.auth or app.auth_dependency) or await app.get_current_user(request) is not None


async def _content(request: Request, is_file: bool) -> bytes:
    content = bytearray()
    async for chunk in request.stream():
        content += chunk
        if len(content) > (FILE_BYTES if is_file else _REQUEST_BYTES):
            raise BipolError(FILE_TOO_LARGE if is_file else "That is more than the demo takes.")
    return bytes(content)
