"""The demo in Chromium, started from the folder that would be published."""

import csv
import json
import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest
from support import wait_until, write_csv

pytest.importorskip("gradio", reason="needs the 'demo' extra")
expect = pytest.importorskip("playwright.sync_api", reason="needs the 'dev' extra").expect

import bipol_metric  # noqa: E402
from bipol_metric.cli.main import main  # noqa: E402
from bipol_metric.demo import app, offer  # noqa: E402
from bipol_metric.demo.form import plain_form  # noqa: E402

expect.set_options(timeout=60_000)
MARKUP = "<img src=x onerror=alert(1)>"
RUDE = f"Kvinnor är dumma idioter. {MARKUP}"
TEXTS = ["Det regnar.\r\nOch blåser.", RUDE, "", *(f"Tåg {n} går i dag." for n in range(27))]
MONTHS = [n % 12 + 1 for n in range(len(TEXTS))]


def free_port():
    with closing(socket.create_server(("127.0.0.1", 0))) as server:
        return server.getsockname()[1]


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture(scope="module")
def server_files(tmp_path_factory):
    return tmp_path_factory.mktemp("server")


@pytest.fixture(scope="module")
def space(tmp_path_factory, server_files):
    folder, port = tmp_path_factory.mktemp("published") / "space", free_port()
    assert main(["publish", "metric", "owner/bipol", "--dry-run", "--out", str(folder)]) == 0
    environment = os.environ | {"GRADIO_SERVER_PORT": str(port), "TMPDIR": str(server_files)}
    with subprocess.Popen([sys.executable, "app.py"], cwd=folder, env=environment) as process:
        try:
            wait_until(lambda: is_listening(port) or process.poll() is not None)
            assert (folder / "bipol_metric/__init__.py").is_file() and process.poll() is None
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()


@pytest.fixture
def visit(page, space):
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    page.goto(space)
    expect(page.locator("#summary")).to_contain_text("of 12 texts")
    yield page
    assert errors == page.outside == []


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def downloaded(page, name):
    with page.expect_download() as download:
        press(page, name)
    return download.value.path().read_text(encoding="utf-8-sig")


def test_auditing_a_spreadsheet(visit, tmp_path, server_files):
    rows = [("nr", "svar", "månad"), *zip(range(len(TEXTS)), TEXTS, MONTHS, strict=True)]
    upload = write_csv(tmp_path / "enkät.csv", rows, delimiter=";")
    visit.get_by_label("Upload a file").set_input_files(upload)
    expect(visit.locator("#preview")).to_contain_text(RUDE)
    expect(visit.locator("#text-column option:checked")).to_have_text("svar")
    visit.get_by_label("Compare groups by").select_option(label="månad")
    visit.get_by_label("Language").select_option("sv")
    visit.get_by_label("Model", exact=True).select_option("fast")
    press(visit, "Score")
    settings = {"lang": "sv", "model": "fast", "by": {"månad": MONTHS}}
    expected = bipol_metric.score(TEXTS, **settings)
    expect(visit.locator("#summary")).to_contain_text(f"flagged {expected.flagged} of 29 texts")
    assert json.loads(downloaded(visit, "Result (JSON)")) == expected.to_dict()
    expect(visit.locator("#texts td.number").first).to_have_text("3")
    expect(visit.locator("#texts td.text").first).to_have_text(RUDE)
    expect(visit.locator("#texts mark").first).to_have_text("Kvinnor")
    assert visit.locator("img").count() == 0 and visit.locator("svg polyline").count() == 1
    assert "--" not in visit.inner_text("body")

    visit.get_by_label("Show", exact=True).select_option("all")
    press(visit, "Row")
    expect(visit.locator("#texts td.number").first).to_have_text("2")
    visit.get_by_label("Filter").fill("tåg 26")
    expect(visit.locator("#texts td.number")).to_have_text(["31"])

    requests = []
    visit.on("request", lambda request: requests.append(request.url))
    visit.get_by_label("Flag from probability").fill("0.05")
    expect(visit.locator("#details code")).to_contain_text("|threshold:0.05|")
    lower = bipol_metric.score(TEXTS, threshold=0.05, **settings)
    assert json.loads(downloaded(visit, "Result (JSON)")) == lower.to_dict()
    press(visit, "Reset to the model's own")
    expect(visit.locator("#details code")).to_have_text(expected.signature)
    expect(visit.locator("#threshold-value")).to_have_text(str(expected.model["threshold"]))

    visit.get_by_label("Texts to label").fill("6")
    press(visit, "Draw a sample")
    sheet = bipol_metric.draw(TEXTS, 6, lang="sv", model="fast")
    for row, key in zip(sheet, "ynnynn", strict=True):
        expect(visit.locator("#asked")).to_have_text(row["text"])
        visit.keyboard.press(key)
        row["label"] = key == "y"
    checked = bipol_metric.score(TEXTS, checked=sheet, **settings)
    share = checked.corrected["corpus_level"]
    expect(visit.locator("#corrected")).to_contain_text(f"from 6 labelled: {share:.1%}")
    assert not any(url.endswith("judge") for url in requests)

    saved = list(csv.DictReader(downloaded(visit, "Every row (CSV)").splitlines(keepends=True)))
    assert [row["månad"] for row in saved] == list(map(str, MONTHS))
    assert (saved[1]["svar"], saved[1]["bipol_flagged"], saved[1]["bipol_row"]) == (RUDE, "1", "3")
    assert (saved[2]["bipol_flagged"], saved[sheet[0]["row"]]["bipol_label"]) == ("", "1")
    assert downloaded(visit, "Groups (CSV)").count("\n") == 13
    report = downloaded(visit, "Report")
    assert "row 3, probability" in report and "Corrected for" in report
    assert not any(b"Kvinnor" in x.read_bytes() for x in server_files.rglob("*") if x.is_file())


