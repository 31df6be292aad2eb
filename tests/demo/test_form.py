"""The plain form, and the API that it gives."""

import base64
import json
import re

import pytest

gradio = pytest.importorskip("gradio", reason="needs the 'demo' extra")

from fastapi import FastAPI  # noqa: E402
from fastapi.testclient import TestClient  # noqa: E402

from bipol_metric import score  # noqa: E402
from bipol_metric.demo.app import build  # noqa: E402
from bipol_metric.demo.form import score_pasted, take_upload  # noqa: E402

MODELS = {"en": {"fast": "fast"}}


def test_an_upload_is_scored_and_downloaded(tmp_path):
    (tmp_path / "a.csv").write_text('id,svar\n1,"Two\nlines"\n2,Men are idiots.\n')
    text, _, notice = take_upload(str(tmp_path / "a.csv"), " svar ")
    assert "Read 2 rows from a.csv" in notice and not (tmp_path / "a.csv").exists()
    report = score_pasted(MODELS, text, "en", "fast", 0.5)
    files = dict(re.findall(r'download="(.*?)" href="data:.*?base64,(.*?)"', report))
    expected = score(["Two\nlines", "Men are idiots."], model="fast", threshold=0.5)
    assert json.loads(base64.b64decode(files["bipol.json"])) == expected.to_dict()
    assert base64.b64decode(files["bipol.html"]).startswith(b"<!doctype html>")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "a\n" * 50_001, "up to 50,000 texts"),
        ("a.csv", "<b>,c\n1,2", "The columns are: &#x27;&lt;b&gt;&#x27;"),
        ("a.exe", "a", "files that end in"),
    ],
    ids=range(3),
)
def test_a_refused_upload_is_explained_and_deleted(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    notice = take_upload(str(tmp_path / name), "")[2]
    assert message in notice and "--" not in notice and not (tmp_path / name).exists()


def test_another_app_can_hold_it():
    app = gradio.mount_gradio_app(FastAPI(), build(MODELS), "/bias", ssr_mode=False)
    with TestClient(app) as client:
        assert "Texts, one a line" in client.get("/bias/").text
        for route, flagged_as in (("score", "biased"), ("prejudice", "prejudiced")):
            address = f"/bias/gradio_api/call/{route}"
            asked = client.post(address, json={"data": ["a", "en", "fast", 0.5]})
            answer = client.get(f"{address}/{asked.json()['event_id']}")
            assert f"of 1 text as {flagged_as}" in answer.text
