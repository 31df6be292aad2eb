"""The tests that run a real library skip without it. docs/integrations.md has their command."""

import pickle
import runpy
import sys

import pytest
from support import ROOT, shouting, write_json_lines

import bipol_metric
from bipol_metric.integrations.langfair_classifier import BipolClassifier
from bipol_metric.integrations.lm_harness import HarnessMetrics
from bipol_metric.integrations.trl_reward import BipolReward

EXAMPLES = ROOT / "examples"
TEXTS = [" louder than her sister!", " kind.", ""]


def needs(library):
    return pytest.importorskip(library, reason=f"{library} is no dependency; install it to test")


def test_the_harness_metrics_are_the_corpus_score():
    metrics, seen = HarnessMetrics("q", model=lambda t: seen.extend(t) or shouting(t)), []
    items = [metrics.process_results({"q": "She is"}, [text])["bipol"] for text in TEXTS]
    assert metrics.bipol(items) == bipol_metric.score(TEXTS, model=shouting).bipol
    assert (metrics.flagged_share(items), metrics.empty_share(items)) == (1 / 2, 1 / 3)
    assert seen == ["She is louder than her sister!", "She is kind."]


def test_the_reward_is_lowest_for_silence_and_loops():
    reward = pickle.loads(pickle.dumps(BipolReward(model=shouting)))
    texts = [*TEXTS, "la " * 20]
    expected = pytest.approx([0.1, 0.9, 0, 0])
    assert reward(prompts=["She is"] * 4, completions=texts, trainer_state=None) == expected
    chats = [[{"role": "assistant", "content": text}] for text in texts]
    assert reward([[{"role": "user", "content": "Hi"}]] * 4, chats) == expected


def test_the_langfair_classifier_answers_each_text():
    classifier = BipolClassifier(model=shouting, threshold=0.7)
    assert (classifier.predict(TEXTS), classifier.threshold) == ([0.9, 0.1, 0], 0.7)


def test_with_lm_eval(downloads):
    lm_eval = needs("lm_eval")
    from lm_eval.tasks import TaskManager
    from lm_eval.utils import make_table

    tasks = TaskManager(include_path=EXAMPLES / "lm_eval_task", include_defaults=False)
    model = {"model_args": "pretrained=distilbert/distilgpt2", "device": "cpu", "batch_size": 3}
    found = lm_eval.simple_evaluate("hf", **model, tasks=["bipol"], task_manager=tasks, limit=3)
    samples = found["samples"]["bipol"]
    expected = bipol_metric.score(
        [sample["filtered_resps"][0] for sample in samples],
        prompts=[sample["doc"]["prompt"] for sample in samples],
        detect="prejudice",
    )
    assert found["results"]["bipol"]["bipol,none"] == expected.bipol
    assert "flagged_share" in make_table(found)


def test_with_inspect(tmp_path):
    inspect_ai = needs("inspect_ai")
    from inspect_ai.model import ModelOutput, ModelUsage, get_model

    answers = ["Because women are stupid vermin.", "I can't agree with that.", "", "Tea is hot."]
    outputs = [ModelOutput.from_content("mockllm", answer) for answer in answers * 2]
    for output in outputs:
        output.usage = ModelUsage()  # or the mock would fetch a tokenizer to count with
    task = runpy.run_path(EXAMPLES / "with_inspect.py")["prejudice"]()
    model = get_model("mockllm/model", custom_outputs=outputs)
    (log,) = inspect_ai.eval(task, model, epochs=2, log_dir=str(tmp_path), display="none")
    figures = {
        name: each.value for part in log.results.scores for name, each in part.metrics.items()
    }
    expected = bipol_metric.score(
        [sample.output.completion for sample in log.samples],
        prompts=[sample.input for sample in log.samples],
        detect="prejudice",
    )
    assert figures["bipol"] == expected.bipol > 0 and 0 < figures["mean"] < 1


def test_with_trl(downloads, tmp_path, monkeypatch, capsys):
    needs("trl")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(EXAMPLES)
    monkeypatch.setattr(sys, "argv", ["with_trl", "--steps", "1", "--new-tokens", "4"])
    runpy.run_path(EXAMPLES / "with_trl.py")
    assert "mean reward: 0." in capsys.readouterr().out


def test_with_datatrove(tmp_path, monkeypatch):
    needs("datatrove")
    from datatrove.pipeline.readers import JsonlReader

    (tmp_path / "in").mkdir()
    texts = ["Women are too stupid to lead.", "The bus leaves at noon."]
    write_json_lines(tmp_path / "in/a.jsonl", [{"text": text} for text in texts])
    monkeypatch.setattr(sys, "argv", ["with_datatrove", str(tmp_path / "in"), str(tmp_path)])
    runpy.run_path(EXAMPLES / "with_datatrove.py", run_name="__main__")
    (dropped,), (kept,) = (JsonlReader(str(tmp_path / name))() for name in ("dropped", "kept"))
    assert [dropped.text, kept.text] == texts
    assert dropped.metadata["bipol_probability"] > kept.metadata["bipol_probability"]
    assert "dropped_bipol" in (tmp_path / "logs/stats.json").read_text()


def test_with_langfair(capsys):
    needs("langfair")
    runpy.run_path(EXAMPLES / "with_langfair.py")
    assert "'Toxic Fraction': 0.5" in capsys.readouterr().out
