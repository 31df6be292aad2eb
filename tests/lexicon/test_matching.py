import unicodedata
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import odd_texts, write_lexicon

from bipol_metric.lexicon.load import load_lexicon
from bipol_metric.lexicon.match import Lexicon
from bipol_metric.lexicon.scan import Scanner
from bipol_metric.text.packed import PackedTexts
from bipol_metric.text.tokens import tokenise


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


def test_more_rival_terms_than_tokens():
    runs = {("a",) * size: "a" * size for size in range(1, 6)}
    lexicon = Lexicon({"one": {"x": runs, "y": {("b",): "b"}}})
    assert [match.term for match in lexicon.find("a " * 5002)] == ["aaaaa"] * 1000 + ["aa"]


def plain_matches(lexicon, text):
    """Every phrase at every place; then the longest, and the leftmost, take their tokens."""
    tokens = list(tokenise(text))
    candidates = sorted(
        (-len(" ".join(phrase)), first, first + len(phrase), phrase)
        for phrase in lexicon.entries
        for first in range(len(tokens))
        if tuple(token.key for token in tokens[first : first + len(phrase)]) == phrase
    )
    taken, matches = set(), []
    for _, first, stop, phrase in candidates:
        for axis, entries in lexicon.entries[phrase].items():
            if taken.isdisjoint(wanted := {(axis, index) for index in range(first, stop)}):
                taken |= wanted
                span = tokens[first].start, tokens[stop - 1].end
                matches += [(axis, *entry, *span) for entry in entries]
    return sorted(matches, key=lambda match: (match[3], match[:2]))


WORDS = ["a", "B", "män", "Åsa", "straße", "ΣΟΦΟΣ", "猫", "9", "overeightbytes", "overeightbytez"]
MARKS = ["'", "’", "-", "\u2010", "+", "—", "…", "😀"]
PHRASES = st.builds(
    lambda word, rest: tuple(token.key for token in tokenise(" ".join([word, *rest]))),
    st.sampled_from(WORDS),
    st.lists(st.sampled_from(WORDS[:3] + MARKS), max_size=2),
)
LISTS = st.lists(PHRASES, min_size=1, max_size=4).map(lambda ps: {p: " ".join(p) for p in ps})
AXES = st.fixed_dictionaries({"x": LISTS, "y": LISTS})
ANY_TEXTS = odd_texts(*WORDS, *WORDS[:3] * 4, *MARKS)


@settings(max_examples=150)
@given(AXES, AXES, st.lists(PHRASES, max_size=1), ANY_TEXTS)
def test_the_batch_matcher_agrees_with_a_plain_one(first, second, ignored, texts):
    lexicon = Lexicon({"one": first, "two": second}, ignored)
    found = zip(
        *lexicon.match(PackedTexts(texts), np.arange(len(texts)), with_offsets=True), strict=True
    )
    assert [(text, *lexicon.terms[term], start, end) for text, term, start, end in found] == [
        (index, *match)
        for index, text in enumerate(texts)
        for match in plain_matches(lexicon, text)
    ]


def test_every_common_character_is_split_as_the_tokeniser_splits_it():
    texts = [f"a{chr(code)}b {chr(code)}" for code in [*range(0x600), *range(0x1E00, 0x2200)]]
    keys = {token.key for text in texts[::2] for token in tokenise(text)}
    scanner = Scanner(sorted(keys))
    tokens = scanner.scan(PackedTexts(texts), np.arange(len(texts)), with_offsets=True)
    known = np.flatnonzero(tokens.codes)
    owners = tokens.texts[np.searchsorted(tokens.firsts, known, "right") - 1]
    found = zip(owners, *tokens.offsets[known].T, tokens.codes[known], strict=True)
    assert sorted(found) == [
        (index, token.start, token.end, scanner.codes[token.key])
        for index, text in enumerate(texts)
        for token in tokenise(text)
        if token.key in scanner.codes
    ]
