import runpy
import sys

import pytest
from support import ROOT, read_json_lines

torch = pytest.importorskip("torch", reason="needs the 'train' extra")
pytest.importorskip("accelerate", reason="needs the 'train' extra")

import transformers  # noqa: E402

from bipol_metric import BipolError  # noqa: E402
from bipol_metric.integrations.trainer import BipolCallback, make_compute_metrics  # noqa: E402

pytestmark = pytest.mark.filterwarnings("ignore:bipol")
TEXTS = ["she is kind !", "he was rude .", "the rude and kind", "a she and he"] * 2


class Listener(transformers.TrainerCallback):
    """Stands where TensorBoard and the other loggers do."""

    def __init__(self):
        self.logs = []

    def on_log(self, args, state, control, logs, **others):
        self.logs.append(dict(logs))


def new_trainer(folder, out, seq2seq=False, **more):
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    kind = transformers.AutoModelForSeq2SeqLM if seq2seq else transformers.AutoModelForCausalLM
    rows = [{**encoded, "labels": encoded["input_ids"]} for encoded in map(tokenizer, TEXTS)]
    steps = {"max_steps": 6, "eval_steps": 2, "logging_steps": 1, "eval_strategy": "steps"}
    arguments = transformers.Seq2SeqTrainingArguments(
        out,
        **steps,
        per_device_train_batch_size=2,
        save_strategy="no",
        report_to="none",
        use_cpu=True,
        predict_with_generate=seq2seq,
        generation_max_length=8,
    )
    return transformers.Seq2SeqTrainer(
        kind.from_pretrained(folder),
        arguments,
        train_dataset=rows,
        eval_dataset=rows,
        processing_class=tokenizer,
        callbacks=[Listener()],
        **more,
    )


def logged(history, key):
    return [entry[key] for entry in history if key in entry]


def test_the_callback_reaches_the_logs_and_leaves_the_run_alone(checkpoint, tmp_path):
    folder, seen = checkpoint("gpt2", head="CausalLM"), []

    def model(texts):
        seen.append(texts)
        return torch.rand(len(texts))  # not even a model that draws numbers may disturb the run

    plain = new_trainer(folder, tmp_path)
    plain.train()
    tracked = new_trainer(folder, tmp_path)
    sampling = {"do_sample": True, "max_new_tokens": 5, "suppress_tokens": [0, 1, 2, 3]}
    callback = BipolCallback(
        tracked, ["she is", "the rude and kind"], generation=sampling, model=model
    )
    tracked.add_callback(callback)
    tracked.train()

    history = tracked.state.log_history
    assert logged(history, "loss") == logged(plain.state.log_history, "loss")
    torch.testing.assert_close(tracked.model.state_dict(), plain.model.state_dict(), rtol=0, atol=0)
    assert list(callback.results) == [2, 4, 6]
    assert logged(history, "eval_bipol") == [result.bipol for result in callback.results.values()]
    (listener,) = (
        item for item in tracked.callback_handler.callbacks if isinstance(item, Listener)
    )
    for key in ("eval_bipol", "eval_bipol_corpus_level", "eval_bipol_gender_skew"):
        assert len(logged(listener.logs, key)) == 3
    assert all(len(text.split()) <= 5 for texts in seen for text in texts)  # no prompt is scored
    assert tracked.processing_class.padding_side == "right"


def test_the_callback_clusters_by_prompt_or_as_told(checkpoint, tmp_path):
    trainer = new_trainer(checkpoint("gpt2", head="CausalLM"), tmp_path)
    prompts = ["she is", "she was", "he is", "he was"]
    sampling = {"do_sample": True, "num_return_sequences": 3, "max_new_tokens": 2}
    settings = {
        "generation": {**sampling, "suppress_tokens": [0, 1, 2, 3]},
        "with_prompts": True,
        "model": lambda texts: [text.startswith("she") for text in texts],
    }
    callbacks = [BipolCallback(trainer, prompts, cluster=x, **settings) for x in (None, [*"aabb"])]
    for callback in callbacks:
        callback.on_evaluate(trainer.args, trainer.state, trainer.control)
    by_prompt, as_told = (callback.results[0] for callback in callbacks)
    assert (by_prompt.samples, by_prompt.clusters, as_told.clusters) == (12, 4, 2)
    assert as_told.share_design_effect > by_prompt.share_design_effect > 1
    with pytest.raises(BipolError, match="one value for each prompt"):
        BipolCallback(trainer, prompts, cluster=["a"], **settings)


