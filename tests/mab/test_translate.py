import os
import signal
import sys

import pandas as pd
import pytest
from support import read_csv, start_python, write_csv

pytest.importorskip("sacrebleu", reason="needs the 'train' extra")
pytest.importorskip("torch", reason="needs the 'train' extra")

from bipol_metric.mab.translator import Translation, Translator


@pytest.fixture(scope="module")
def marian(checkpoint):
    return checkpoint("marian", head="Seq2SeqLM")


def test_nothing_is_cut_off_however_long(marian, monkeypatch):
    translator, seen = Translator(Translation(str(marian))), []

    def shout(batch):
        seen.extend(batch)
        return [(text.upper(), len(text.split()) < 9) for text in batch]

    monkeypatch.setattr(translator, "_generate", shout)
    endless = " ".join(f"word{number}" for number in range(300))
    texts = ["She is kind. He was rude!\n\nThe end", endless, "123", "a b c d e, f g h i j"]
    assert translator(texts) == ([text.upper() for text in texts], {})
    assert "He was rude!" in seen and "123" not in seen
    assert max(len(text.split()) for text in seen) < 20


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_a_killed_translation_resumes_with_no_row_lost_or_doubled(
    bipol, refusal, marian, prepared, load, tmp_path, monkeypatch
):
    command = ["dataset", "translate", prepared, "--model", marian, "--batch-size", 5, "--out"]
    assert bipol(*command, tmp_path / "whole")[0] == 0
    code = """
import os, signal, sys
from bipol_metric.cli.main import main
from bipol_metric.mab.translator import Translator
real, calls = Translator.__call__, []
def dying(self, texts):
    calls.append(1)
    return os.kill(os.getpid(), signal.SIGKILL) if len(calls) == 3 else real(self, texts)
Translator.__call__ = dying
main(sys.argv[1:])
"""
    with start_python(code, tmp_path, *command, tmp_path / "cut") as process:
        assert process.communicate() and process.returncode == -signal.SIGKILL
    assert os.listdir(tmp_path / "cut") == [".progress"]
    assert "another prompt" in refusal(*command, tmp_path / "cut", "--prompt", "a")

    real, translated = Translator.__call__, []
    monkeypatch.setattr(
        Translator, "__call__", lambda *call: translated.extend(call[1]) or real(*call)
    )
    assert bipol(*command, tmp_path / "cut")[0] == 0
    assert len(translated) == 124 - 80
    original, whole, resumed = (load(tmp_path / name) for name in ("mab", "whole", "cut"))
    for split in original:
        assert list(resumed[split]) == list(whole[split]) != list(original[split])
        for column in ("label", "old_id", "id"):
            assert resumed[split][column][:] == original[split][column][:]


def test_the_check_is_a_seeded_sheet(
    bipol, refusal, marian, prepared, release, tmp_path, monkeypatch
):
    def back(_translator, texts):
        return ["=wrong" if "rude" in text else text for text in texts], {}

    monkeypatch.setattr(Translator, "__call__", back)
    check, sheet = (
        ["dataset", "check", "--model", marian, "--sample", 10, "--out"],
        tmp_path / "a.csv",
    )
    assert "10 of 124 rows" in bipol(*check, sheet, prepared, prepared)[1]
    rows = read_csv(sheet)
    assert (rows[0]["back_translation"], rows[0]["label"], rows[-1]["chrf"]) == (
        "'=wrong",
        "biased",
        "100.0",
    )
    bipol(*check, sheet, prepared, prepared)
    assert read_csv(sheet) == rows
    assert "same rows" in refusal(*check, sheet, release / "swedish_mab_val.csv", prepared)


def test_real_rows_into_german(bipol, data, downloads, load, tmp_path):
    rows = pd.read_parquet(data / "train/civil_comments.parquet").query(
        "60 < text.str.len() < 110"
    )[:4]
    source = write_csv(
        tmp_path / "en.csv", [("text", "label"), *rows[["text", "label"]].to_numpy()]
    )
    options = ["--model", "google-t5/t5-small", "--prompt", "translate English to German: "]
    assert (
        bipol("dataset", "translate", source, *options, "--lang", "de", "--out", tmp_path / "de")[0]
        == 0
    )
    german = load(tmp_path / "de")["train"]
    assert german["label"][:] == list(rows.label)
    words = set(" ".join(german["comment_text"]).lower().split())
    assert len(words & {"der", "die", "das", "und", "ist", "nicht", "sie", "ein", "zu"}) >= 3
