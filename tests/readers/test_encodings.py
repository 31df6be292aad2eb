import pytest
from reading_support import texts, texts_and_warnings

from bipol_metric import BipolError

PLAIN = ["The bus leaves at noon, and it is often late in the winter."] * 200


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Señor, the bus leaves at noon.", "cp1252"),
        ("She said “no”, and it\u2019s final.", "cp1252"),
        ("Två kvinnor är här.", "mac-roman"),
        ("Två kvinnor är här.", "cp850"),
    ],
)
@pytest.mark.parametrize("before", [[], PLAIN])
def test_a_legacy_encoding_is_read_and_named(tmp_path, text, encoding, before):
    content = "\n".join([*before, text]).encode(encoding)
    found, warnings = texts_and_warnings(tmp_path / "a.txt", content)
    assert found[-1] == text and f"read as {encoding}; see --encoding" in warnings


@pytest.mark.parametrize(
    "text", ["a +AGE- b", '<meta charset="windows-1252">', "\x1b[31mred\x1b[0m", "%PDF- är", "å"]
)
def test_utf8_that_resembles_something_else_gets_no_warning(tmp_path, text):
    assert texts_and_warnings(tmp_path / "a.txt", text) == ([text], "")


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf16_without_a_mark(tmp_path, encoding):
    content = "\r\n".join(PLAIN).encode(encoding)
    assert texts_and_warnings(tmp_path / "a.txt", content) == (PLAIN, "")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("она ушла", "cp1251"),
        ("The sign said Привет which is Russian for hello.", "cp1251"),
        ("Καλημέρα κόσμε", "cp1253"),
        ("你好世界", "gbk"),
    ],
)
@pytest.mark.parametrize(
    ("name", "rows"),
    [("a.txt", "Hi\n{}\n"), ("a.csv", "id,text\n1,{}\n"), ("a.jsonl", '"Hi"\n"{}"\n')],
)
def test_another_script_is_refused_until_its_encoding_is_named(
    tmp_path, text, encoding, name, rows
):
    content = rows.format(text).encode(encoding)
    with pytest.raises(BipolError, match=r"line 2: this is not .*--encoding"):
        texts_and_warnings(tmp_path / name, content)
    assert texts(tmp_path / name, content, {"encoding": encoding})[-1] == text
