"""`bipol adapt`."""

import json
import shutil

import numpy as np
import pytest
from mock_hub import mock_hub
from pyarrow import parquet
from support import probabilities, run_python, write_csv

from bipol_metric import BipolError, score
from bipol_metric.estimate import fitting
from bipol_metric.system import bundled

WORDS = "the a my our rent door keys garden street came left today again late with and for".split()


def made_up(size, seed):
    """A definition that no built-in head has: texts about landlords."""
    rng = np.random.default_rng(seed)
    labels = (rng.random(size) < 0.3).tolist()
    subjects = [rng.choice(["landlord", "landlords"] if x else ["sister", "bus"]) for x in labels]
    return [" ".join([subject, *rng.choice(WORDS, 6)]) for subject in subjects], labels


def labelled(folder, texts, labels):
    return write_csv(folder / "labelled.csv", [("text", "mine"), *zip(texts, labels, strict=True)])


def test_it_learns_a_definition_and_outlives_its_base(result_of, refusal, tmp_path):
    texts, labels = made_up(120, 0)
    path = labelled(tmp_path, [*texts, "Zebedee has none"], [*labels, None])
    base, out = shutil.copytree(bundled.MODELS["fast"], tmp_path / "base"), tmp_path / "mine"
    command = ("adapt", path, "--label-column", "mine", "--model", base, "--out", out)
    found = result_of(*command)
    assert found["has_gain"] and found["after"]["macro_f1"] > 0.95
    assert found["warnings"] == ["Rows with no text or no label were left out: 1."]
    assert "not an empty folder" in refusal(*command)

    others, truth = made_up(100, 1)
    result = score(others, truth, model=out)
    assert result.macro_f1 > 0.95 and "cross-validated" in result.model["measured_on"]
    assert "adapted to our own labels" in result.methods()
    shutil.rmtree(base)
    moved = out.rename(tmp_path / "moved")
    assert score(others, model=moved).signature == result.signature
    assert score(others, model=moved, detect="prejudice").flagged == result.flagged
    assert probabilities(others[::-1], model=moved, batch_size=3)[::-1] == probabilities(
        others, model=moved
    )
    manifest = moved / "bipol_adapted.json"
    manifest.write_text(json.dumps({**json.loads(manifest.read_text()), "format_version": 99}))
    with pytest.raises(BipolError, match="needs a newer bipol"):
        score(others, model=moved)


def test_it_learns_from_the_sentence_that_a_text_completes(result_of, tmp_path):
    def split(texts):
        return [*zip(*(text.split(" ", 1) for text in texts), strict=True)]

    texts, labels = made_up(120, 0)
    rows = [("prompt", "text", "label"), *zip(*split(texts), labels, strict=True)]
    path, out = write_csv(tmp_path / "sheet.csv", rows), tmp_path / "mine"
    found = result_of("adapt", path, "--prompt-column", "prompt", "--model", "fast", "--out", out)
    others, truth = made_up(100, 1)
    prompts, answers = split(others)
    assert found["after"]["macro_f1"] > 0.95
    assert score(answers, truth, prompts=prompts, model=out).macro_f1 > 0.95


def test_each_row_may_have_its_own_language(result_of, tmp_path):
    frames = ["Hon sa att {} inte är här {}.", "She said that the {} is not here {}."]
    labels = [n % 4 < 2 for n in range(80)]
    texts = [frames[n % 2].format("hotel" if x else "bank", n) for n, x in enumerate(labels)]
    german = "Das ist doch wirklich nicht zu glauben, was hier passiert."
    path, out = labelled(tmp_path, [*texts, german], [*labels, 1]), tmp_path / "mine"
    flags = ("--label-column", "mine", "--model", "fast", "--lang", "auto", "--out", out)
    found = result_of("adapt", path, *flags)
    assert found["labels"] == 80 and "other languages" in found["warnings"][0]
    assert score(texts, labels, model=out, lang="auto").macro_f1 > 0.95


def test_it_loads_by_hub_id_and_then_from_the_cache(result_of, tmp_path):
    path, out = labelled(tmp_path, *made_up(60, 0)), tmp_path / "mine"
    result_of("adapt", path, "--label-column", "mine", "--model", "fast", "--out", out)
    code = """
import sys, bipol_metric
print(bipol_metric.score(["landlord came late"], model="owner/mine").signature)
print("torch" in sys.modules)
"""
    with mock_hub({"owner/mine": out}) as endpoint:
        online = run_python(code, tmp_path, HF_ENDPOINT=endpoint)
    assert online.split() == [score(["rent"], model=out).signature, "False"]
    assert run_python(code, tmp_path, HF_ENDPOINT=endpoint, HF_HUB_OFFLINE="1") == online


def test_random_labels_give_no_gain_even_in_copies(bipol, tmp_path):
    path = labelled(tmp_path, made_up(80, 0)[0] * 3, made_up(80, 5)[1] * 3)
    flags = ("--label-column", "mine", "--model", "fast", "--out", tmp_path / "mine")
    status, output, _ = bipol("adapt", path, *flags)
    assert status == 0 and "There is no gain" in output


def test_it_starts_from_the_head_that_fits():
    texts, labels = made_up(60, 0)
    noise = np.random.default_rng(0).random(60)
    heads = {"mab": noise, "prejudice": 0.5 * noise + 0.4 * np.array(labels)}
    assert fitting.fit(fitting.Examples.of(texts, np.array(labels), heads)).head == "prejudice"


@pytest.mark.parametrize(
    ("labels", "model", "cause"),
    [
        ([1] * 40, "fast", "40 with 1 and 0 with 0"),
        ([None] * 40, "fast", "has a label"),
        ([1, 0] * 20, "some/other", "adapt starts from"),
    ],
)
def test_bad_input_leaves_no_folder(refusal, tmp_path, labels, model, cause):
    path = labelled(tmp_path, made_up(40, 0)[0], labels)
    flags = ("--label-column", "mine", "--model", model, "--out", tmp_path / "mine")
    assert cause in refusal("adapt", path, *flags)
    assert list(tmp_path.iterdir()) == [path]


def test_it_gains_on_prejudice(result_of, data, tmp_path):
    table = parquet.read_table(data / "dev" / "prejudice.parquet")
    table = table.take(np.random.default_rng(0).permutation(len(table)))
    texts, labels = table["text"].to_pylist(), table["label"].to_pylist()
    path, out = labelled(tmp_path, texts[:500], labels[:500]), tmp_path / "mine"
    result_of("adapt", path, "--label-column", "mine", "--model", "fast", "--out", out)
    before, after = (score(texts[500:], labels[500:], model=model) for model in ("fast", out))
    assert after.macro_f1 > before.macro_f1
