"""Enough of the Hugging Face Hub, on loopback, to publish to it and to pull from it."""

import base64
import copy
import hashlib
import json
import re
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

import yaml

COMMIT = "c0ffee" * 6 + "abcd"
TOKEN = "hf_mock_token_that_must_stay_secret"
_LARGE = 100_000
_API = re.compile(r"/api/(models|datasets|spaces)/([^/]+/[^/]+)/?([^/]*)/?([^/]*)/?(.*)")
_FILE = re.compile(r"/((?:datasets/|spaces/)?[^/]+/[^/]+)/resolve/([^/]+)/(.+)")


class Repo:
    def __init__(self, files=(), private=False, sdk=None):
        self.files, self.private, self.commit = dict(files), private, COMMIT
        self.sdk, self.gated, self.history = sdk, False, {}


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def send(self, status, body=b"", **headers):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content_Length": len(body), **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        if self.command != "HEAD":
            with suppress(ConnectionError):  # a client may want only the headers
                self.wfile.write(body)


class _Hub(Handler):
    def do_GET(self):
        url = urlsplit(self.path)
        path, body = unquote(url.path), self.rfile.read(int(self.headers["Content-Length"] or 0))
        is_owner = self.headers["Authorization"] == f"Bearer {TOKEN}"
        if self.command == "PUT":
            self.server.blobs[path.rpartition("/")[2]] = body
            return self.send(200)
        if self.command == "POST" and "/paths-info/" not in path:
            return self._write(path, body) if is_owner else self.send(401, {"error": "No entry"})
        if found := _FILE.fullmatch(path):
            name, revision, action, inner = found[1], found[2], "resolve", found[3]
        elif found := _API.fullmatch(path):
            name, action, revision, inner = _key(found[1], found[2]), *found.groups()[2:]
        repo = found and self.server.repos.get(name)
        if not repo or (repo.private and not is_owner):
            return self.send(404, X_Error_Code="RepoNotFound")
        if revision not in ("", "main", repo.commit, *repo.history):
            return self.send(404, X_Error_Code="RevisionNotFound")
        repo = repo.history.get(revision, repo)
        if action == "resolve" and repo.gated and not is_owner:
            return self.send(401, X_Error_Code="GatedRepo")
        if action == "resolve":
            return self._resolve(repo, inner)
        if action == "paths-info":
            asked = parse_qs(body.decode())["paths"]
            return self.send(200, [entry for entry in _tree(repo) if entry["path"] in asked])
        if action == "tree":
            prefix, deep = f"{inner}/".lstrip("/"), "recursive=true" in url.query.lower()
            below = [entry for entry in _tree(repo) if entry["path"].startswith(prefix)]
            if inner and not below:
                return self.send(404, X_Error_Code="EntryNotFound")
            return self.send(200, [e for e in below if deep or "/" not in e["path"][len(prefix) :]])
        siblings = [{"rfilename": file} for file in repo.files]
        described = {"id": found[2], "sha": repo.commit, "private": repo.private, "sdk": repo.sdk}
        return self.send(200, {**described, "siblings": siblings})

    do_HEAD = do_POST = do_PUT = do_GET

    def _resolve(self, repo, name):
        if name not in repo.files:
            return self.send(404, X_Error_Code="EntryNotFound", X_Repo_Commit=repo.commit)
        content = repo.files[name]
        headers = {"ETag": f'"{hashlib.sha256(content).hexdigest()}"', "X_Repo_Commit": repo.commit}
        if asked := re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers["Range"] or ""):
            return self.send(
                206, content[int(asked[1]) : int(asked[2] or len(content)) + 1], **headers
            )
        return self.send(200, content, **headers)

    def _write(self, path, body):
        address = f"http://127.0.0.1:{self.server.server_port}"
        if "/commit/" in path:
            return self._commit(_key(*_API.fullmatch(path).groups()[:2]), body, address)
        asked = json.loads(body)
        if path == "/api/repos/create":
            name = _key(
                f"{asked.get('type', 'model')}s", f"{asked['organization']}/{asked['name']}"
            )
            private = asked.get("private") or asked.get("visibility") == "private"
            if asked.get("sdk") == "gradio" and not self.server.paid:
                return self.send(402, {"error": "Gradio Spaces need a PRO subscription."})
            status = 409 if name in self.server.repos else 200
            self.server.repos.setdefault(name, Repo(private=private, sdk=asked.get("sdk")))
            return self.send(status, {"url": f"{address}/{name}"})
        if path == "/api/validate-yaml":
            return self.send(200 if yaml.safe_load(asked["content"].split("---")[1]) else 400, {})
        if "/preupload/" in path:
            for file in asked["files"]:
                file.update(
                    uploadMode="lfs" if file["size"] > _LARGE else "regular", shouldIgnore=False
                )
            return self.send(200, asked)
        for blob in asked["objects"]:
            blob["actions"] = {"upload": {"href": f"{address}/blobs/{blob['oid']}"}}
        return self.send(200, {"objects": asked["objects"]})

    def _commit(self, name, body, address):
        repo = self.server.repos[name]
        repo.history[repo.commit] = copy.copy(repo)
        repo.files = dict(repo.files)
        for line in map(json.loads, body.splitlines()):
            kind, value = line["key"], line["value"]
            if kind == "file":
                repo.files[value["path"]] = base64.b64decode(value["content"])
            elif kind == "lfsFile":
                repo.files[value["path"]] = self.server.blobs[value["oid"]]
            elif kind == "deletedFile":
                del repo.files[value["path"]]
        repo.commit = hashlib.sha1(repo.commit.encode() + body).hexdigest()
        self.send(
            200, {"commitOid": repo.commit, "commitUrl": f"{address}/{name}/commit/{repo.commit}"}
        )


def _key(kind, repo_id):
    return repo_id if kind == "models" else f"{kind}/{repo_id}"


def _tree(repo):
    folders = {name[:end] for name in repo.files for end, char in enumerate(name) if char == "/"}
    return [{"type": "directory", "path": name, "oid": COMMIT} for name in sorted(folders)] + [
        {
            "type": "file",
            "path": name,
            "size": len(content),
            "oid": hashlib.sha1(content).hexdigest(),
        }
        for name, content in repo.files.items()
    ]


@contextmanager
def serve(handler, **state):
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        vars(server).update(state)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@contextmanager
def mock_hub(repos, paid=False):
    """Yields the endpoint. `repos` maps "[datasets/|spaces/]OWNER/NAME" to folders.

    Its values become `Repo`s, and what is published is added to it. Only a `paid` account may
    create a Gradio Space.
    """
    for name, folder in repos.items():
        files = (path for path in folder.rglob("*") if path.is_file())
        repos[name] = Repo(
            (path.relative_to(folder).as_posix(), path.read_bytes()) for path in files
        )
    with serve(_Hub, repos=repos, blobs={}, paid=paid) as endpoint:
        yield endpoint


# Run first in a subprocess that uses the mock. `datasets` would ask a second host otherwise.
LOOPBACK_ONLY = """
import os, sys
def refuse(event, arguments):
    if event == "socket.getaddrinfo" and arguments[0] not in ("127.0.0.1", "localhost"):
        print("network use:", arguments, file=sys.stderr)
        os._exit(9)
sys.addaudithook(refuse)
os.environ["HF_HUB_DISABLE_XET"] = "1"
import datasets
datasets.config.USE_PARQUET_EXPORT = False
"""
