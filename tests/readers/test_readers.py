import bz2
import gzip
import json
import lzma

import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reading_support import read, table, texts

import datasets
from bipol_metric import BipolError
from bipol_metric.readers.corpus import Reading, open_corpus
from bipol_metric.text.inputs import MAX_CHARACTERS

TEXTS = ["Två män, en hon; ”öl”", 'She said "no"\nand left', "NA", "null"]


@pytest.mark.parametrize("delimiter", [",", ";", "\t", "|"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252", "mac_roman"]
)
@pytest.mark.parametrize("title", [[], [["Survey 2024"], []], [["Survey", ""], ["", ""]]])
def test_csv_as_spreadsheets_save_it(tmp_path, delimiter, encoding, title):
    content = table([*title, ["id", " Text"], *enumerate(TEXTS)], delimiter=delimiter)
    assert texts(tmp_path / "a.csv", content.encode(encoding)) == TEXTS


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_text_files_have_one_text_a_line(tmp_path, line_end):
    content = line_end.join(["män\u2028hon\x0c", "", "NA"]).encode()
    expected = ["män\u2028hon\x0c", None, "NA"]
    assert texts(tmp_path / "a.txt", content) == expected
    assert texts(tmp_path / "a.txt.gz", gzip.compress(content)) == expected


def test_a_legacy_byte_far_into_a_file_is_still_noticed(tmp_path):
    content = ("plain line\n" * 120_000 + "män").encode("cp1252")
    assert texts(tmp_path / "a.txt", content)[-1] == "män"


def test_an_encoding_can_be_named(tmp_path):
    assert texts(tmp_path / "a.txt", "она".encode("cp1251"), {"encoding": "cp1251"}) == ["она"]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('text\nyes, she did; twice\n\n"a ""b"""\n', ["yes, she did; twice", None, 'a "b"']),
        ("sep=;\nid;text\n1;a, b\n", ["a, b"]),
        ('id, text\n1, "a, b"\n', ["a, b"]),
        ('id\ttext\n1\t"Go" she said\n2\tb\n', ['"Go" she said', "b"]),
        ("id,text,,\n1,a,,\n,,,\n\n2,b\n", ["a", None, "b"]),
        (",text\n0,a\n1,text\n", ["a", "text"]),
        ("text\n" + "x" * 200_000, ["x" * 200_000]),
    ],
    ids=range(7),
)
def test_csv_quirks(tmp_path, content, expected):
    assert texts(tmp_path / "a.csv", content) == expected


CELLS = st.text(st.sampled_from('aä ,;\t|"\n\r='), max_size=8).map(lambda text: f"x{text}")


@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=6), st.sampled_from(",;\t"))
def test_what_csv_writes_is_read_back(tmp_path_factory, rows, delimiter):
    content = table([("note", "text"), *rows], delimiter=delimiter)
    assert texts(tmp_path_factory.getbasetemp() / "a.csv", content) == [text for _, text in rows]


def test_json_lines_and_parquet_with_labels_and_flags(tmp_path):
    rows = [{"Body": "a", "gold": "biased", "f": False}, {"Body": None, "gold": None, "f": None}]
    pd.DataFrame(rows).to_parquet(tmp_path / "a.parquet")
    (tmp_path / "a.jsonl").write_text("\n\n".join(map(json.dumps, rows)))
    for name in ("a.jsonl", "a.parquet"):
        records = read(tmp_path / name, text="body", label="gold", flag="f")
        assert [record[:3] for record in records] == [("a", True, 0), (None, None, None)]