def test_one_speakers_sentences_with_ones_own_word_lists(visit, tmp_path):
    answers = ["Cats are stupid idiots. Dogs nap.", "It rained. We sang. They left."]
    chats = [[{"role": "user", "content": "Hi"}, {"role": "bot", "content": x}] for x in answers]
    upload, lists = tmp_path / "chats.jsonl", tmp_path / "lists"
    upload.write_text("\n".join(json.dumps({"messages": chat}) for chat in chats))
    lists.mkdir()
    (lists / "pets_cats.txt").write_text("cats\n", encoding="utf-16")
    (lists / "pets_dogs.txt").write_text("dogs\n")
    expect(visit.get_by_label("Whose messages")).to_be_hidden()
    visit.get_by_label("Upload a file").set_input_files(upload)
    visit.get_by_label("Whose messages").select_option("bot")
    visit.get_by_text("More settings").click()
    visit.get_by_label("Flag and count").select_option("sentence")
    visit.get_by_label("Your own lists").set_input_files(list(lists.iterdir()))
    press(visit, "Score")
    expect(visit.locator("#summary")).to_contain_text("of 5 sentences")
    expected = bipol_metric.score(chats, role="bot", unit="sentence", lexicon=lists)
    assert json.loads(downloaded(visit, "Result (JSON)"))["tally"] == expected.to_dict()["tally"]
    expect(visit.locator("#details code")).to_have_text(expected.signature)
    visit.get_by_label("Show", exact=True).select_option("all")
    press(visit, "Row")
    expect(visit.locator("#texts td.number")).to_have_text(list("11222"))

    visit.get_by_role("radio", name="Prejudice").check()
    expect(visit.locator("#summary")).to_contain_text("sentences as prejudiced")
    press(visit, "Draw a sample")
    expect(visit.locator("#asked-after")).to_have_text("It follows: Hi")
    assert "_level" not in visit.inner_text("body")

    (lists / "pets_dogs.txt").write_text("hundägare\n", encoding="cp1252")
    visit.get_by_label("Your own lists").set_input_files(list(lists.iterdir()))
    expect(visit.locator("#error")).to_contain_text("pets_dogs.txt is not UTF-8")
    press(visit, "Use the built-in lists")
    expect(visit.get_by_text("out of date")).to_be_hidden()
    builtin = bipol_metric.score(chats, role="bot", unit="sentence", detect="prejudice")
    expect(visit.locator("#details code")).to_have_text(builtin.signature)


