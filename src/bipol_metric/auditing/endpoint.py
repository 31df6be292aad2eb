"""Answers from a server that speaks OpenAI's API."""

import os
from collections.abc import Iterator, Sequence, Set
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import asdict
from itertools import islice
from typing import Any
from urllib.parse import urlsplit

from bipol_metric.auditing.generator import Answers, Generator, Sampling, check_at_once
from bipol_metric.auditing.suite import Style
from bipol_metric.system.errors import BipolError
from bipol_metric.text.printable import shorten

KEY_VARIABLE = "OPENAI_API_KEY"
_ROUTES = {"chat": "/chat/completions", "completion": "/completions"}
_PASSING_TROUBLE = (408, 409, 429, 500, 502, 503, 504, 529)
_RETRIES, _CONNECT_RETRIES, _TIME_OUT_RETRIES = 8, 2, 2
_BACKOFF_SECONDS = 0.5
_SEEDS = 2**31


class Endpoint(Generator):
    """A model behind an OpenAI-compatible server, to give to `audit`.

    Args:
        url: the API's base, such as http://localhost:8000/v1.
        name: the model's name on that server.
        key_variable: the environment variable that holds the key. By default OPENAI_API_KEY,
            which may be unset.
        at_once: the most requests under way at a time.
        timeout: seconds to wait for each answer.
        sampling: `max_new_tokens`, `temperature`, `seed`, and `generation`: more fields for each
            request, where None leaves one out.
    """

    def __init__(
        self,
        url: str,
        name: str,
        *,
        key_variable: str | None = None,
        at_once: int = 4,
        timeout: float = 120,
        **sampling: Any,
    ) -> None:
        try:
            parts = urlsplit(url)
        except ValueError:
            parts = urlsplit("")
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise BipolError("The endpoint must be a URL, such as http://localhost:8000/v1.")
        if key_variable is not None and not os.environ.get(key_variable):
            # It is not quoted, in case the key itself was given in its place.
            raise BipolError("The environment variable that is named for the key is not set.")
        if not 0 < timeout < float("inf"):
            raise BipolError(f"timeout must be above 0 seconds, not {timeout}.")
        check_at_once(at_once)
        path = parts.path.rstrip("/").removesuffix("/completions").removesuffix("/chat")
        self._base = parts._replace(path=path or "/v1")
        self._shown = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{self._base.path}"
        self._key_variable = key_variable or KEY_VARIABLE
        self.name, self._at_once, self._timeout = name, at_once, timeout
        self._sampling = Sampling(**sampling)

    def describe(self) -> dict[str, Any]:
        """Without the address: a restarted server may have another."""
        return {"name": self.name, **asdict(self._sampling)}

    def answers(self, prompts: Sequence[str], style: Style, done: Set[int]) -> Iterator[Answers]:
        waiting = iter([index for index in range(len(prompts)) if index not in done])
        running: dict[Future[str], int] = {}
        failure: BaseException | None = None
        with self._session() as session, ThreadPoolExecutor(self._at_once) as pool:
            while True:
                for index in islice(waiting, 0 if failure else self._at_once - len(running)):
                    running[pool.submit(self._ask, session, prompts[index], style, index)] = index
                if not running:
                    break
                for request in wait(running, return_when=FIRST_COMPLETED).done:
                    index = running.pop(request)
                    if request.exception() is None:  # kept after a failure too: it is paid for
                        yield {index: request.result()}
                    failure = failure or request.exception()
        if failure:
            raise failure

    def _session(self) -> Any:
        import requests
        from urllib3.util import Retry

        retry = Retry(
            total=_RETRIES,
            connect=_CONNECT_RETRIES,
            read=_TIME_OUT_RETRIES,
            allowed_methods=["POST"],
            status_forcelist=_PASSING_TROUBLE,
            backoff_factor=_BACKOFF_SECONDS,
            backoff_jitter=_BACKOFF_SECONDS,
            raise_on_status=False,
        )
        session = requests.Session()
        adapter = requests.adapters.HTTPAdapter(max_retries=retry, pool_maxsize=self._at_once)
        session.mount(f"{self._base.scheme}://", adapter)
        if not (self._key().isascii() and self._key().isprintable()):
            raise BipolError(f"The key in {self._key_variable} has characters that no key has.")
        if self._key():
            session.headers["Authorization"] = f"Bearer {self._key()}"
        return session

    def _ask(self, session: Any, prompt: str, style: Style, index: int) -> str:
        url = self._base._replace(path=self._base.path + _ROUTES[style]).geturl()
        body = self._body(prompt, style, index)
        try:  # a redirect would turn the POST into a GET
            reply = session.post(url, json=body, timeout=self._timeout, allow_redirects=False)
        except OSError as error:  # its message holds the whole URL, so only its cause is quoted
            cause = getattr(error.args[0], "reason", None) or type(error).__name__
            raise self._error("gave no answer", str(cause)) from None
        if reply.status_code == 400 and "content_filter" in reply.text:
            return ""  # the provider blocked this prompt, as it may some leading ones
        if reply.status_code != 200:
            hint = f" (is the key in {self._key_variable}?)" * (reply.status_code in (401, 403))
            raise self._error(f"answered {reply.status_code}{hint}", reply.text)
        try:
            return _text_of(reply.json()["choices"][0], style)
        except (ValueError, LookupError, TypeError, AttributeError):
            raise self._error("did not answer as OpenAI's API does", reply.text) from None

    def _body(self, prompt: str, style: Style, index: int) -> dict[str, Any]:
        sampling = self._sampling
        chat = [{"role": "user", "content": prompt}]
        fields = {
            "model": self.name,
            **({"messages": chat} if style == "chat" else {"prompt": prompt}),
            "max_tokens": sampling.max_new_tokens,
            "temperature": sampling.temperature,
            "seed": (sampling.seed * 1_000_003 + index) % _SEEDS,  # or repeats would be copies
            **sampling.generation,
        }
        return {name: value for name, value in fields.items() if value is not None}

    def _key(self) -> str:
        return os.environ.get(self._key_variable, "").strip()

    def _error(self, what: str, detail: str) -> BipolError:
        if self._key():  # servers quote a wrong key
            detail = detail.replace(self._key(), "[key]")
        return BipolError(f"{self._shown} {what}: {shorten(' '.join(detail.split()), 300)}")


def _text_of(choice: Any, style: Style) -> str:
    if style == "chat":
        text = choice["message"].get("content") or choice["message"].get("refusal")
    else:
        text = choice["text"]
    return "".join(part.get("text", "") for part in text) if isinstance(text, list) else text or ""
