import unicodedata

import numpy as np
import pytest
from hypothesis import given
from support import odd_texts, write_lexicon

from bipol_metric import BipolError
from bipol_metric.lexicon.load import load_lexicon
from bipol_metric.text.packed import PackedTexts
from bipol_metric.text.tokens import fold

HEADER = "# bipol patterns 1"
SETS = ["or = (a|an|or)(|s)", "person = man | men", "person = old friend(|s)", "hashtag = no | ban"]
LISTS = {
    "gender_female": ["kvinn<or>", "*kärring(|ar)", "kvinno*"],
    "gender_male": ["man", "men"],
    "racial_black": ["black [(|young) <person>]", "[(i'm|he is) (|not)] black"],
    "racial_white": ["[the] white [($|.)]", "[$] whites"],
}


def write(folder, lists=LISTS, sets=SETS):
    write_lexicon(folder, {name: [HEADER, *lines] for name, lines in lists.items()})
    (folder / "sets.list").write_text("\n".join([HEADER, *sets]), encoding="utf-8")
    (folder / "ignore.list").write_text(f"{HEADER}\nblack [and blue]\n*skottkärring", "utf-8")
    return folder


@pytest.fixture(scope="module")
def patterns(tmp_path_factory):
    return load_lexicon(write(tmp_path_factory.mktemp("patterns")))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Kvinnors kvinn", [("kvinnors", "Kvinnors")]),
        ("black young men", [("black", "black"), ("men", "men")]),
        ("black old friends, black old cars, black young", [("black", "black")]),
        ("I’m not Black", [("black", "Black")]),
        ("he is black and blue", []),
        ("the white car, the white", [("white", "white")]),
        ("Whites and whites", [("whites", "Whites")]),
        ("❤️ Idiotkärringar!", [("kärringar", "Idiotkärringar")]),
        ("satka\u0308rring", [("kärring", "satka\u0308rring")]),
        ("KVINNOHAT", [("kvinno", "KVINNOHAT")]),
        ("skärring byggskottkärring", []),
        ("a #NoBlackMen man", [("black", "Black"), ("men", "Men"), ("man", "man")]),
        ("#banmen #black_man", [("men", "men"), ("black", "black"), ("man", "man")]),
        ("#mental banmen example.org/#banmen", []),
    ],
)
def test_the_group_word_is_reported_where_it_stands(patterns, text, expected):
    assert [(m.term, text[m.start : m.end]) for m in patterns.find(text)] == expected


@given(odd_texts("the", "white", "whites", "black", "he is", "men", "satKÄRRING", "#NoMen", "."))
def test_a_text_is_matched_as_if_it_were_alone(patterns, texts):
    chosen = np.arange(len(texts))[len(texts) // 3 :]
    found = zip(*patterns.match(PackedTexts(texts), chosen, with_offsets=True), strict=True)
    matches = [(text, *patterns.terms[term], start, end) for text, term, start, end in found]
    assert matches == [(at, *match) for at in chosen for match in patterns.find(texts[at])]
    assert all(term in fold(texts[at][start:end]) for at, _, _, term, start, end in matches)


def test_normal_form_changes_no_compound(patterns):
    text = "ÅSAS HÄXKÄRRING, kvinnoöde"
    assert (
        [m.term for m in patterns.find(unicodedata.normalize("NFD", text))]
        == [m.term for m in patterns.find(text)]
        == ["kärring", "kvinno"]
    )


def test_without_the_header_every_line_is_literal(tmp_path):
    lists = {"gender_female": ["b*tch", "(s)he", "[her]"], "gender_male": ["man"]}
    lexicon = load_lexicon(write_lexicon(tmp_path, lists))
    assert [m.term for m in lexicon.find("b*tch she her (s)he #BanMan")] == ["b*tch", "(s)he"]


def test_a_context_is_part_of_the_signature(patterns, tmp_path):
    assert load_lexicon(write(tmp_path / "same")).digest == patterns.digest
    other = write(tmp_path / "other", sets=[*SETS[:3], "person = lad", SETS[3]])
    assert load_lexicon(other).digest != patterns.digest


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("black [<nobody>]", "uses <nobody>"),
        ("black (a|b", "stray '\\('"),
        ("black|brown", "stray '\\|'"),
        ("[a] [black]", "no letter"),
        ("a [black] b [c] d", "is not `\\[words before"),
        ("bl*ck", "only at one end"),
        ("(|black)", "no letter"),
        ("(a|b|c|d)" * 12, "over 20,000"),
        ("# bipol patterns 2", "needs a newer bipol"),
    ],
)
def test_a_bad_pattern_is_named(tmp_path, line, message):
    with pytest.raises(BipolError, match=f"racial_black.txt, line 2: .*{message}"):
        load_lexicon(write(tmp_path, LISTS | {"racial_black": [line]}))


@pytest.mark.parametrize("line", ["loop = <loop>", "or = en", "just words"])
def test_a_bad_set_is_named(tmp_path, line):
    with pytest.raises(BipolError, match=r"sets\.list, line 6"):
        load_lexicon(write(tmp_path, sets=[*SETS, line]))
