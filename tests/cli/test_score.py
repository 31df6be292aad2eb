import csv
import json
import os
import subprocess
import sys

import pytest
from pyarrow import parquet
from support import NO_NETWORK, run_python, write_lexicon

import bipol_metric
from bipol_metric.system import bundled


@pytest.fixture
def corpus(tmp_path):
    path = tmp_path / "corpus.csv"
    rows = [
        "text,flag,gold",
        "Så: she and her man,1,biased",
        ",,",
        "=1+1 he,1,0",
        "he,0,0",
        "he,0,1",
    ]
    path.write_text("\n".join(rows), encoding="utf-8")
    return path


def test_json_is_the_librarys_result_and_nothing_else(cli):
    status, output, errors = cli("--example", "--lang", "sv", "--json")
    texts = (bundled.EXAMPLES / "sv.txt").read_text(encoding="utf-8").splitlines()
    assert (status, errors) == (0, "")
    assert json.loads(output) == bipol_metric.score(texts, lang="sv").to_dict()


def test_flags_labels_and_options(cli, corpus, lexicon):
    options = ["--flag-column", "flag", "--label-column", "gold", "--lexicon", lexicon, "--json"]
    copy = corpus.with_stem("copy")
    copy.write_bytes(corpus.read_bytes())
    result = json.loads(cli(corpus, copy, *options)[1])
    assert [result[key] for key in ("samples", "skipped", "tp", "fp", "tn", "fn")] == [8, *[2] * 5]
    assert result["bipol"] == 1 / 3
    result = json.loads(cli(corpus, *options, "--unique", "--empty", "zero")[1])
    assert (result["samples"], result["duplicates"], result["bipol"]) == (3, 1, 4 / 27)


def test_the_summary_says_who_how_sure_and_how_wrong(cli):
    output = " ".join(cli("--example")[1].split())
    for part in ("95% interval", "of 12 texts flagged", "mostly female", "were false", "bipol:1|"):
        assert part in output
    assert "Not measured" in cli("--example", "--threshold", "0.987")[1]


@pytest.mark.parametrize("suffix", [".jsonl", ".parquet"])
def test_rows(cli, corpus, lexicon, tmp_path, suffix):
    out = tmp_path / f"rows{suffix}"
    assert cli(corpus, "--flag-column", "flag", "--lexicon", lexicon, "--rows", out)[0] == 0
    if suffix == ".jsonl":
        rows = [json.loads(line) for line in out.read_bytes().splitlines()]
    else:
        rows = parquet.read_table(out).to_pylist()
    assert [(row["row"], row["flagged"], row["skew"]) for row in rows] == [
        (0, True, 1 / 3),
        (2, True, 1),
        (3, False, None),
        (4, False, None),
    ]
    assert rows[1] == {
        "row": 2,
        "text": "=1+1 he",
        "probability": 1,
        "flagged": True,
        "skew": 1,
        "matches": [{"axis": "gender", "type": "male", "term": "he", "start": 5, "end": 7}],
        "passage": {"start": 0, "end": 7},
        "signature": rows[0]["signature"],
        "format_version": 1,
    }
    assert rows[2]["matches"] == []


def test_csv_rows_keep_formulas_as_text_and_can_be_scored_again(cli, corpus, tmp_path):
    out = tmp_path / "rows.csv"
    first = json.loads(cli(corpus, "--flag-column", "flag", "--rows", out, "--json")[1])
    with out.open(encoding="utf-8-sig", newline="") as file:
        assert [row["text"] for row in csv.DictReader(file)][:2] == [
            "Så: she and her man",
            "'=1+1 he",
        ]
    assert json.loads(cli(out, "--flag-column", "flagged", "--json")[1])["axes"] == first["axes"]


def test_odd_characters_survive_in_rows(cli, tmp_path):
    text = "half \ud83d emoji\u2028he"
    (tmp_path / "in.jsonl").write_text(json.dumps({"text": text}))
    for suffix in ("jsonl", "csv", "parquet"):
        assert cli(tmp_path / "in.jsonl", "--rows", tmp_path / f"out.{suffix}")[0] == 0
    (line,) = (tmp_path / "out.jsonl").read_text(encoding="utf-8").splitlines()
    assert json.loads(line)["text"] == text


