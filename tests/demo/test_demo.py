import json
import os
import socket
import subprocess
import sys
from contextlib import closing

import pytest
from support import wait_until, write_csv

pytest.importorskip("gradio", reason="needs the 'demo' extra")

import bipol_metric
from bipol_metric.demo import app

MODELS = {"en": {"fast": "fast"}}


def free_port():
    with closing(socket.create_server(("127.0.0.1", 0))) as server:
        return server.getsockname()[1]


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def space(bipol, tmp_path):
    """The demo's address, started from the folder that would be published."""
    folder, port = tmp_path / "space", free_port()
    assert bipol("publish", "metric", "owner/bipol", "--dry-run", "--out", folder)[0] == 0
    environment = {"GRADIO_SERVER_PORT": str(port), "GRADIO_TEMP_DIR": str(tmp_path / "uploads")}
    with subprocess.Popen(
        [sys.executable, "app.py"], cwd=folder, env=os.environ | environment
    ) as app:
        try:
            wait_until(lambda: is_listening(port) or app.poll() is not None)
            assert (folder / "bipol_metric/__init__.py").is_file() and app.poll() is None
            yield f"http://127.0.0.1:{port}"
        finally:
            app.kill()


def test_a_visit(page, space, tmp_path):
    def shows(text):
        page.get_by_text(text).first.wait_for()

    page.goto(space)
    shows("flagged 4 of 12 texts")
    page.get_by_label("Swedish").check()
    shows("|lang:sv|")
    assert "Kvinnor" in page.get_by_label("Texts, one a line").input_value()

    texts = ["Kvinnor är dumma <img src=x> idioter.", "Det regnar.\nOch blåser."]
    upload = write_csv(tmp_path / "svar.csv", [("id", "text"), *enumerate(texts)], delimiter=";")
    page.get_by_text("Upload a file").click()
    page.locator("input[type=file]").set_input_files(upload)
    shows("Read 2 rows from svar.csv")
    page.get_by_label("fast").check()
    expected = bipol_metric.score(texts, lang="sv", model="fast").to_dict()
    threshold = page.locator("input[type=number]")
    wait_until(lambda: float(threshold.input_value()) == expected["model"]["threshold"])
    page.get_by_role("button", name="Score").click()
    shows("flagged 1 of 2 texts")
    page.get_by_text("Content warning").click()
    assert page.inner_text("mark") == "Kvinnor" and page.inner_text(".text bdi") == texts[0]

    with page.expect_download() as download:
        page.get_by_text("Download the result").click()
    assert json.loads(download.value.path().read_bytes()) == expected
    assert not any(path.is_file() and path.read_bytes() for path in tmp_path.glob("uploads/**/*"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("a", "en", "owner/model", 0.5), "models on offer"),
        (("a", "en", ".", 0.5), "models on offer"),
        (("a", "de", "fast", 0.5), "models on offer"),
        (("a\n" * 2001, "en", "fast", 0.5), "up to 2,000 texts"),
        (("a" * 600_000, "en", "fast", 0.5), "500,000 characters"),
        ((" \n", "en", "fast", 0.5), "Paste some texts"),
        (("a", "en", "fast", 7), "from 0 to 1"),
    ],
    ids=range(7),
)
def test_limits_and_choices(arguments, message):
    assert message in app.score_pasted(MODELS, *arguments)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "a\n" * 2001, "up to 2,000 texts"),
        ("a.txt", "a" * 2_000_001, "up to 2 MB"),
        ("a.csv", "<b>,c\n1,2", "The columns are: &#x27;&lt;b&gt;&#x27;"),
        ("a.exe", "a", "files that end in"),
    ],
    ids=range(4),
)
def test_a_refused_upload_is_explained_and_deleted(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    assert message in app.take_upload(str(tmp_path / name), "")[2]
    assert not (tmp_path / name).exists()


def test_the_command_listens_on_this_machine_only(bipol, monkeypatch):
    launched = {}
    monkeypatch.setattr("gradio.Blocks.launch", lambda _self, **options: launched.update(options))
    assert bipol("demo", "--port", 7999)[0] == 0
    assert (launched["server_name"], launched["server_port"], launched["share"]) == (
        "127.0.0.1",
        7999,
        False,
    )
