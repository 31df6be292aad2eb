import unicodedata
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import write_lexicon

from bipol_metric.lexicon.load import load_lexicon
from bipol_metric.text.tokens import token_keys, tokenise


@pytest.fixture(scope="module")
def find(tmp_path_factory):
    lists = {
        "gender_female": ["woman", "she", "Frau Straße"],
        "gender_male": ["man", "män"],
        "gender_trans": ["trans woman", "woman of some standing", "lgbt+"],
        "racial_black": ["black woman", "african american", "i'm black"],
        "racial_white": ["white woman"],
    }
    folder = write_lexicon(tmp_path_factory.mktemp("matching"), lists)
    (folder / "ignore.list").write_text("man made")
    return load_lexicon(folder).find


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Woman", ["Woman"]),
        ('(she),"MAN"…_woman_', ["she", "MAN", "woman"]),
        ("the woman's, she’ll", ["woman", "she"]),
        ("womanly human shed man2 mån manöver människa", []),
        ("ma\u0308n och MÄN", ["ma\u0308n", "MÄN"]),
        ("ﬃ İİ 😀 ｓｈｅ ❤️woman", ["ｓｈｅ", "woman"]),
        ("wo\u00adman she\u200bman", ["wo\u00adman", "she", "man"]),
        ("FRAU STRASSE", ["FRAU STRASSE"]),
        ("African-American, african\n american", ["African-American", "african\n american"]),
        ("African. American, african - american, african\n\namerican", []),
        ("I’m black, Iʼm black", ["I’m black", "Iʼm black"]),
        ("LGBT+ and LGBT", ["LGBT+"]),
        ("a trans woman", ["trans woman"]),
        ("trans woman of some standing", ["woman of some standing"]),
        ("a black woman", ["black woman", "woman"]),
        ("a man-made man", ["man"]),
    ],
)
def test_offsets_point_at_whole_terms_in_the_original(find, text, expected):
    assert [text[match.start : match.end] for match in find(text)] == expected


def test_decomposed_letters_give_the_same_term(find):
    assert [match.term for match in find("ma\u0308n")] == ["män"]


PIECES = ["trans", "woman", "black", "man", "män", "made", " ", " ", "-", "'", ".", "\n", "\u0308"]
TEXTS = st.lists(st.sampled_from(PIECES) | st.characters(), max_size=25).map("".join)


@given(TEXTS)
def test_matches_spell_their_term_and_never_overlap_within_an_axis(find, text):
    def keys(phrase):
        return [token.key for token in tokenise(phrase)]

    matches = find(text)
    assert all(keys(text[match.start : match.end]) == keys(match.term) for match in matches)
    for axis in ("gender", "racial"):
        on_axis = [match for match in matches if match.axis == axis]
        assert all(first.end <= second.start for first, second in pairwise(on_axis))


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_case_and_normal_form_change_no_term(find, text):
    forms = (text, text.upper(), *(unicodedata.normalize(form, text) for form in ("NFC", "NFD")))
    assert len({tuple(match.term for match in find(form)) for form in forms}) == 1


def test_huge_words_and_floods_of_terms(find):
    assert find("a" * 1_000_000 + "\u00ad" * 100_000 + " " * 100_000) == []
    assert len(find("she " * 20_000)) == 20_000


PLAIN = st.text(st.sampled_from("aZ9åÉü -_'`’‘“—.\n\r\t"), max_size=20)


@settings(max_examples=500)
@given(PLAIN | TEXTS)
def test_the_quick_way_to_tokens_agrees_with_the_full_one(text):
    assert token_keys(text) == [token.key for token in tokenise(text)]
