import pytest
from reading_support import texts_and_warnings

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
