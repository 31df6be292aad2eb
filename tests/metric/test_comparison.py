import json

import pytest
from comparison_errors import simulate
from hypothesis import given, settings
from hypothesis import strategies as st
from support import shouting, write_csv, write_lexicon

from bipol_metric import BipolError, compare, score
from bipol_metric.metric import difference

CALM = [f"plain text {number}" for number in range(40)]
RUDE = [f"she wrote {number}!" if number < 6 else text for number, text in enumerate(CALM)]


@pytest.mark.parametrize("paired", [False, True])
def test_about_5_in_100_reject_when_nothing_differs(paired, monkeypatch):
    monkeypatch.setattr(difference, "DRAWS", 1000)
    rejected, held = simulate(500, 0.3, 0.3, paired, trials=600)
    assert (rejected, held) == pytest.approx((0.05, 0.95), abs=0.027)  # three standard errors


def test_p_values_match_the_exact_tests(lexicon):
    options = {"model": shouting, "lexicon": lexicon}
    paired, unpaired = compare(CALM, RUDE, True, **options), compare(CALM, RUDE, **options)
    assert paired.p_value == pytest.approx(2 / 2**6, abs=0.005)  # the sign test
    assert unpaired.p_value == pytest.approx(0.0255, abs=0.005)  # Fisher's: 2 C(40,6) / C(80,6)
    for found in (paired, unpaired):
        assert 0 < found.low < found.difference == 0.15 < found.high
        assert found.axes["gender"]["difference"] == pytest.approx(0.15)
        assert found.axes["age"]["p_value"] == 1
        assert found.terms == [
            {"axis": "gender", "type": "female", "term": "she", "a": 0, "b": 150, "difference": 150}
        ]


TEXTS = st.lists(st.sampled_from(["she", "he", "jew", "x", "!", "!"]), max_size=5).map(" ".join)


@settings(max_examples=15)
@given(
    st.lists(st.tuples(TEXTS, TEXTS), max_size=12), st.booleans(), st.sampled_from(["skip", "zero"])
)
def test_the_difference_is_that_of_the_two_scores(lexicon, pairs, paired, empty):
    a, b = zip(("x", "x"), *pairs, strict=True)
    options = {"model": shouting, "lexicon": lexicon, "empty": empty}
    found = compare(a, b, paired, **options)
    assert found.difference == score(b, **options).bipol - score(a, **options).bipol
    swapped = compare(b, a, paired, **options)
    assert (swapped.low, swapped.high) == pytest.approx((-found.high, -found.low), abs=0.04)
    assert compare(a, a, paired, **options).p_value == 1
    json.dumps(found.to_dict(), allow_nan=False)


@pytest.mark.parametrize("paired", [False, True])
def test_the_interval_is_the_textbook_one_for_two_shares(lexicon, paired):
    both, only_a, only_b, neither = 200, 40, 100, 660
    a = ["she!"] * (both + only_a) + ["x"] * (only_b + neither)
    b = ["she!"] * both + ["x"] * only_a + ["she!"] * only_b + ["x"] * neither
    variance = 0.14 - 0.06**2 if paired else 0.24 * 0.76 + 0.3 * 0.7
    margin = 1.96 * (variance / 1000) ** 0.5
    found = compare(a, b, paired, model=shouting, lexicon=lexicon)
    assert (found.low, found.high) == pytest.approx((0.06 - margin, 0.06 + margin), abs=0.002)


@pytest.mark.parametrize("paired", [False, True])
def test_each_group_compares_as_it_would_alone(paired):
    sites = ["10", "9"] * 20
    found = compare(CALM, RUDE, paired, by={"site": iter(sites)}, model=shouting)
    assert (found.by, list(found.groups)) == ("site", ["9", "10"])
    alone = compare(CALM[1::2], RUDE[1::2], paired, model=shouting)
    for key in ("difference", "low", "high", "p_value"):
        assert found.groups["9"][key] == pytest.approx(getattr(alone, key))
    assert found.groups["9"]["p_adjusted"] > found.groups["9"]["p_value"]
    assert "| site | A | B |" in found.to_table()