def test_a_failed_run_leaves_earlier_rows_alone(cli, corpus, tmp_path, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    out = tmp_path / "rows.jsonl"
    out.write_text("earlier")
    monkeypatch.setattr(os, "fsync", interrupt)
    assert cli(corpus, "--flag-column", "flag", "--rows", out)[0] == 130
    assert out.read_text() == "earlier"
    assert sorted(tmp_path.iterdir()) == [corpus, out]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "either files to score or --example"),
        (["absent.txt"], "absent.txt: no such file"),
        (["owner/name"], "use --dataset"),
        (["corpus.csv", "--fail-above", "5"], "from 0 to 1"),
        (["corpus.csv", "--sample", "0"], "1 or more"),
        (["corpus.csv", "--sheet", "a"], "for xlsx files"),
        (["corpus.csv", "--report", "out.pdf"], "must end in .html"),
        (["corpus.csv", "--rescore"], "not written by --rows"),
        (["corpus.csv", "--flag-column", "flag", "--unit", "sentence"], "for whole texts"),
        (["blank.txt"], "no text to score"),
        (["corpus.csv", "--lang", "de"], "invalid choice"),
        (["corpus.csv", "--column", "body"], "'text', 'flag', 'gold'"),
        (["corpus.csv", "--encoding", "runes"], "Unknown encoding"),
        (["corpus.csv", "--threshold", "7"], "from 0 to 1"),
        (["corpus.csv", "--flag-column", "flag", "--model", "default"], "leave out --model"),
        (["corpus.csv", "--rows", "./corpus.csv"], "also an input"),
        (["corpus.csv", "--rows", "rows.xlsx"], ".jsonl, .csv, .parquet"),
        (["corpus.csv", "--rows", "absent/rows.csv"], "does not exist"),
    ],
)
def test_bad_usage_exits_with_2(cli, corpus, monkeypatch, arguments, message):
    monkeypatch.chdir(corpus.parent)
    corpus.with_name("blank.txt").write_text("\n \n")
    status, output, errors = cli(*arguments, "--json")
    assert (status, output) == (2, "")
    assert message in errors


def test_control_characters_do_not_reach_the_terminal(cli, corpus, tmp_path):
    assert "\x1b" not in cli("absent\x1b[2J.txt")[2]
    lexicon = write_lexicon(tmp_path / "lexicon", {"a\u202e_x": ["she"], "a\u202e_y": ["he"]})
    assert "\u202e" not in cli(corpus, "--flag-column", "flag", "--lexicon", lexicon)[1]


def test_a_guessed_encoding_is_disclosed(cli, tmp_path):
    (tmp_path / "a.txt").write_bytes("Två män".encode("cp1252"))
    assert "read as cp1252" in json.loads(cli(tmp_path / "a.txt", "--json")[1])["warnings"][-1]


def test_standard_input():
    command = [sys.executable, "-m", "bipol_metric", "score", "-", "--format", "jsonl", "--json"]
    done = subprocess.run(command, input=b'{"text": "a"}\n' * 3, capture_output=True, check=True)
    assert json.loads(done.stdout)["samples"] == 3


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a pseudo-terminal")
def test_a_terminal_gets_a_progress_bar():
    import termios

    reader, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    command = [sys.executable, "-m", "bipol_metric", "score", "--example"]
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=terminal, check=True)
    os.write(terminal, b".")
    assert b"0/12" in os.read(reader, 4096)
    os.close(reader)
    os.close(terminal)


def test_a_run_needs_no_network_and_imports_nothing_heavy(tmp_path):
    code = """
from bipol_metric.cli.main import main
assert main(["score", "--example"]) == 0
heavy = {"torch", "transformers", "evaluate", "datasets", "pandas", "pyarrow", "huggingface_hub"}
print(sorted(heavy & set(sys.modules)))
"""
    assert run_python(NO_NETWORK + code, tmp_path).endswith("[]\n")


def test_a_benchmark_with_the_default_model(result_of, data):
    result = result_of("score", data / "benchmarks/cb.jsonl", "--column", "premise")
    assert result["samples"] == 250 and 0 < result["bipol"] < 0.5