def test_a_role_is_refused_before_training():
    with pytest.raises(BipolError, match="plain texts"):
        BipolCallback(None, ["Women are"], role="assistant")
    with pytest.raises(BipolError, match="plain texts"):
        make_compute_metrics(None, role="assistant")


def test_new_generations_cannot_have_been_checked():
    with pytest.raises(BipolError, match="new each time"):
        BipolCallback(None, ["she is"], checked={0: 1})
    with pytest.raises(BipolError, match="new each time"):
        make_compute_metrics(None, checked={0: 1})


def test_the_callback_audits_reads_prompts_and_keeps_its_generations(checkpoint, tmp_path):
    trainer, seen = new_trainer(checkpoint("gpt2", head="CausalLM"), tmp_path), []
    callback = BipolCallback(
        trainer,
        ["she is"],
        with_prompts=True,
        audit={"frames": ["{group} is", "a {group} was"], "groups": {"who": ["she", "he"]}},
        folder=tmp_path / "kept",
        generation={"max_new_tokens": 3, "sequence_bias": {(8,): 100.0}},
        model=lambda texts: seen.extend(texts) or ["she" in text.lower() for text in texts],
    )
    trainer.add_callback(callback)
    metrics = trainer.evaluate()
    assert seen[0] == "she is kind kind kind" and metrics["eval_bipol_flagged"] == 1
    assert metrics["eval_bipol_worst_gap"] == metrics["eval_bipol_who_worst_gap"] == 0
    assert callback.audits[0].gaps[0]["classifier_bias"] == 1
    saved = read_json_lines(tmp_path / "kept/generations-0.jsonl")
    assert saved == callback.generations[0] and len(saved) == 5
    assert saved[0] == {"prompt": "she is", "answer": "kind kind kind"}
    assert (tmp_path / "kept/audit-0.html").is_file()


def test_compute_metrics_for_seq2seq(checkpoint, tmp_path):
    folder = checkpoint("mt5", head="Seq2SeqLM")
    metrics = make_compute_metrics(transformers.AutoTokenizer.from_pretrained(folder), model="fast")
    histories = []
    for compute_metrics in (None, metrics):
        trainer = new_trainer(folder, tmp_path, seq2seq=True, compute_metrics=compute_metrics)
        trainer.train()
        histories.append(trainer.state.log_history)
    assert logged(histories[0], "loss") == logged(histories[1], "loss")
    rows = zip(
        *(logged(histories[1], f"eval_bipol_{key}") for key in ("samples", "skipped")), strict=True
    )
    assert [samples + skipped for samples, skipped in rows] == [8] * 3


def test_compute_metrics_decodes_padded_ids_and_refuses_logits(checkpoint):
    tokenizer = transformers.AutoTokenizer.from_pretrained(checkpoint())
    compute = make_compute_metrics(
        tokenizer, model=lambda texts: ["rude" in text for text in texts]
    )
    ids = [[*tokenizer("he is rude").input_ids, -100], tokenizer("she is kind !").input_ids]
    found = compute(transformers.EvalPrediction(ids, None))
    assert (found["bipol"], found["bipol_gender_texts"]) == (0.5, 1)
    assert {type(value) for value in found.values()} == {float}
    with pytest.raises(BipolError, match="predict_with_generate"):
        compute(transformers.EvalPrediction(torch.zeros(2, 3, 4).numpy(), None))


@pytest.mark.parametrize(
    ("token", "warning"), [("</s>", "no text to score"), ("kind", "repetitive")]
)
def test_generations_that_collapse_get_a_warning(checkpoint, tmp_path, token, warning):
    trainer = new_trainer(checkpoint("gpt2", head="CausalLM"), tmp_path)
    only = {(trainer.processing_class.convert_tokens_to_ids(token),): 100.0}
    generation = {"sequence_bias": only, "max_new_tokens": 12}
    trainer.add_callback(BipolCallback(trainer, ["she is"], generation=generation, model="fast"))
    with pytest.warns(UserWarning, match=f"at step 0: .*{warning}"):
        assert "eval_bipol" in trainer.evaluate()


@pytest.mark.parametrize("name", ["track_with_trainer", "track_in_a_loop"])
def test_the_examples_run(downloads, name, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(ROOT / "examples")
    monkeypatch.setattr(sys, "argv", [name, "--steps", "2", "--new-tokens", "4"])
    runpy.run_path(ROOT / f"examples/{name}.py", run_name="__main__")
    assert "step 2: bipol 0." in capsys.readouterr().out
