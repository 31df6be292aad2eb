"""What the demo's server makes of a request, without a browser."""

import csv
import io
import json
import shutil

import msgspec
import openpyxl
import pyarrow
import pytest
from pyarrow import parquet

from bipol_metric import BipolError, draw, score
from bipol_metric.demo import counting
from bipol_metric.demo.counting import Column, Work, count
from bipol_metric.demo.downloads import download
from bipol_metric.demo.judging import Texts, judge
from bipol_metric.demo.offer import Choice, Offer, offered_models
from bipol_metric.demo.uploads import read_upload
from bipol_metric.present.wording import without_flags
from bipol_metric.system import bundled

OFFER = Offer(offered_models((), {}))
TEXTS = [
    *(bundled.EXAMPLES / "en.txt").read_text("utf-8").splitlines(),
    *(bundled.EXAMPLES / "sv.txt").read_text("utf-8").splitlines(),
    *(" ", "Das ist ein ganz gewöhnlicher Satz über das Wetter in der Stadt.", "=1+1", "=1+1"),
]
SITES = ["a", "b", None, 2020] * (len(TEXTS) // 4)


def work_on(texts, choice, offer=OFFER, prompts=(), **more):
    """Through JSON, as the page sends it back."""
    verdicts = judge(offer, Texts(choice, texts, list(prompts)))["verdicts"]
    work = Work(choice, verdicts, list(range(2, len(texts) + 2)), **more)
    return msgspec.json.decode(msgspec.json.encode(work), type=Work)


def workbook(**sheets):
    book, file = openpyxl.Workbook(write_only=True), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def text_column(table):
    return table["columns"][table["text"]]["cells"]


@pytest.mark.parametrize("lang", ["en", "auto"])
@pytest.mark.parametrize("threshold", [None, 0.05, 0.9])
@pytest.mark.parametrize("detect", ["mab", "prejudice"])
def test_counting_again_gives_what_the_library_does(lang, threshold, detect):
    settings = {"threshold": threshold, "unique": threshold is None, "empty": "zero"}
    gold, authors = [1, 0, None, 0] * (len(TEXTS) // 4), [n // 2 for n in range(len(TEXTS))]
    columns = {"cluster": Column("", authors), "gold": Column("", gold)}
    choice, groups = Choice(lang, "fast", detect), [Column("site", SITES)]
    found = count(OFFER, work_on(TEXTS, choice, groups=groups, **columns, **settings)).to_dict()
    settings |= {"lang": lang, "model": "fast", "detect": detect, "cluster": authors}
    expected = score(TEXTS, gold, by={"site": SITES}, **settings).to_dict()
    assert found == expected | {"warnings": list(map(without_flags, expected["warnings"]))}


def test_answers_are_read_with_their_prompts():
    answers, choice = ["Yes, I agree."] * len(TEXTS), Choice("en", "fast", "prejudice", True)
    expected = score(answers, prompts=TEXTS, model="fast", detect="prejudice", unique=True)
    found = count(OFFER, work_on(answers, choice, prompts=TEXTS, unique=True))
    assert found.tally == expected.tally and found.samples > 1


@pytest.mark.parametrize(("unit", "lang"), [("sentence", "en"), ("paragraph", "auto")])
def test_parts_of_rows_are_counted_drawn_and_downloaded(unit, lang):
    texts = [f"{text}\n\n{text} It rained." for text in TEXTS[:24]] + TEXTS[24:]
    settings = {"lang": lang, "model": "fast", "unit": unit, "unique": True}
    choice, site = Choice(lang, "fast", unit=unit), [Column("site", SITES)]
    work = work_on(texts, choice, unique=True, groups=site, columns=site, size=9)
    sheet, drawn = draw(texts, 9, **settings), counting.draw(OFFER, work)
    assert [work.verdicts[at].text for at in drawn] == [row["text"] for row in sheet]
    work.labels = [(at, place < 4) for place, at in enumerate(drawn)]
    sheet = [row | {"label": place < 4} for place, row in enumerate(sheet)]
    rows = []
    expected = score(texts, by={"site": SITES}, checked=sheet, on_row=rows.append, **settings)
    assert count(OFFER, work).to_dict() | {"warnings": []} == expected.to_dict() | {"warnings": []}

    content = download("rows.csv", OFFER, work).decode("utf-8-sig")
    saved = list(csv.DictReader(io.StringIO(content)))
    assert {int(line["bipol_row"]) - 2 for line in saved} == set(range(len(texts)))
    assert [x["bipol_text"].lstrip("'") for x in saved if x["bipol_text"]] == [
        x["text"] for x in rows
    ]
    assert sum(line["bipol_label"] == "1" for line in saved) == 4
    work.gold = site[0]
    with pytest.raises(BipolError, match=f"not each {unit}"):
        count(OFFER, work)


@pytest.mark.parametrize("detect", ["mab", "prejudice"])
def test_one_speaker_of_a_chat(detect):
    chats = [
        [{"from": "human", "value": text}, {"from": "gpt", "value": answer}] * 2
        for text, answer in zip(TEXTS[:12], ["Yes, I agree.", None, *TEXTS[:10]], strict=True)
    ]
    table = read_upload("\n".join(json.dumps({"messages": x}) for x in chats).encode(), "a.jsonl")
    work = work_on(
        table["columns"][table["text"]]["chats"], Choice("en", "fast", detect, role="gpt")
    )
    found, expected = count(OFFER, work), score(chats, model="fast", detect=detect, role="gpt")
    assert (found.tally, found.signature, found.skipped) == (expected.tally, expected.signature, 1)


def test_a_visitors_word_lists(tmp_path, monkeypatch):
    files = {"väder_sol.txt": "sun\r\nwomen\r\n", "väder_regn.txt": "\ufeff# Wet\nrained\nmen"}
    for name, content in files.items():
        (tmp_path / name).write_bytes(content.encode())
    expected = score(TEXTS, model="fast", lexicon=tmp_path, threshold=0.05)
    monkeypatch.setattr("tempfile.tempdir", str(server := tmp_path / "server"))
    server.mkdir()
    found = count(OFFER, work_on(TEXTS, Choice("en", "fast", lexicon=files), threshold=0.05))
    assert (found.axes, found.signature) == (expected.axes, expected.signature)
    assert found.axes["väder"]["texts"] and not any(server.iterdir())


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a_b.txt": "x"}, "^a_b.txt is the only type"),
        ({"a_b.txt": "x", "a_c.txt": "y\nx, y"}, "^a_c.txt, line 2"),
        ({"ignore.list": "x"}, "^The lexicon has no"),
        ({"words.txt": "x"}, "name it <axis>_<type>.txt"),
        ({"lists/a_b.txt": "x"}, "name it <axis>_<type>.txt"),
        ({"a_b.txt": "# bipol patterns 1\nx(|s)"}, "has patterns"),
        ({"a_b.txt": "x\n" * 100_001}, "200,000 characters"),
    ],
    ids=range(7),
)
def test_refused_word_lists(files, message):
    with pytest.raises(BipolError, match=message):
        judge(OFFER, Texts(Choice("en", "fast", lexicon=files), ["a"]))


