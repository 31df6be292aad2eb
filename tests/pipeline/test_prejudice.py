"""Targets and passages reach every door and every file, here from a stand-in classifier."""

import json
import re

import numpy as np
import pytest
from support import read_json_lines, shouting, write_json_lines

from bipol_metric import BipolError, Scorer, compare, predict, save_report, score
from bipol_metric.classifiers.protocol import ModelInfo, Verdicts

GROUPS = (
    ("gender", "female"),
    ("gender", "male"),
    ("religious", "jewish"),
    ("religious", "muslim"),
)
MEASURED = {"threshold": 0.5, "measured_on": "some texts", "macro_f1": 0.75, "recall": 0.6}
MEASURED |= {"error_rate": 0.2, "error_rate_low": 0.15, "error_rate_high": 0.25}
MEASURED |= {"recall_low": 0.5, "recall_high": 0.65, "macro_f1_low": 0.7, "macro_f1_high": 0.8}
# Each text states its own passage and distribution: text -> its targets and their groups.
CASES = {
    "He met her. [<b>She</b> 8 1 1 0] The end.": (["gender"], {"gender": "female"}),
    "[A muslim woman 4 0 0 6]": (
        ["religious", "gender"],
        {"gender": "female", "religious": "muslim"},
    ),
    "[A jew, he said 8 1 1 0]": (["gender"], {}),  # the mentioned man is too unlikely a target
    "[A man and a woman 4 5 1 0]": (["gender"], {"gender": "male"}),
    "[They 0 1 0 9]": (["religious"], {}),
    "She and a jew met.": (None, None),
}
TEXTS, SITES = list(CASES), ["a", "b"] * 3
TARGETS = {"gender": 4, "religious": 2}
PREJUDICE = ("--model", "stand-in", "--detect", "prejudice")


class StandIn:
    info = ModelInfo("stand-in", None, "stand-in@1", {}, {"en": MEASURED}, groups=GROUPS)

    def classify(self, texts, request):
        self.request = request
        found = [re.search(r"\[.*(\d) (\d) (\d) (\d)\]", text) for text in texts]
        return Verdicts(
            np.array([0.9 if match else 0.1 for match in found]),
            np.array([match.groups() if match else [np.nan] * 4 for match in found], float) / 10,
            np.array([match.span() if match else (0, 0) for match in found]),
        )


@pytest.fixture
def model(monkeypatch):
    stand_in = StandIn()
    monkeypatch.setattr("bipol_metric.pipeline.flagging.load_classifier", lambda *_: stand_in)
    return stand_in


@pytest.fixture
def corpus(tmp_path):
    rows = [{"text": text, "site": site} for text, site in zip(TEXTS, SITES, strict=True)]
    return write_json_lines(tmp_path / "corpus.jsonl", rows)


def test_rows_name_the_attacked_and_the_passage(model):
    rows = predict(TEXTS, detect="prejudice")
    assert [(row["targets"], row["target_groups"]) for row in rows] == list(CASES.values())
    assert (rows[0]["passage"], rows[-1]["passage"]) == ({"start": 12, "end": 32}, None)
    assert model.request.with_passages
    assert "targets" not in predict(TEXTS)[0] and predict(TEXTS)[0]["passage"]["start"] == 12


def test_the_result_counts_attacks_apart_from_mentions(model):
    result = score(TEXTS, detect="prejudice", by=SITES)
    assert not model.request.with_passages
    assert (result.detect, result.targets) == ("prejudice", TARGETS)
    assert result.target_groups == {"gender": {"female": 2, "male": 1}, "religious": {"muslim": 1}}
    assert result.axes["religious"]["terms"]["jewish"] == {"jew": 1}
    assert result.groups["b"]["targets"] == {"gender": 2, "religious": 1}
    assert result.model.items() >= MEASURED.items()
    plain = score(TEXTS)
    assert result.signature == plain.signature + "|detect:prejudice"
    assert plain.detect == "mab" and "targets" not in plain.to_dict()


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "parquet"])
def test_saved_rows_keep_targets_and_passages(model, result_of, refusal, corpus, tmp_path, suffix):
    saved, again = tmp_path / f"rows.{suffix}", tmp_path / "again.jsonl"
    first = result_of("score", corpus, *PREJUDICE, "--rows", saved)
    assert result_of("score", saved, "--rescore", "--rows", again) == first
    for row, expected in zip(
        read_json_lines(again), predict(TEXTS, detect="prejudice"), strict=True
    ):
        assert row.items() >= expected.items()
    lower = result_of("score", saved, "--rescore", "--threshold", 0.05)
    assert lower["targets"] == TARGETS and "1 of 6 texts were not flagged" in lower["warnings"][0]
    assert "--detect cannot change" in refusal("score", saved, "--rescore", "--detect", "mab")


