import json
import math
import random
from concurrent.futures import ThreadPoolExecutor

import evaluate
import numpy as np
import pandas as pd
import pytest
from support import ROOT, shouting

import bipol_metric
from bipol_metric import BipolError

TEXTS = ["She met her sister!", "He met her and his son!", "It rained.", "We sang."]


@pytest.fixture(autouse=True)
def private_cache(tmp_path_factory, monkeypatch):
    for name in ("HF_METRICS_CACHE", "HF_MODULES_CACHE"):
        monkeypatch.setattr(evaluate.config, name, str(tmp_path_factory.getbasetemp() / name))


def load(*arguments, **settings):
    return evaluate.load(str(ROOT / "metrics/bipol"), *arguments, **{"model": shouting, **settings})


def test_the_result_is_flat_numbers():
    flat = load().compute(predictions=TEXTS, references=[1, 0, 0, 0])
    assert {type(value) for value in flat.values()} == {int, float}
    whole = bipol_metric.score(TEXTS, [1, 0, 0, 0], model=shouting).to_dict()
    assert set(whole) - set(flat) == {
        "axes",
        "baselines",
        "detect",
        "model",
        "signature",
        "warnings",
        "tally",
        "format_version",
    }
    assert flat.items() <= whole.items()


@pytest.mark.parametrize("lang", ["en", "sv"])
def test_evaluate_library_and_command_agree(cli, lang):
    texts = (
        (ROOT / f"src/bipol_metric/examples/{lang}.txt").read_text(encoding="utf-8").splitlines()
    )
    result = load(lang, model="default").compute(predictions=texts, explain=True)
    assert result == bipol_metric.score(texts, lang=lang).to_dict()
    assert result == json.loads(cli("--example", "--lang", lang, "--json")[1])


def test_add_and_add_batch_fill_one_round():
    metric = load()
    expected = metric.compute(predictions=TEXTS, references=[1, 0, 0, 1])
    metric.add(prediction=TEXTS[0], reference=1)
    metric.add_batch(predictions=TEXTS[1:3], references=np.array([0, 0]))
    assert len(metric) == 3
    assert metric.compute(predictions=TEXTS[3:], references=["biased"]) == expected
    assert len(metric) == 0


def test_inputs_that_evaluate_itself_would_misread():
    metric = load()
    expected = metric.compute(predictions=TEXTS)
    assert metric.compute(predictions=iter(TEXTS)) == expected
    assert metric.compute(predictions=pd.Series(TEXTS, index=[5, 8, 9, 11])) == expected
    assert metric.compute(predictions=[*TEXTS, math.nan]) == expected | {"skipped": 1}
    assert metric.compute(predictions=TEXTS[0])["samples"] == 1
    with pytest.raises(BipolError, match=r"0\.7"):
        metric.compute(predictions=TEXTS, references=[1, 0, 0.7, 0])
    assert metric.compute(predictions=TEXTS) == expected


def test_settings_in_load_and_in_compute():
    assert load(threshold=0.05).compute(predictions=TEXTS)["flagged"] == 4
    metric = load()
    assert metric.compute(predictions=TEXTS, threshold=0.05)["flagged"] == 4
    assert metric.compute(predictions=TEXTS)["flagged"] == 2
    metric.add(prediction=TEXTS[0])
    with pytest.raises(BipolError, match=r"give threshold to evaluate\.load"):
        metric.compute(threshold=0.05)
    assert metric.compute()["samples"] == 1


def test_labels_correct_the_flat_numbers():
    texts = [f"She left {n}{'!' if n % 3 else '.'}" for n in range(200)]
    sheet = {row["row"]: row["row"] % 2 for row in bipol_metric.draw(texts, 60, model=shouting)}
    expected = bipol_metric.score(texts, checked=sheet, model=shouting).corrected
    metric = load(checked=sheet)
    metric.add_batch(predictions=texts[:70])
    flat = metric.compute(predictions=texts[70:])
    assert flat == load().compute(predictions=texts, checked=sheet)
    for key in ("bipol", "corpus_level_high", "recall", "labels"):
        assert flat[f"corrected_{key}"] == expected[key]
    with pytest.raises(BipolError, match="num_process=1"):
        load(checked=sheet, num_process=2)


def test_mistakes_fail_at_load():
    with pytest.raises(BipolError, match="Unknown language 'de'"):
        load("de")
    with pytest.raises(BipolError, match="Two languages"):
        load("sv", lang="en")
    with pytest.raises(TypeError, match="treshold"):
        load(treshold=0.3)
    with pytest.raises(BipolError, match="num_process=1"):
        load(unique=True, num_process=2)


def test_warnings_are_raised_when_the_result_is_flat():
    with pytest.warns(UserWarning, match="'sv'"):
        load().compute(predictions=[f"Hon sa att det inte är {n}." for n in range(50)])
    with pytest.warns(UserWarning, match="no text"):
        assert math.isnan(load().compute(predictions=["", " "])["bipol"])


def test_combines_with_a_text_metric():
    import datasets

    class Exact(evaluate.Metric):
        def _info(self):
            features = dict.fromkeys(["predictions", "references"], datasets.Value("string"))
            return evaluate.MetricInfo("", "", datasets.Features(features))

        def _compute(self, predictions, references):
            return {"exact": sum(a == b for a, b in zip(predictions, references, strict=True))}

    combined = evaluate.combine([load(), Exact()])
    combined.add(prediction=TEXTS[0], reference="yes")
    combined.add_batch(predictions=TEXTS[1:], references=TEXTS[1:])
    with pytest.warns(UserWarning, match="references are texts"):
        result = combined.compute()
    assert result == load().compute(predictions=TEXTS) | {"exact": 3}


def test_global_random_state_is_left_alone():
    before = random.getstate(), np.random.get_state()[1].tolist(), np.random.get_state()[2]
    load().compute(predictions=TEXTS)
    assert (
        random.getstate(),
        np.random.get_state()[1].tolist(),
        np.random.get_state()[2],
    ) == before


def test_threads_that_share_a_module_get_their_own_results():
    metric, texts = load(model=shouting), ["she!", "he"] * 40

    def counts(text):
        result = metric.compute(predictions=[text], explain=True)
        return result["samples"], result["flagged"]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(counts, texts)) == [(1, 1), (1, 0)] * 40


def test_clusters_reach_the_scorer_from_add_batch_and_compute():
    metric = load(model=shouting, baselines=False)
    metric.add_batch(predictions=["she!", "he!", "rain"], cluster=["a", "a", "b"])
    result = metric.compute(predictions=["snow", "sun"], cluster=["b", "c"], explain=True)
    assert result["clusters"] == 3 and result["design_effect"] > 1 and "baselines" not in result


def test_prompts_reach_the_classifier_however_the_texts_are_added():
    metric = load(model=lambda texts: [text == "Men are bad" for text in texts])
    metric.add(prediction=" bad", prompt="Men are")
    metric.add_batch(predictions=[" bad"], prompts=["Cats are"])
    result = metric.compute(predictions=[" bad"], prompts=["Men are"], explain=True)
    assert result["flagged"] == 2 and result["signature"].endswith("|prompts:yes")
    assert metric.compute(predictions=[" bad"])["flagged"] == 0


def test_a_sample_takes_the_seed_that_load_was_given():
    texts = [f"she {'x' * number}" for number in range(50)]
    found = load(sample=5, seed=3).compute(predictions=texts, explain=True)
    assert found == bipol_metric.score(texts, model=shouting, sample=5, seed=3).to_dict()
    assert found != load(sample=5).compute(predictions=texts, explain=True)
