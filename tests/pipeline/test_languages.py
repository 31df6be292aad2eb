import pytest
from support import read_csv, shouting, write_csv

from bipol_metric import BipolError, predict, score

ENGLISH = ["Women are too stupid to lead anything!", "The bus leaves at noon."]
SWEDISH = ["Kvinnor är för dumma för att leda något!", "Tack så mycket"]
OTHERS = ["Die Frauen sind heute nicht zur Arbeit gekommen!", "Сегодня в Москве идёт дождь."]
MIXED = [ENGLISH[0], OTHERS[0], SWEDISH[0], "", SWEDISH[1], ENGLISH[1], OTHERS[1]]


def test_each_row_is_scored_as_in_a_run_of_its_own_language():
    rows = predict(MIXED, lang="auto", model="fast")
    assert [row.get("lang") for row in rows] == ["en", None, "sv", None, "sv", "en", None]
    assert [row["flagged"] is None for row in rows] == [row.get("lang") is None for row in rows]
    for row in filter(lambda row: row["lang"], rows):
        (alone,) = predict([row["text"]], lang=row["lang"], model="fast")
        assert row == {**alone, "row": row["row"], "lang": row["lang"]}


def test_other_languages_are_counted_and_not_scored():
    result = score(MIXED, lang="auto", model=shouting, by=list("aaabbbb"))
    assert (result.samples, result.flagged, result.skipped, result.other_language) == (4, 2, 1, 2)
    assert result.languages == {"de": 1, "en": 2, "ru": 1, "sv": 2}
    assert result.axes["gender"]["terms"]["female"] == {"kvinnor": 1, "women": 1}
    assert "were not scored: 2 (de 1, ru 1)" in result.warnings[0]
    assert not any("look" in warning for warning in result.warnings)
    assert [group["samples"] for group in result.groups.values()] == [2, 2]


def test_a_text_with_no_clear_language_is_still_scored():
    texts = ["lol", "😀", "12345", "u mad bro", "https://example.org/das/ist/nicht/gut"]
    assert score(texts, lang="auto", model=shouting).languages == {"en": 5}


def test_the_command_saves_rescores_and_filters(bipol, cli, result_of, refusal, tmp_path):
    path = write_csv(tmp_path / "t.csv", [["text", "n"], *([text, 1] for text in MIXED)])
    auto = ("--lang", "auto", "--model", "fast")
    result = result_of("score", path, *auto, "--rows", tmp_path / "rows.csv")
    again = result_of("score", tmp_path / "rows.csv", "--rescore")
    assert [again[key] for key in ("signature", "axes")] == [result["signature"], result["axes"]]
    assert "2 rows in other languages left out" in cli(path, *auto)[1]
    bipol("filter", path, *auto, "--threshold", "0", "--out", tmp_path / "clean.csv")
    assert [row["text"] for row in read_csv(tmp_path / "clean.csv")] == [OTHERS[0], "", OTHERS[1]]
    foreign = write_csv(tmp_path / "de.csv", [["text"], [OTHERS[0]]])
    assert "1 in other languages" in refusal("score", foreign, *auto)


@pytest.mark.parametrize(
    ("lang", "texts", "named"),
    [
        ("en", ["Jävla idiot", "Kvinnor ljuger.", "Tack!"], "3 of 3 texts look Swedish"),
        ("sv", ["Go home!", "Stupid women.", "Thanks"], "3 of 3 texts look English"),
    ],
)
def test_short_texts_in_the_other_language_get_the_warning(lang, texts, named):
    assert named in score(texts, lang=lang, flags=[0, 0, 0]).warnings[0]


def test_an_unknown_language_is_told_of_auto():
    with pytest.raises(BipolError, match="'auto' for a mix"):
        score("Hallo", lang="de")