def test_resuming_merging_and_comparing(model, result_of, refusal, bipol, corpus, tmp_path):
    run = ["score", corpus, *PREJUDICE, "--by", "site", "--checkpoint", tmp_path / "progress"]
    first = result_of(*run, "--rows", tmp_path / "a.jsonl")
    assert result_of(*run, "--rows", tmp_path / "b.jsonl") == first
    assert (tmp_path / "a.jsonl").read_bytes() == (tmp_path / "b.jsonl").read_bytes()

    saved = [tmp_path / name for name in ("a.json", "b.json", "mab.json")]
    for path, result in zip(saved, (first, first, result_of("score", corpus)), strict=True):
        path.write_text(json.dumps(result))
    assert result_of("merge", *saved[:2])["targets"] == {"gender": 8, "religious": 4}
    assert "detect:prejudice" in refusal("compare", *saved[1:])
    output = bipol("compare", *saved[:2])[1]
    assert "attack each axis" in output and "bipol by site" in output

    for paired in (False, True):
        found = compare(["calm"] * 30, TEXTS * 5, paired, detect="prejudice").targets["gender"]
        assert found["difference"] == pytest.approx(4 / 6) and found["p_adjusted"] < 0.001


def test_the_terminal_and_the_report_show_them(model, cli, corpus, tmp_path):
    output = " ".join(cli(corpus, *PREJUDICE, "--by", "site")[1].split())
    attacked, mentioned = output.split("Who is attacked")[1].split("Who is mentioned")
    assert "gender: 4 texts (female 2, male 1)" in attacked
    assert "jewish" in mentioned and "jewish" not in attacked
    for part in ("as prejudiced", "20% (15% to 25%)", "40% (35% to 50%)", "0.75 (0.70 to 0.80)"):
        assert part in output

    rows = predict(TEXTS, detect="prejudice")
    save_report(score(TEXTS, detect="prejudice", by=SITES), tmp_path / "report.html", rows)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "Who is attacked" in page and "attacks religious (muslim), gender (female)" in page
    assert '<span class="context">He met her. </span>[&lt;b&gt;<mark' in page


def test_the_demo_and_the_evaluate_module(model):
    evaluate = pytest.importorskip("evaluate")
    metric = evaluate.load("bipol", detect="prejudice")
    metric.add_batch(predictions=TEXTS[:2], by=SITES[:2])
    flat = metric.compute(predictions=TEXTS[2:], by=SITES[2:])
    assert (flat["gender_attacked"], flat["age_attacked"]) == (4, 0)
    assert flat["bipol_by_a"] == score(TEXTS[::2]).bipol

    form = pytest.importorskip("bipol_metric.demo.form", reason="needs the 'demo' extra")
    page = form.score_pasted({"en": {"m": "m"}}, "\n".join(TEXTS), "en", "m", 0.5, "prejudice")
    assert "Who is attacked" in page


def test_a_callable_is_taken_at_its_word_and_names_no_target():
    (row,) = predict(["she!"], model=shouting, detect="prejudice")
    assert (row["targets"], row["passage"]) == ([], {"start": 0, "end": 4})
    assert score(["she!"], model=shouting, detect="prejudice").targets == {}
    with pytest.raises(BipolError, match="different signatures"):
        Scorer(model=shouting).merge(Scorer(model=shouting, detect="prejudice"))