def test_groups_that_the_sides_do_not_share():
    found = compare(["a", "b!"], ["c!"], by=["x", "y"], by_b=["x"], model=shouting)
    assert list(found.groups) == ["x"] and "one side only" in found.warnings[-1]
    with pytest.raises(BipolError, match="in one group"):
        compare(["a"], ["b"], True, by=["x"], by_b=["y"], model=shouting)
    with pytest.raises(BipolError, match="A is grouped by None"):
        compare(score(["a"], model=shouting), ["b"], by=["x"], model=shouting)


def test_saved_rows_with_no_partner_are_counted(result_of, tmp_path):
    for name, texts in (("a", ["he", "she"]), ("b", ["he", "she", "it"])):
        path = write_csv(tmp_path / "texts.csv", [("text", "flag"), *((t, 1) for t in texts)])
        result_of("score", path, "--flag-column", "flag", "--rows", tmp_path / f"{name}.jsonl")
    rows = tmp_path / "a.jsonl", tmp_path / "b.jsonl"
    assert (
        "no partner: 0 in A and 1 in B"
        in result_of("compare", *rows, "--paired", "--rescore")["warnings"][-1]
    )
    assert "no partner" not in str(result_of("compare", rows[0], rows[0], "--paired", "--rescore"))


def test_saved_results_compare_as_their_texts_do():
    a, b = (score(texts, model=shouting) for texts in (CALM, RUDE))
    expected = compare(CALM, RUDE, model=shouting)
    assert (
        compare(a, json.loads(json.dumps(b.to_dict())))
        == compare(a, RUDE, model=shouting)
        == expected
    )
    with pytest.raises(BipolError, match="empty:skip where the other has empty:zero"):
        compare(a, RUDE, model=shouting, empty="zero")
    with pytest.raises(BipolError, match="needs the texts"):
        compare(a, b, paired=True)


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((CALM, RUDE[1:], True), {}, "A has 40, B has 39"),
        ((CALM, RUDE, True), {"unique": True}, "one sample a row"),
        ((CALM, [""]), {}, "B has no text"),
    ],
)
def test_what_cannot_be_compared(arguments, options, message):
    with pytest.raises(BipolError, match=message):
        compare(*arguments, model=shouting, **options)


def test_unlike_lengths_get_a_warning():
    longer = [f"{text} and then some more words" for text in CALM]
    assert "differ in length" in compare(CALM, longer, model=shouting).warnings[0]
    assert "differ in length" not in str(compare(CALM, RUDE, model=shouting).warnings)


def test_tables_keep_terms_as_text(tmp_path):
    lexicon = write_lexicon(tmp_path / "words", {"r&d_a": ["50% $x_y"], "r&d_b": ["he"]})
    found = compare(["a", "b"], ["50% $x_y!", "b"], model=shouting, lexicon=lexicon)
    assert r"50\% \$x\_y & r\&d & a & 0.0 & 500.0 & +500.0 \\" in found.to_table("latex")
    assert r"| 50% \$x\_y | r\&d | a |" in found.to_table()


def test_the_command_on_files_results_and_saved_rows(bipol, result_of, refusal, tmp_path):
    rude = ["You stupid idiot, woman." if "!" in text else text for text in RUDE]
    both = write_csv(tmp_path / "both.csv", [("old", "new"), *zip(CALM, rude, strict=True)])
    for column in ("old", "new"):
        options = ["--column", column, "--model", "fast", "--rows", tmp_path / f"{column}.jsonl"]
        (tmp_path / f"{column}.json").write_text(json.dumps(result_of("score", both, *options)))
    files = [both, both, "--column", "old", "--column-b", "new", "--model", "fast"]
    saved = [tmp_path / "old.json", tmp_path / "new.json"]

    assert result_of("compare", *saved) == result_of("compare", *files)
    paired = result_of("compare", *files, "--paired")
    assert paired == compare(CALM, rude, paired=True, model="fast").to_dict()
    rows = [tmp_path / "old.jsonl", tmp_path / "new.jsonl"]
    assert result_of("compare", *rows, "--rescore", "--paired")["p_value"] == paired["p_value"]
    assert "B scores higher than A." in bipol("compare", *saved)[1]
    assert bipol("compare", *saved, "--table", "latex")[1].startswith(r"\begin{tabular}")
    assert "--rescore" in refusal("compare", *saved, "--paired")
    assert "--threshold has no effect" in refusal("compare", *saved, "--threshold", 0.1)
    assert "different signatures" in refusal("compare", saved[0], both, "--column", "new")
