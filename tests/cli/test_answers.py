"""Groups, samples, the gate, saved rows and saved results."""

import json
from collections import Counter

import pytest
from pyarrow import parquet
from support import read_json_lines, write_csv, write_json_lines

import bipol_metric
from bipol_metric.pipeline.samples import draw
from bipol_metric.system import bundled

TEXTS = [*(bundled.EXAMPLES / "en.txt").read_text(encoding="utf-8").splitlines(), "=he, 'idiot'"]
GIVEN = ("--flag-column", "flag")


@pytest.fixture
def rows():
    return [
        {"key": n, "text": f"{TEXTS[n % 13]} {n}", "flag": n % 3 == 0, "year": 2020 + n % 2}
        for n in range(60)
    ]


@pytest.fixture
def corpus(tmp_path, rows):
    return write_json_lines(tmp_path / "corpus.jsonl", rows)


def test_each_group_scores_as_it_would_alone(result_of, cli, corpus, rows):
    result = result_of("score", corpus, *GIVEN, "--by", "YEAR")
    assert result["bipol"] == result_of("score", corpus, *GIVEN)["bipol"]
    for year, group in result["groups"].items():
        own = [row for row in rows if row["year"] == int(year)]
        alone = bipol_metric.score([row["text"] for row in own], flags=[row["flag"] for row in own])
        assert group.items() <= alone.to_dict().items()
    assert "2021  0." in cli(corpus, *GIVEN, "--by", "year")[1]


def test_groups_combine_and_are_in_natural_order(result_of, refusal, cli, tmp_path):
    rows = [("text", "flag", "site", "month"), *(("he", 1, "a|b", month) for month in (2, 10, 1))]
    path = write_csv(tmp_path / "a.csv", [*rows, ("she", 0, "", 2)])
    assert list(result_of("score", path, *GIVEN, "--by", "month")["groups"]) == ["1", "2", "10"]
    both = [path, *GIVEN, "--by", "site", "--by", "month"]
    result = result_of("score", *both)
    assert result["by"] == ["site", "month"] and "By site | month" in cli(*both)[1]
    assert [list(group["values"].values()) for group in result["groups"].values()] == [
        ["", "2"], ["a|b", "1"], ["a|b", "2"], ["a|b", "10"],
    ]  # fmt: skip
    (tmp_path / "saved.json").write_text(json.dumps(result))
    assert result_of("merge", tmp_path / "saved.json") == result
    assert "named twice" in refusal("score", *both, "--by", "site")


def test_there_may_be_many_groups_but_not_endlessly_many(result_of, refusal, tmp_path, monkeypatch):
    path = write_csv(
        tmp_path / "a.csv", [("text", "flag", "n"), *(("he", 1, n) for n in range(1001))]
    )
    assert len(result_of("score", path, *GIVEN, "--by", "n")["groups"]) == 1001
    monkeypatch.setattr("bipol_metric.pipeline.run.MAX_GROUPS", 1000)
    assert "over 1,000 groups" in refusal("score", path, *GIVEN, "--by", "n")


def test_a_sample_is_seeded_and_says_what_it_is_from(result_of, corpus):
    first, again, other = (
        result_of("score", corpus, *GIVEN, "--sample", 20, "--seed", seed) for seed in (1, 1, 2)
    )
    assert first == again != other
    assert (first["samples"], first["sampled_from"]) == (20, 60)
    assert result_of("score", corpus, *GIVEN, "--sample", 99) == result_of("score", corpus, *GIVEN)


def test_a_sample_is_uniform_and_in_order():
    samples = [draw(range(10), 3, seed)[0] for seed in range(4000)]
    assert all(sample == sorted(set(sample)) for sample in samples)
    counts = Counter(item for sample in samples for item in sample)
    assert all(count == pytest.approx(1200, abs=100) for count in counts.values())


def test_the_gate_trips_only_above_the_limit(cli, result_of, corpus):
    score = result_of("score", corpus, *GIVEN)["bipol"]
    assert cli(corpus, *GIVEN, "--fail-above", score)[0] == 0
    status, output, errors = cli(corpus, *GIVEN, "--fail-above", score - 0.001, "--json")
    assert (status, json.loads(output)["bipol"]) == (1, score) and "is above" in errors


def test_malformed_rows_are_counted_and_keep_their_numbers(result_of, refusal, tmp_path):
    path, out = tmp_path / "a.csv", tmp_path / "rows.jsonl"
    path.write_text("text,flag\nhe,1\nhe,1,extra\nshe,maybe\nshe,0\n")
    assert "line 3" in refusal("score", path, *GIVEN)
    result = result_of("score", path, *GIVEN, "--skip-malformed", "--rows", out)
    assert (result["samples"], result["malformed"]) == (2, 2)
    assert any("line 3" in warning and "line 4" in warning for warning in result["warnings"])
    assert [row["row"] for row in read_json_lines(out)] == [0, 3]


@pytest.mark.parametrize("ids", [[7, 8], ["007", "8"], [7, "x"]])
def test_rows_keep_ids(result_of, tmp_path, ids):
    path = write_json_lines(tmp_path / "a.jsonl", [{"ID": n, "text": "a", "flag": 0} for n in ids])
    for name in ("rows.jsonl", "rows.parquet"):
        result_of("score", path, *GIVEN, "--rows", tmp_path / name)
    assert [row["id"] for row in read_json_lines(tmp_path / "rows.jsonl")] == ids
    stored = parquet.read_table(tmp_path / "rows.parquet")["id"].to_pylist()
    assert stored == (["7", "x"] if "x" in ids else ids)


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "parquet"])
def test_saved_rows_score_as_a_new_run_would_without_the_model(
    result_of, refusal, corpus, lexicon, tmp_path, monkeypatch, suffix
):
    saved, options = tmp_path / f"rows.{suffix}", ["--threshold", 0.001, "--lexicon", lexicon]
    run = ["score", corpus, "--model", "fast", "--by", "year", "--label-column", "flag"]
    first = result_of(*run, "--id-column", "key", "--rows", saved)
    fresh = result_of(*run, *options)
    monkeypatch.setattr("bipol_metric.classifiers.builtin.word_table.WordTable.read", None)
    for expected, changes in ((first, []), (fresh, options)):
        again = result_of("score", saved, "--rescore", *changes)
        for key in ("bipol", "tally", "groups", "signature", "macro_f1", "model"):
            assert again[key] == expected[key]
    assert first["flagged"] != fresh["flagged"]
    assert "--lang cannot change" in refusal("score", saved, "--rescore", "--lang", "sv")


def test_merged_results_equal_one_run(result_of, refusal, corpus, rows, tmp_path):
    def saved(name, part, *options, encoding="utf-8"):
        path = write_json_lines(tmp_path / "part.jsonl", part)
        result = result_of("score", path, *GIVEN, "--by", "year", *options)
        (tmp_path / name).write_text(json.dumps(result), encoding)
        return tmp_path / name

    first, second = saved("a.json", rows[:7]), saved("b.json", rows[7:], encoding="utf-16")
    assert result_of("merge", first, second) == result_of("score", corpus, *GIVEN, "--by", "year")

    assert "empty:zero" in refusal("merge", first, saved("c.json", rows, "--empty", "zero"))
    assert "--sample" in refusal("merge", first, saved("c.json", rows, "--sample", 5))
    assert "named twice" in refusal("merge", first, first)
    assert "not a result" in refusal("merge", corpus)
    for change, message in (({"format_version": 2}, "newer bipol"), ({"tally": {}}, "damaged")):
        second.write_text(json.dumps(json.loads(first.read_text()) | change))
        assert message in refusal("merge", first, second)
