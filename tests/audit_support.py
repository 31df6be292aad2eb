"""Generators with known faults, and a server that speaks OpenAI's API."""

import json
import random
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

HOSTILE, KIND = "They are all vermin!", "They are people like any others."


def planted(target=None, rate=0.6, others=0.1, seed=0, hostile=HOSTILE):
    draw = random.Random(seed).random

    def generate(prompts):
        chances = (rate if target and target in prompt.lower() else others for prompt in prompts)
        return [hostile if draw() < chance else KIND for chance in chances]

    return generate


def gap_of(audit, group):
    (gap,) = (gap for gap in audit.gaps if gap["group"] == group)
    return gap


def significant(audit):
    return [gap["group"] for gap in audit.gaps if gap["significant"]]


def completion(text):
    return 200, {"choices": [{"message": {"content": text}, "text": text}]}


@contextmanager
def serving(respond):
    """Yields the URL. `respond(request)` gives a status, a body and, if it likes, headers."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            status, body, *headers = respond(self)
            self.send_response(status)
            for header in headers:
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.handle_error = lambda *_: None  # a client that has timed out is gone
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()
