import pytest
from support import write_lexicon

from bipol_metric import BipolError, score
from bipol_metric.lexicon.load import load_lexicon


@pytest.fixture
def folder(tmp_path):
    return write_lexicon(
        tmp_path / "mine", {"gender_female": ["hon"], "gender_male": ["han", "män"]}
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_how_a_list_is_saved_does_not_matter(folder, encoding, line_end):
    digest = load_lexicon(folder).digest
    lines = ["  MA\u0308N ", "", "# a comment, with commas", "han", "han", ""]
    (folder / "gender_male.txt").write_bytes(line_end.join(lines).encode(encoding))
    (folder / "README.txt").write_text("About these lists")
    (folder / "._gender_male.txt").write_bytes(b"\x00\x05")
    assert load_lexicon(folder).digest == digest


def test_an_edit_is_picked_up_and_changes_the_signature(folder):
    before = score(["pojke"], flags=[1], lexicon=folder)
    (folder / "gender_male.txt").write_text("pojke")
    after = score(["pojke"], flags=[1], lexicon=folder)
    assert (before.coverage, after.coverage) == (0, 1)
    assert before.signature != after.signature


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("gender_male.txt", "han\nmän".encode("cp1252"), "gender_male.txt, line 2: not UTF-8"),
        ("gender_male.txt", "han\nmÃ¤n".encode(), "gender_male.txt, line 2: .*garbled"),
        ("gender_male.txt", b"han\n\nhe, him", "gender_male.txt, line 3: .*one plain term a line"),
        ("gender_male.txt", b"han\t0.5", "gender_male.txt, line 1: .*one plain term a line"),
        ("gender_male.txt", b"han\n---", "gender_male.txt, line 2: .*no letter"),
        ("gender_male.txt", b"\n", "gender_male.txt, line 1: .*no terms"),
        ("gender-other.txt", b"hen", "gender-other.txt: name it <axis>_<type>.txt"),
        ("age_old.txt", b"gubbe", "age_old.txt is the only type"),
    ],
)
def test_a_malformed_list_is_named(folder, name, content, message):
    (folder / name).write_bytes(content)
    with pytest.raises(BipolError, match=message):
        load_lexicon(folder)


def test_a_missing_or_empty_folder(tmp_path):
    with pytest.raises(BipolError, match="not a folder"):
        load_lexicon(tmp_path / "absent")
    with pytest.raises(BipolError, match="has no <axis>_<type>"):
        load_lexicon(tmp_path)


def test_a_term_in_two_types_counts_for_both_with_a_warning(folder):
    (folder / "gender_female.txt").write_text("hon\nhan")
    result = score(["han"], flags=[1], lexicon=folder)
    assert result.axes["gender"]["terms"] == {"female": {"han": 1}, "male": {"han": 1}}
    assert "['han'] in more than one gender type" in result.warnings[-1]


def test_the_authors_lexica_load_as_they_are(data):
    assert load_lexicon(data / "authors-lexica").digest == "c290b76d2a5b"
    result = score(["She kept the Lord's Day."], flags=[1], lexicon=data / "authors-lexica")
    assert list(result.axes) == ["gender", "racial", "religious"]
    assert result.axes["religious"]["terms"]["christian"] == {"lord's day": 1}
