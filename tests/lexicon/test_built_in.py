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
def test_ten_axes_with_types_of_comparable_size(lang):
    lexicon = load_lexicon(bundled.LEXICA / lang)
    assert list(lexicon.types_by_axis) == AXES
    assert lexicon.types_by_axis == load_lexicon(bundled.LEXICA / "en").types_by_axis
    assert lexicon.warnings == []
    sizes = defaultdict(list)
    for path in (bundled.LEXICA / lang).glob("*.txt"):
        sizes[path.name.partition("_")[0]].append(len(path.read_bytes().splitlines()))
    assert {axis for axis, size in sizes.items() if max(size) > 3.5 * min(size)} == set()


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
        *(("sv", form, {"gender_female"}) for form in ("kvinna", "kvinnan", "kvinnornas")),
    ],
)
def test_words_count_only_where_they_mean_people(lang, text, expected):
    assert hits(lang, text) == expected


def test_the_named_axis_is_hit_in_three_posts_of_four(data):
    posts = pd.read_parquet(data / "dev/sbic_targets.parquet")
    lexicon = load_lexicon(bundled.LEXICA / "en")
    found = [
        set(named.split("|")) <= {match.axis for match in lexicon.find(text)}
        for text, named in zip(posts.text, posts.axis, strict=True)
    ]
    assert sum(found) / len(found) >= 0.75