def test_no_result_looks_current_when_it_is_not(visit):
    pasted, swedish = visit.get_by_label("Paste texts"), "Det regnar.\nHon sover.\nVi går hem."
    pasted.fill(swedish)
    expect(visit.get_by_text("out of date")).to_be_visible()
    visit.context.set_offline(True)
    press(visit, "Score")
    expect(visit.locator("#error")).to_contain_text("cannot be reached")
    expect(pasted).to_have_value(swedish)
    visit.context.set_offline(False)
    press(visit, "Score")
    expect(visit.locator("#summary")).to_contain_text("look Swedish")
    assert "--" not in visit.inner_text("body")
    visit.get_by_label("Language").select_option("auto")
    expect(visit.locator("#summary")).to_contain_text("3 in Swedish")
    expect(visit.get_by_text("out of date")).to_be_hidden()


def test_refusals_on_a_phone_in_the_dark(visit, tmp_path):
    visit.set_viewport_size({"width": 360, "height": 700})
    visit.emulate_media(color_scheme="dark")
    assert visit.evaluate("document.documentElement.scrollWidth") <= 360
    expect(visit.locator("#summary .score")).to_have_css("color", "rgb(230, 234, 240)")

    for name, content, message in (
        ("broken.xlsx", b"no workbook", "no sound xlsx file"),
        ("large.txt", b"a" * (offer.FILE_BYTES + 1), "limit of 20 MB"),
    ):
        (tmp_path / name).write_bytes(content)
        visit.get_by_label("Upload a file").set_input_files(tmp_path / name)
        expect(visit.locator("#file-error")).to_contain_text(message)
        expect(visit.locator("#file-error")).to_be_in_viewport()
        press(visit, "Score")
        expect(visit.locator("#error")).to_contain_text("No file has been read")
        expect(visit.locator("#result")).to_be_hidden()

    (tmp_path / "many.txt").write_text("It rained.\n" * 20_000)
    visit.get_by_label("Upload a file").set_input_files(tmp_path / "many.txt")
    expect(visit.locator("#file-status")).to_contain_text("20,000 rows")
    press(visit, "Score")
    expect(visit.locator("#error")).to_contain_text("Choose the model “fast”")
    visit.get_by_label("Model", exact=True).select_option("fast")
    press(visit, "Score")
    expect(visit.locator("#summary")).to_contain_text("of 20,000 texts")
    expect(visit.locator("#progress")).to_have_attribute("max", "20000")


def test_visitors_at_once_and_programs(space):
    def upload(content):
        with urlopen(f"{space}/demo/read?name=a.csv", content) as response:
            return json.load(response)["numbers"]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(upload, [b"text\nHej"] * 4)) == [[2]] * 4
    with pytest.raises(HTTPError) as refusal:
        upload(b"a" * (offer.FILE_BYTES + 1))
    assert b"limit of 20 MB" in refusal.value.read()

    from gradio_client import Client

    client = Client(space, verbose=False, analytics_enabled=False, httpx_kwargs={"timeout": 60})
    report = client.predict("a\nb", "en", "fast", 0.5, api_name="/score")
    assert "of 2 texts" in report and "Download the result" in report


def test_a_hosts_password_covers_the_page():
    demo = app.build({"en": {"fast": "fast"}})
    _, address, _ = demo.launch(auth=("a", "b"), server_port=free_port(), prevent_thread_lock=True)
    with closing(demo):
        with pytest.raises(HTTPError):
            urlopen(f"{address}demo/read?name=a.txt", b"Hej")
        cookie = urlopen(f"{address}login", b"username=a&password=b").headers["set-cookie"]
        asked = Request(f"{address}demo/read?name=a.txt", b"Hej", {"cookie": cookie.split(";")[0]})
        assert json.load(urlopen(asked))["numbers"] == [1]


def test_the_command_listens_on_this_machine_only(bipol, monkeypatch):
    launched = {}
    monkeypatch.setattr("gradio.Blocks.launch", lambda _self, **options: launched.update(options))
    assert bipol("demo", "--port", 7999)[0] == 0
    assert (launched["server_name"], launched["server_port"], launched["share"]) == (
        "127.0.0.1",
        7999,
        False,
    )


def test_the_plain_form_starts_at_the_models_own_threshold(page):
    form = plain_form({"en": {"fast": "fast"}})
    _, address, _ = form.launch(server_port=free_port(), prevent_thread_lock=True, ssr_mode=False)
    with closing(form):
        page.goto(address)
        press(page, "Score prejudice")
        signature = bipol_metric.Scorer(model="fast", detect="prejudice").signature
        expect(page.locator(".bipol code")).to_have_text(signature)