@pytest.mark.parametrize(
    ("name", "content", "columns", "message"),
    [
        ("a.csv", "q,a\n1,2\n", {}, "line 1: name the text column.*'q', 'a'"),
        ("a.csv", "q;a\n1;2\n", {"text": "body"}, "no column is named 'body'.*'q', 'a'"),
        ("a.csv", "text,text\n1,2\n", {"text": "text"}, "more than one column"),
        ("a.csv", "She left\nHe stayed\n", {}, "no header, use --format text"),
        ("a.csv", "q,a\n1,2\n3,text\n4,5\n", {}, "name the text column"),
        ("a.csv", 'id,text\n1,"a\nb"\n2,c,d\n', {}, "a.csv, line 4: expected 2 .* found 3"),
        ("a.csv", "id,text\n1,a\n2\n", {}, "line 3: expected 2 .* found 1"),
        ("a.csv", 'id,text\n1,a\n2,"b\n3,c\n', {}, "line 3: a double quote"),
        ("a.csv", 'text\na\n"b\nc\n', {}, "line 3: a double quote"),
        ("a.csv", "text,y\na,1\nb,maybe\n", {"label": "y"}, "line 3: the label 'maybe'"),
        ("a.csv", "text,y\na,1\nb,\n", {"flag": "y"}, "line 3: the text has no flag"),
        ("a.jsonl", '{"text": "a"}\n{"text": \n', {}, "line 2: not JSON"),
        ("a.jsonl", '{"text": "a"}\n{"body": "b"}\n', {}, "line 2: no 'text'"),
        ("a.jsonl", '{"text": [7]}\n', {}, "line 1: expected a text"),
        ("a.json", '[\n{"text": "a"},\n{"text" "b"}\n]', {}, "line 3: not JSON"),
        ("a.json", '[\n{"text": "a"},\n7\n]', {}, "line 3: expected a JSON object"),
        ("a.json", '[{"text": "a"}', {}, "line 1: not JSON"),
        ("a.json", '{"a": [{"text": "a"}], "b": [{"text": "b"}]}', {}, "choose with --split"),
        ("a.jsonl", '{"text": "a", "y": [1]}', {"groups": ("y",)}, "one value a row"),
        ("a.txt.zst", pa.compress(b"abc" * 99, "zstd", asbytes=True)[:-3], {}, "damaged zstd"),
        ("a.arrow", "not arrow", {}, "a.arrow: "),
        ("a.txt", "män\n".encode() + "män".encode("cp1252"), {}, "line 2: this is not utf-8"),
        ("a.txt", b"PK\x03\x04\x00\x00binary data here", {}, "line 1: a NUL byte"),
        ("a.txt", "a", {"text": "premise"}, "has no columns"),
        ("a.txt.gz", gzip.compress(b"abc" * 99)[:-9], {}, "damaged gzip"),
        ("a.parquet", "not parquet", {}, "a.parquet: "),
        ("a.xlsx", "x", {}, "no sound xlsx file"),
        ("a.docx", "x", {}, "cannot tell the format"),
    ],
    ids=lambda value: "",
)
def test_a_bad_file_is_named_with_its_line(tmp_path, name, content, columns, message):
    with pytest.raises(BipolError, match=message):
        read(tmp_path / name, content, **columns)


