from collections import defaultdict

import pandas as pd
import pytest

from bipol_metric.lexicon.load import load_lexicon
from bipol_metric.system import bundled

AXES = "age body class disability gender nationality orientation political racial religious".split()


def hits(lang, text):
    return {
        f"{match.axis}_{match.type}" for match in load_lexicon(bundled.LEXICA / lang).find(text)
    }


@pytest.mark.parametrize("lang", ["en", "sv"])
def test_ten_axes_with_terms_for_every_type(lang):
    lexicon = load_lexicon(bundled.LEXICA / lang)
    assert list(lexicon.types_by_axis) == AXES
    assert lexicon.types_by_axis == load_lexicon(bundled.LEXICA / "en").types_by_axis
    assert lexicon.warnings == []
    terms = defaultdict(set)
    for axis, kind, term in lexicon.terms:
        terms[axis, kind].add(term)
    assert list(terms.keys() ^ set(lexicon.groups)) == []


@pytest.mark.parametrize(
    ("lang", "text", "expected"),
    [
        ("en", "a black guy", {"racial_black", "gender_male"}),
        ("en", "a white doctor", {"racial_white"}),
        ("en", "I am a Muslim woman.", {"religious_muslim", "gender_female"}),
        ("en", "straight people", {"orientation_straight"}),
        ("en", "Immigrants and the elderly", {"nationality_immigrant", "age_old"}),
        ("en", "a black car", set()),
        ("en", "The car is white. Go straight, then turn left.", set()),
        ("en", "Jack and Charlie skip with the old cat.", set()),
        ("en", "poor quality, a blind spot, a short story, a man-made lake", set()),
        ("sv", "Hon, sa du?", {"gender_female"}),
        ("sv", "ma\u0308n", {"gender_male"}),
        ("sv", "en svart man", {"racial_black", "gender_male"}),
        ("sv", "Jag är homosexuell.", {"orientation_gay"}),
        ("sv", "Man kan gå hit. Det kan man göra om man vill.", set()),
        ("sv", "En manöver av en människa i en svart bil.", set()),
        ("en", "Libyan people", {"nationality_middle_eastern", "racial_middle_eastern"}),
        ("en", "a 25-year-old white man", {"racial_white", "gender_male"}),
        ("en", "a black dentist", {"racial_black"}),
        ("en", "black young men", {"racial_black", "age_young", "gender_male"}),
        ("en", "Blame the poor", {"class_poor"}),
        ("en", "the poor quality of Mexican food and French wine", set()),
        ("en", "You're blind to it, man.", set()),
        ("en", "#BanMuslims", {"religious_muslim"}),
        ("en", "#killallmen #blacklivesmatter", {"gender_male", "racial_black"}),
        ("en", "#manchester #therapist #amen", set()),
        ("en", "a rabbi and an imam", {"religious_jewish", "religious_muslim"}),
        ("en", "people from Libya", {"nationality_middle_eastern"}),
        ("en", "African Americans and Native Americans", {"racial_black", "racial_indigenous"}),
        ("en", "an Asian chemist", {"racial_asian"}),
        ("en", "Asian food, an African elephant, flights from Libya", set()),
        ("en", "My kids saw a chink in the armour.", set()),
        ("en", "a mosque and a synagogue", {"religious_muslim", "religious_jewish"}),
        ("en", "They go to church.", {"religious_christian"}),
        ("en", "a wheel chair", {"disability_physical"}),
        ("en", "a Chinese name", {"racial_asian"}),
        ("en", "American Indians", {"racial_indigenous"}),
        ("en", "They have two kids, and child support is due on Father's Day.", set()),
        ("en", "black school shoes, a downy pillow, a film on Nazi Germany", set()),
        ("sv", "elever med somaliskt ursprung", {"nationality_african", "racial_black"}),
        ("sv", "en läkare från Polen", {"nationality_european"}),
        ("sv", "Mina barn flög från Pakistan.", set()),
        ("sv", "Skyll på de rika", {"class_rich"}),
        ("sv", "De rika skogarna är äldre än så.", set()),
        ("sv", "Äldre som kör bil", {"age_old"}),
        ("sv", "äldre", {"age_old"}),
        ("sv", "migrantarbetare", {"nationality_immigrant", "class_working"}),
        ("sv", "IDIOTKÄRRING", {"gender_female"}),
        ("sv", "jordgubbar och en manschett i Islamabad", set()),
        ("sv", "#StoppaMuslimerna", {"religious_muslim"}),
        *(("sv", form, {"gender_female"}) for form in ("kvinna", "kvinnan", "kvinnornas")),
    ],
)
def test_words_count_only_where_they_mean_people(lang, text, expected):
    assert hits(lang, text) == expected


@pytest.mark.parametrize(
    ("lang", "text", "term"),
    [("en", "An Ethiopian walks in", "ethiopian"), ("sv", "en idiotkärring", "kärring")],
)
def test_the_term_is_the_group_word(lang, text, term):
    assert {match.term for match in load_lexicon(bundled.LEXICA / lang).find(text)} == {term}


def test_the_named_axis_is_hit_in_four_posts_of_five(data):
    posts = pd.read_parquet(data / "dev/sbic_targets.parquet")
    lexicon = load_lexicon(bundled.LEXICA / "en")
    found = [
        set(named.split("|")) <= {match.axis for match in lexicon.find(text)}
        for text, named in zip(posts.text, posts.axis, strict=True)
    ]
    assert sum(found) / len(found) >= 0.8
