"""What bipol 0.1.0 wrote still opens, and what it computed stays."""

import json
import pickle
import re
import runpy
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from release_corpus import ROW_KEYS, summary
from support import ROOT, read_csv, read_json_lines

from bipol_metric import BipolError, Result, score

COMMIT = "6e40e16"
SETTINGS = ("--model", "model", "--lexicon", "lexicon")
RUN = ("score", "corpus.csv", *SETTINGS, "--by", "year", "--label-column", "gold", "--unique")


@pytest.fixture(autouse=True)
def in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "tests/fixtures/release-0.1.0", tmp_path / "copy"))


def saved(name):
    return json.loads(Path(name).read_bytes())


def assert_holds(new, old):
    """Newer results may have more keys. Intervals depend on NumPy's random streams."""
    for key, value in old.items():
        if key in ("a", "b", "tally") and isinstance(value, dict):
            assert_holds(new[key], value)
        elif key in ("groups", "axes") and {"format_version", "lowest_hashes"} & old.keys():
            assert new[key].keys() == value.keys()
            for name in value:
                assert_holds(new[key][name], value[name])
        elif key == "traits":  # the language of more short texts is known now
            assert Counter(new[key]) >= Counter(value)
        elif key == "warnings":  # 0.1.0 did not warn of a thin sentence_level
            ours, theirs = (
                [re.sub(r"\d+ of", "", note) for note in notes if "sentence_level" not in note]
                for notes in (new[key], value)
            )
            assert ours == theirs
        elif key.endswith(("low", "high", "p_value", "p_adjusted")):
            assert new[key] == pytest.approx(value, abs=0.05)
        else:
            assert new[key] == value, key


def test_scores_rows_samples_and_comparisons_are_the_same(result_of):
    old = saved("result.json")
    assert 0 < old["flagged"] < old["samples"] and old["coverage"]
    assert_holds(result_of(*RUN, "--rows", "new.jsonl"), old)
    for new, row in zip(
        read_json_lines(Path("new.jsonl")), read_json_lines(Path("rows.jsonl")), strict=True
    ):
        assert new.items() >= row.items()
    sampled = result_of("score", "corpus.csv", *SETTINGS, "--sample", 9, "--seed", 4)
    assert_holds(sampled, saved("sample.json"))
    compared = result_of("compare", "corpus.csv", "sample.json", *SETTINGS)
    assert_holds(compared, saved("comparison.json"))


def test_a_saved_result_opens_merges_and_reports(result_of):
    old = saved("result.json")
    assert Result.from_dict(old).to_dict() == {**old, "detect": "mab"}
    assert_holds(result_of("merge", "result.json", "--report", "report.html"), old)
    assert Result.from_dict(saved("comparison.json")["b"]).samples == 9


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "parquet"])
def test_saved_rows_are_scored_again(result_of, suffix):
    again = result_of(
        "score", f"rows.{suffix}", "--rescore", "--lexicon", "lexicon", "--rows", "new.jsonl"
    )
    for key in ("bipol", "axes", "signature", "macro_f1"):
        assert again[key] == saved("result.json")[key]
    new, old = (read_json_lines(Path(name)) for name in ("new.jsonl", "rows.jsonl"))
    assert [[row[key] for key in ROW_KEYS] for row in new] == [
        [row[key] for key in ROW_KEYS] for row in old
    ]


def test_a_half_done_run_resumes(result_of):
    assert saved("progress/bipol_checkpoint.json")["tally"]["samples"] == 10
    resumed = result_of(*RUN, "--checkpoint", "progress", "--rows", "resumed.jsonl")
    whole = result_of(*RUN, "--no-baselines", "--rows", "whole.jsonl")  # its part has none
    assert resumed["tally"]["searched"] == whole["samples"] - 10 and "baselines" not in resumed
    assert_holds(resumed, whole)
    assert Path("resumed.jsonl").read_bytes() == Path("whole.jsonl").read_bytes()


def test_a_run_on_a_file_with_a_pandas_index_resumes_without_ids(result_of, refusal):
    run = ["score", "indexed.json", "--model", "model", "--lexicon", "lexicon"]
    resumable = [*run, "--checkpoint", "indexed-progress", "--rows", "resumed.jsonl"]
    assert saved("indexed-progress/bipol_checkpoint.json")["tally"]["samples"] == 10
    for _ in range(2):  # the second time from what this version saved
        assert result_of(*resumable)["axes"] == result_of(*run)["axes"]
        rows = read_json_lines(Path("resumed.jsonl"))
        assert [row["row"] for row in rows] == list(range(15))
        assert not any("id" in row for row in rows)
    state = saved("indexed-progress/bipol_checkpoint.json") | {"texts_hash": "0"}
    Path("indexed-progress/bipol_checkpoint.json").write_text(json.dumps(state))
    assert "a version of bipol that found other texts" in refusal(*resumable)


def test_pickles_open_and_a_scorer_goes_on():
    scorer, result, comparison = pickle.loads(Path("objects.pickle").read_bytes())
    assert scorer.compute().tally == result.tally and "| bipol |" in comparison.to_table()
    assert comparison.to_dict()["a"] == result.to_dict()
    texts = [row["text"] for row in read_csv(Path("corpus.csv"))]
    scorer.update(texts[20:])
    whole = score(texts, model="model", lexicon="lexicon", unique=True, baselines=False)
    assert_holds(scorer.compute().to_dict(), whole.to_dict())


def test_its_model_folders_say_that_they_have_no_prejudice_head():
    with pytest.raises(BipolError, match="no prejudice head"):
        score("a", model="model", detect="prejudice")


def test_its_own_models_and_lexica_give_the_same_on_thousands_of_rows():
    command = ["git", "-C", ROOT, "archive", "-o", Path("release.tar").resolve(), COMMIT]
    if not shutil.which("git") or subprocess.run([*command, "models", "lexica"]).returncode:
        pytest.skip("needs the release's weights, from the git history")
    shutil.unpack_archive("release.tar")
    assert summary(score, Path("models"), Path("lexica")) == saved("summary.json")


def test_its_evaluate_script_runs_on_todays_library():
    """As it does when a Space that was published with 0.1.0 is loaded beside an installed bipol."""
    command = ["git", "-C", ROOT, "show", f"{COMMIT}:metrics/bipol/bipol.py"]
    if (
        not shutil.which("git")
        or (shown := subprocess.run(command, capture_output=True)).returncode
    ):
        pytest.skip("needs the release's script, from the git history")
    Path("script.py").write_bytes(shown.stdout)
    script = runpy.run_path("script.py")
    metric = script["Bipol"]("en", model="model", lexicon="lexicon", cache_dir="cache")
    texts = [row["text"] for row in read_csv(Path("corpus.csv"))]
    metric.add(prediction=texts[0])
    metric.add_batch(predictions=texts[1:])
    assert metric.compute(explain=True) == score(texts, model="model", lexicon="lexicon").to_dict()