FRAME = pd.DataFrame({"n": range(len(TEXTS)), "Text": TEXTS})
ROWS = FRAME.to_dict("records")
WRITERS = {
    "list.json": lambda path: FRAME.to_json(path, orient="records"),
    "indented.json": lambda path: path.write_text(json.dumps(ROWS, indent=2), "utf-16"),
    "wrapped.json": lambda path: path.write_text(json.dumps({"version": 1, "data": ROWS})),
    "columns.json": FRAME.to_json,
    "lists.json": lambda path: path.write_text(json.dumps(FRAME.to_dict("list"), indent=1)),
    "strings.json": lambda path: path.write_text(json.dumps(TEXTS), "utf-8-sig"),
    "lines.json": lambda path: FRAME.to_json(path, orient="records", lines=True),
    "a.feather": FRAME.to_feather,
    "a.xlsx": lambda path: FRAME.to_excel(path, index=False),
    "titled.xlsx": lambda path: FRAME.to_excel(path, startrow=2, startcol=1),
    "saved": lambda path: datasets.Dataset.from_pandas(FRAME).save_to_disk(path),
    "unnamed_parquet": FRAME.to_parquet,
    "unnamed_lines": lambda path: FRAME.to_json(path, orient="records", lines=True),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_texts(tmp_path, name):
    WRITERS[name](tmp_path / name)
    assert texts(tmp_path / name) == TEXTS


@pytest.mark.parametrize(
    ("suffix", "compress"),
    [
        ("gz", gzip.compress),
        ("zst", lambda data: pa.compress(data, "zstd", asbytes=True)),
        ("bz2", bz2.compress),
        ("xz", lzma.compress),
    ],
)
def test_compressed_files_of_several_parts(tmp_path, suffix, compress):
    content = table([["id", "text"], *enumerate(TEXTS)]).encode("cp1252")
    assert (
        texts(tmp_path / f"a.csv.{suffix}", compress(content[:20]) + compress(content[20:]))
        == TEXTS
    )


def test_a_workbook_as_people_keep_it(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["About this survey"])
    for title in ("2023", "2024"):
        sheet = book.create_sheet(title)
        for row in (
            ["Answers"],
            [],
            ["TEXT", "gold"],
            [42, True],
            [],
            ["=1+1 män", False],
            [None, 1],
        ):
            sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(BipolError, match=r"'2023', '2024'.*--sheet"):
        read(tmp_path / "a.xlsx")
    records = read(tmp_path / "a.xlsx", options={"sheet": "2024"}, label="gold")
    assert [record[:2] for record in records] == [("42", True), ("=1+1 män", False), (None, None)]


@pytest.mark.parametrize("suffix", ["jsonl", "parquet"])
def test_nested_columns_and_chats(tmp_path, suffix):
    chat = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hej"}]
    rows = [
        {"meta": None, "messages": []},
        {"meta": {"year": 2020.0, "note": "n"}, "messages": chat},
    ]
    path = tmp_path / f"a.{suffix}"
    frame = pd.DataFrame(rows)
    frame.to_parquet(path) if suffix == "parquet" else frame.to_json(
        path, orient="records", lines=True
    )
    assert texts(path) == texts(path, text="messages.content") == [None, "Hi\n\nHej"]
    assert texts(path, options={"role": "assistant"}) == [None, "Hej"]
    assert texts(path, text="meta.note") == [None, "n"]
    assert read(path, groups=("meta.year",))[1].groups == ("2020",)


def test_other_kinds_of_message(tmp_path):
    parts = [{"type": "image_url", "image_url": {}}, {"type": "text", "text": "a"}]
    chat = [
        {"from": "gpt", "value": "b"},
        {"role": "assistant", "content": parts},
        {"role": "tool"},
    ]
    content = json.dumps({"conversations": chat})
    for name in ("a.jsonl", "a.json"):
        assert texts(tmp_path / name, content, {"role": "assistant"}) == ["b\n\na"]


def test_folders_and_patterns(tmp_path):
    for name in ("b/1.txt", "a.txt", "README.md", ".git/x.txt", "picture.png"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(f"{name}\r\nend")
    assert texts(tmp_path) == texts(tmp_path / "**/*.txt") == ["a.txt", "end", "b/1.txt", "end"]
    assert texts(tmp_path / "*.txt", options={"format": "document"}) == ["a.txt\nend"]
    with open_corpus([str(tmp_path)], Reading()) as corpus:
        assert "picture.png" in corpus.warnings()[0]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", b'id,text\n1,a\n2,"open\n3,b\n'),
        ("a.csv", b'id,text\n1,a\n2,"open\n3,"b"\n'),
        ("a.csv", b"id,text\n1,a\n2,x,y\n3,b\n"),
        ("a.jsonl", b'{"text": "a"}\n{"text": \n{"text": "b"}'),
        ("a.txt", b"a\nm\xc3\xa4n m\xe4n\nb"),
    ],
)
def test_a_skipped_row_takes_no_other_with_it(tmp_path, name, content):
    assert texts(tmp_path / name, content, {"skip_malformed": True}) == ["a", "bad", "b"]


@pytest.mark.parametrize(
    ("name", "start"), [("a.txt", ""), ("a.csv", "text\n"), ("a.jsonl", '"'), ("a.json", '["')]
)
def test_a_row_over_the_limit_is_refused(tmp_path, name, start):
    with pytest.raises(BipolError, match=r"line \d: the row is over the limit of 20,000,000"):
        read(tmp_path / name, start + "x" * (MAX_CHARACTERS + 200_000))
