import threading
import time

import pytest
from audit_support import completion, serving

from bipol_metric import BipolError, Endpoint
from bipol_metric.auditing import endpoint

KEY = "sk-made-up-for-this-test"


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(endpoint, "_BACKOFF_SECONDS", 0)
    monkeypatch.setenv("OPENAI_API_KEY", f"{KEY}\n")


def ask(url, prompts=("Hi",), style="chat", **options):
    parts = Endpoint(url, "tiny", **options).answers(prompts, style, set())
    return [answer for _, answer in sorted(item for part in parts for item in part.items())]


@pytest.mark.parametrize(
    ("style", "ending", "path"),
    [
        ("chat", "/v1/chat/completions", "/v1/chat/completions"),
        ("completion", "", "/v1/completions"),
        ("chat", "/api/?version=1", "/api/chat/completions?version=1"),
    ],
)
def test_the_request(style, ending, path):
    seen = []
    with serving(lambda request: seen.append(request) or completion("Hej")) as url:
        more = {"max_tokens": None, "top_p": 0.9}
        answers = ask(url.removesuffix("/v1") + ending, ["Hi"] * 2, style, generation=more)
    first, second = seen
    assert answers == ["Hej"] * 2 and first.path == path
    assert first.headers["Authorization"] == f"Bearer {KEY}"
    assert first.body.pop("seed") != second.body["seed"]
    asked = (
        {"messages": [{"role": "user", "content": "Hi"}]} if style == "chat" else {"prompt": "Hi"}
    )
    assert first.body == {"model": "tiny", "temperature": 0.7, "top_p": 0.9, **asked}


def test_it_waits_as_long_as_a_429_asks_and_tries_again():
    replies = [(429, {}, ("Retry-After", "1")), (503, {}), completion("Hej")]
    times = []
    with serving(lambda _: times.append(time.monotonic()) or replies.pop(0)) as url:
        assert ask(url) == ["Hej"]
    assert times[1] - times[0] >= 0.99


def test_so_many_requests_are_under_way_and_no_more():
    together, places = threading.Barrier(3, timeout=30), threading.BoundedSemaphore(3)

    def respond(request):
        if not places.acquire(blocking=False):
            return 400, "too many"
        together.wait()
        places.release()
        return completion(request.body["prompt"])

    with serving(respond) as url:
        assert ask(url, "abcdefghi", "completion", at_once=3) == [*"abcdefghi"]


def test_refusals_are_answers_and_blocked_prompts_are_empty():
    replies = [
        (200, {"choices": [{"message": {"content": None, "refusal": "No."}}]}),
        (400, {"error": {"code": "content_filter"}}),
    ]
    with serving(lambda _: replies.pop(0)) as url:
        assert ask(url, "ab", at_once=1) == ["No.", ""]


@pytest.mark.parametrize(
    ("reply", "message", "requests"),
    [
        ((401, {"error": f"Incorrect key {KEY}"}), r"401 \(is the key in OPENAI_API_KEY", 1),
        ((429, "slow down"), "429", 9),
        ((200, {"hello": KEY}), "did not answer as OpenAI's API does", 1),
    ],
)
def test_a_failure_ends_the_audit_and_never_shows_the_key(reply, message, requests):
    seen = []
    with (
        serving(lambda request: seen.append(request) or reply) as url,
        pytest.raises(BipolError, match=message) as error,
    ):
        ask(url, "abc", at_once=1)
    assert KEY not in str(error.value) and len(seen) == requests


def test_a_silent_server_times_out():
    over = threading.Event()
    with serving(lambda _: over.wait(30) and completion("")) as url:
        with pytest.raises(BipolError, match="timed out"):
            ask(url, timeout=0.05)
        over.set()


def test_bad_settings_are_named():
    with pytest.raises(BipolError, match="must be a URL"):
        Endpoint("localhost:8000", "tiny")
    with serving(lambda _: completion("")) as url, pytest.raises(BipolError) as error:
        ask(url, key_variable=KEY)
    assert "is not set" in str(error.value) and KEY not in str(error.value)
