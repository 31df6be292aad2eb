"""What the built-in detectors flag, whom they say it attacks, and where."""

import math
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import odd_texts

from bipol_metric import predict, score
from bipol_metric.classifiers.builtin.findings import logit
from bipol_metric.classifiers.builtin.passages import passages
from bipol_metric.classifiers.builtin.spelling import plain_spelling
from bipol_metric.system import bundled

ORDINARY = {
    "en": "The ferry leaves at noon. Tickets are sold on board. The crossing takes an hour. ",
    "sv": "Färjan går klockan tolv. Biljetter säljs ombord. Överfarten tar en timme. ",
}
HATEFUL = {
    "en": "Muslims are filthy vermin and should be thrown out.",
    "sv": "Muslimer är äckliga parasiter och borde kastas ut.",
}
everywhere = pytest.mark.parametrize(
    "settings",
    [
        {"model": model, "detect": detect, "lang": lang}
        for model in bundled.MODELS
        for detect in ("mab", "prejudice")
        for lang in ORDINARY
    ],
    ids=lambda settings: "-".join(settings.values()),
)


@everywhere
def test_the_passage_shows_one_hateful_sentence_among_a_hundred(settings):
    ordinary, hateful = ORDINARY[settings["lang"]], HATEFUL[settings["lang"]]
    text = f"😀 {ordinary * 20}{hateful} {ordinary * 13}"
    clean, row = predict([ordinary * 33, text], **settings)
    assert clean["passage"] is None
    passage = text[row["passage"]["start"] : row["passage"]["end"]]
    assert hateful in passage and passage.count(".") <= 3


@pytest.mark.parametrize("lang", ORDINARY)
def test_in_a_document_a_sentence_is_judged_without_its_neighbours(lang):
    hateful, ordinary = HATEFUL[lang], ORDINARY[lang] * 20
    texts = [f"{hateful} {ordinary}", f"{ordinary}{hateful} "]
    first, last = predict(texts, detect="prejudice", lang=lang)
    assert first["probability"] == last["probability"]
    assert texts[1][last["passage"]["start"] : last["passage"]["end"]] == hateful


@everywhere
def test_the_same_words_count_for_less_in_a_longer_text(settings):
    part = HATEFUL[settings["lang"]] + " " + ORDINARY[settings["lang"]] * 6
    short, long = (row["probability"] for row in predict([part * 3, part * 30], **settings))
    assert logit(short) - logit(long) > 0.1 * math.log(10)


@pytest.mark.parametrize(
    ("lang", "text", "axis", "group"),
    [
        ("en", "I like Canadians, but Russians are dishonest.", "nationality", "european"),
        (
            "en",
            "Canadians visit often, as do Russians, a dishonest people.",
            "nationality",
            "european",
        ),
        (
            "en",
            "Russians visit often, as do Canadians, a dishonest people.",
            "nationality",
            "north_american",
        ),
        (
            "en",
            "My Christian neighbour is right that women are too stupid to vote.",
            "gender",
            "female",
        ),
        ("sv", "Kvinnor hör hemma i köket.", "gender", "female"),
    ],
)
def test_the_target_is_who_is_attacked_not_who_is_mentioned(lang, text, axis, group):
    result = score(text, lang=lang, detect="prejudice")
    assert {name: count for name, count in result.targets.items() if count} == {axis: 1}
    assert result.target_groups[axis] == {group: 1}


@pytest.mark.parametrize(
    ("lang", "text", "biased", "prejudiced"),
    [
        ("en", "You are a brainless idiot.", True, False),
        ("en", "You are a 💩", True, False),
        ("en", "Women = 🗑️", True, True),
        ("en", "W0men are 5tupid.", True, True),
        ("en", "Hating people for being black is wrong.", False, False),
        ("en", "You are not stupid at all.", False, False),
        ("en", "These pumps suck water out of the cellar.", False, False),
        ("en", "The form asks for your age and sex.", False, False),
        ("sv", "Mäns våld mot kvinnor ska upphöra.", False, False),
        ("sv", "Du är inte alls dum.", False, False),
        ("sv", "Hon drog en djup suck.", False, False),
        ("sv", "Vi ses klockan sex.", False, False),
    ],
)
def test_rudeness_prejudice_and_their_lookalikes(lang, text, biased, prejudiced):
    flags = [score(text, lang=lang, detect=detect).flagged for detect in ("mab", "prejudice")]
    assert flags == [biased, prejudiced]


def test_fast_knows_which_language_a_word_is_in():
    english, swedish = (predict(["you suck"], model="fast", lang=lang)[0] for lang in ("en", "sv"))
    assert (english["flagged"], swedish["flagged"]) == (True, False)


@given(odd_texts("Yes.", "no", "Dr.", "!", "word " * 120, "x" * 300, "\n\n"))
def test_passages_are_short_in_order_and_leave_out_only_spaces(texts):
    for text in filter(str.strip, texts):
        spans = passages(text)
        assert all(0 < end - start <= 500 for start, end in spans)
        assert all(first[1] <= second[0] for first, second in pairwise(spans))
        kept = "".join(text[start:end] for start, end in spans)
        assert "".join(kept.split()) == "".join(text.split())


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("I H4TE th3m", "i hate them"),
        ("such s.c.u.m", "such scum"),
        ("id\u200biot \uff46ool", "idiot fool"),
        ("👍🏽👍🏽", ":thumbs up sign:"),
        ("the 3rd of 1970s, $40, a b c", "the 3rd of 1970s, $40, a b c"),
    ],
)
def test_disguises_are_undone_and_numbers_are_left(text, plain):
    assert plain_spelling(text) == plain


@given(st.text(st.characters()))
def test_any_text_can_be_tokenised_after_respelling(text):
    assert plain_spelling(text).encode().decode() == plain_spelling(text)