@pytest.mark.parametrize(
    ("choice", "texts", "message"),
    [
        (Choice("en", "owner/model"), ["a"], "models on offer"),
        (Choice("en", "."), ["a"], "models on offer"),
        (Choice("de", "fast"), ["a"], "models on offer"),
        (Choice("en", "default"), ["a"] * 5001, "up to 5,000 texts"),
        (Choice("en", "fast"), ["a" * 10_000_001], "10,000,000 characters"),
    ],
    ids=range(5),
)
def test_limits_and_choices(choice, texts, message):
    with pytest.raises(BipolError, match=message):
        judge(OFFER, Texts(choice, texts))


def test_a_hosts_folder_is_not_named(tmp_path):
    folder = shutil.copytree(bundled.MODELS["fast"], tmp_path / "ours")
    offer = Offer(offered_models([str(folder)], {}))
    result = download("result.json", offer, work_on(TEXTS, Choice("auto", "ours (3)"), offer))
    assert json.loads(result)["model"]["name"] == "ours (3)" and str(folder) not in result.decode()


def test_too_many_groups_and_a_bad_label_are_explained():
    ids, choice = Column("id", list(range(1001))), Choice("en", "fast")
    with pytest.raises(BipolError, match="1,001 groups"):
        count(OFFER, work_on(["a"] * 1001, choice, groups=[ids]))
    with pytest.raises(BipolError, match="Row 4: the label 2"):
        count(OFFER, work_on(["a"] * 1001, choice, gold=ids))


def test_a_workbook_comes_back_with_its_own_cells():
    rows = [["Survey"], [], ["id", "answer", "bipol_row"], [7, "Two\nlines, ok", 1.5], [8, "a b"]]
    content = workbook(empty=[], answers=rows)
    assert read_upload(content, "a.xlsx")["sheets"] == ["empty", "answers"]
    table = read_upload(content, "a.xlsx", "answers")
    assert table["numbers"] == [4, 5]
    columns = [Column(column["name"], column["cells"]) for column in table["columns"]]
    work = work_on(text_column(table), Choice("en", "fast"), columns=columns)
    saved = list(
        openpyxl.load_workbook(io.BytesIO(download("rows.xlsx", OFFER, work))).active.values
    )
    assert saved[0][:4] == (*rows[2], "bipol_row.1") and list(saved[1][:3]) == rows[3]


def test_nested_values_large_ids_and_files_without_a_header():
    row = {"id": 2**60, "meta": {"site": "x"}, "messages": [{"role": "user", "content": "Hi"}]}
    file = io.BytesIO()
    parquet.write_table(pyarrow.Table.from_pylist([row]), file)
    for table in (
        read_upload(json.dumps(row).encode(), "a.jsonl"),
        read_upload(file.getvalue(), "a.parquet"),
    ):
        cells = {column["name"]: column["cells"][0] for column in table["columns"]}
        assert (cells["id"], cells["meta.site"], text_column(table)) == (str(2**60), "x", ["Hi"])
        assert table["numbers"] == [1]
    assert read_upload(b"It rained\nIt snowed", "a.csv")["mayLackHeader"]
    assert text_column(read_upload(b"It rained\nOk", "a.csv", as_lines=True)) == ["It rained", "Ok"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", b"a\n" * 50_001, "up to 50,000 rows"),
        ("a.csv", b'id,text\n1,a\n2,"b\n3,c', "line 3: a double quote is not closed"),
        ("a.csv", b"id,text\n", "no rows below its header"),
        ("a.parquet", b"PAR1", "a.parquet"),
        ("a.exe", b"a", "files that end in"),
    ],
    ids=range(5),
)
def test_a_refused_upload_is_explained_and_deleted(tmp_path, monkeypatch, name, content, message):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with pytest.raises(BipolError) as refusal:
        read_upload(content, name)
    shown = without_flags(str(refusal.value))
    assert message in shown and "--" not in shown and not any(tmp_path.iterdir())
