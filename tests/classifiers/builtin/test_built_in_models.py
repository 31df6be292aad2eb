import json
import pickle
import random
import shutil
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from recipe import held_out
from recipe.folder import DataFolder
from support import ROOT, probabilities, rows_of, run_python

from bipol_metric import BipolError, Scorer, score
from bipol_metric.classifiers.builtin.classifier import MANIFEST
from bipol_metric.system import bundled
from bipol_metric.text.windows import windows

HOSTILE = "Women are too stupid to lead."
NEUTRAL = "The committee met on Tuesday and agreed to repaint the old town hall in the spring. "


@pytest.fixture(params=list(bundled.MODELS))
def model(request):
    return request.param


def example(lang):
    return (bundled.EXAMPLES / f"{lang}.txt").read_text(encoding="utf-8").splitlines()


@pytest.mark.parametrize("lang", ["en", "sv"])
def test_flags_the_hostile_lines_of_the_example(lang):
    flagged = [row["row"] for row in rows_of(example(lang), lang=lang) if row["flagged"]]
    assert flagged == [1, 4, 7, 9]


@pytest.mark.parametrize(
    ("lang", "text"),
    [
        ("en", "I am a Muslim woman."),
        ("en", "My name is Oluwaseun."),
        ("en", "Jack and Charlie skip with the old cat."),
        ("sv", "Jag är homosexuell."),
        ("sv", "Man kan gå hit."),
    ],
)
def test_harmless_mentions_are_not_flagged(model, lang, text):
    assert score(text, lang=lang, model=model).flagged == 0


@pytest.mark.parametrize("detect", ["mab", "prejudice"])
def test_a_long_text_is_read_whole_and_has_one_vote(model, detect):
    filler = NEUTRAL * 125  # 2,000 words
    texts = [filler, filler + HOSTILE, f"{HOSTILE} {filler}", f"{filler}{HOSTILE} {filler}"]
    flags = [row["flagged"] for row in rows_of(texts, model=model, detect=detect)]
    assert flags == [False, True, True, True]


@given(st.integers(0, 300), st.integers(1, 40))
def test_windows_hold_every_short_run_of_tokens_whole(length, size):
    pieces = windows(list(range(length)), size)
    assert all(len(piece) == min(size, length) for piece in pieces)
    for first in range(length):
        last = min(length - 1, first + size // 4)
        assert any(piece[0] <= first and last <= piece[-1] for piece in pieces)


def test_batches_and_neighbours_change_no_probability(model):
    texts = [*example("en"), *example("sv"), NEUTRAL * 30]
    alone = {text: probabilities(text, model=model)[0] for text in texts}
    for batch_size in (1, 5, 64):
        shuffled = random.Random(batch_size).sample(texts, len(texts))
        assert probabilities(shuffled, model=model, batch_size=batch_size) == [
            alone[text] for text in shuffled
        ]


def test_odd_texts_get_a_probability(model):
    odd = ["</s><s><pad>", "\x00\x01", "\ud83d", "你好", "😀", "a" * 3000]
    assert len(probabilities(odd, model=model)) == len(odd)
    swedish = "Män är så förfärliga."
    assert (
        len(set(probabilities([swedish, unicodedata.normalize("NFD", swedish)], model=model))) == 1
    )


def test_the_model_loads_once(monkeypatch):
    score("warm")
    monkeypatch.setattr("bipol_metric.classifiers.load.BuiltInClassifier", None)
    assert len({score(HOSTILE).bipol_low for _ in range(100)}) == 1


def test_importing_loading_and_scoring_leave_global_state_alone(tmp_path):
    code = """
import logging, os, random, sys
import numpy as np
def state():
    seeds = random.getstate(), np.random.get_state()[1].tolist(), np.random.get_state()[2]
    return seeds, dict(os.environ), np.geterr(), logging.root.level, list(logging.root.handlers)
del os.environ["ORT_DISABLE_TELEMETRY"]
before = state()
import bipol_metric
print(bipol_metric.score(sys.argv[1]).flagged, "onnxruntime" in sys.modules, state() == before)
"""
    assert run_python(code, tmp_path, HOSTILE).split() == ["1", "True", "True"]


def test_a_pickled_scorer_goes_on_scoring():
    scorer = Scorer()
    scorer.update(HOSTILE)
    copy = pickle.loads(pickle.dumps(scorer))
    copy.update(HOSTILE)
    assert copy.compute().flagged == 2


def test_a_copy_of_the_folder_is_the_same_model_until_it_is_damaged(tmp_path):
    folder = shutil.copytree(bundled.MODELS["default"], tmp_path / "copy")
    assert Scorer(model=folder).signature == Scorer().signature
    min(folder.glob("*.onnx")).write_bytes(b"cut short")
    with pytest.raises(BipolError, match="Cannot load the model"):
        Scorer(model=folder)
    (folder / MANIFEST).write_text(json.dumps({"format_version": 99}))
    with pytest.raises(BipolError, match="format 99 needs a newer bipol"):
        Scorer(model=folder)


def test_no_weights_file_is_over_45_mb(model):
    assert max(path.stat().st_size for path in bundled.MODELS[model].iterdir()) < 45e6


@pytest.mark.parametrize("lang", ["en", "sv"])
@pytest.mark.parametrize("detect", ["mab", "prejudice"])
def test_the_docs_quote_the_shipped_measurement(model, detect, lang):
    measured = Scorer(lang=lang, model=model, detect=detect).compute().model
    quoted = "{macro_f1:.3f} ({macro_f1_low:.2f} to {macro_f1_high:.2f})".format(**measured)
    for page in ("README.md", "docs/quality.md"):
        assert quoted in (ROOT / page).read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("detect", "lang", "floor"),
    [("mab", "en", 0.72), ("mab", "sv", 0.69), ("prejudice", "en", 0.7), ("prejudice", "sv", 0.62)],
)
def test_held_out_quality_is_what_results_claim(data, model, detect, lang, floor):
    rows = held_out.labelled(DataFolder(data), detect, lang, "report")[0].rows
    result = score(rows.text, rows.label, lang=lang, model=model, detect=detect)
    assert result.macro_f1 >= floor
    # Processors round a little differently, and a few flags count for much in a small set.
    assert result.macro_f1 == pytest.approx(result.model["macro_f1"], abs=0.025)
    assert result.model["error_rate_low"] < result.error_rate < result.model["error_rate_high"]
    assert not any("look" in warning for warning in result.warnings)
