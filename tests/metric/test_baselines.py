import pytest
from support import shouting, write_csv

from bipol_metric import Result, save_report, score
from bipol_metric.metric.merging import merge_results

TEXTS = ["she she"] * 36 + ["she!"] * 4 + ["a muslim!"] * 9 + ["a muslim"] + ["rain"] * 50


@pytest.fixture
def scored(lexicon):
    return lambda texts=TEXTS, **more: score(texts, model=shouting, lexicon=lexicon, **more)


def test_often_discussed_is_told_from_often_attacked(scored):
    corpus, axes = scored().baselines.values()
    female, muslim = axes["gender"]["female"], axes["religious"]["muslim"]
    assert [(x["texts"], x["flagged"]) for x in (corpus, female, muslim)] == [
        (100, 13),
        (40, 4),
        (10, 9),
    ]
    assert female["low"] < corpus["share"] < female["high"]
    assert (muslim["low"], muslim["high"]) == pytest.approx((0.5958, 0.9821), abs=1e-4)


def test_switching_them_off_changes_nothing_else(scored):
    on, off = scored().to_dict(), scored(baselines=False).to_dict()
    assert on.keys() - off.keys() == {"baselines"}
    assert {key for key in off if off[key] != on[key]} == {"tally"}


def test_parts_add_up_but_only_if_all_have_them(scored):
    first = Result.from_dict(scored(TEXTS[:38]).to_dict())
    assert merge_results([first, scored(TEXTS[38:])]) == scored()
    assert merge_results([first, scored(TEXTS[38:], baselines=False)]).baselines is None


def test_each_group_has_its_own(scored):
    groups = scored(by=["a"] * 38 + ["b"] * 62).groups
    assert [x["baselines"]["axes"]["gender"]["female"]["texts"] for x in groups.values()] == [38, 2]


def test_the_terminal_and_the_report_show_them(scored, cli, lexicon, tmp_path):
    path = write_csv(tmp_path / "t.csv", [["text", "f"], *([t, int("!" in t)] for t in TEXTS)])
    arguments = (path, "--flag-column", "f", "--lexicon", lexicon)
    lines = [" ".join(line.split()) for line in cli(*arguments)[1].splitlines()]
    assert "religious: muslim 10 90.0% (59.6% to 98.2%) above" in lines
    assert "religious: muslim" not in cli(*arguments, "--no-baselines")[1]
    save_report(scored(), tmp_path / "r.html")
    assert "90.0% (59.6% to 98.2%)" in (tmp_path / "r.html").read_text("utf-8")
