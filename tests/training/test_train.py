import json
import os
import statistics
import subprocess
import sys

import pytest
from huggingface_hub import ModelCard
from support import ROOT, write_csv

pytest.importorskip("optuna", reason="needs the 'train' extra")
torch = pytest.importorskip("torch", reason="needs the 'train' extra")

from safetensors.torch import load_file  # noqa: E402

from bipol_metric import Scorer  # noqa: E402
from bipol_metric.training import finetune, learner, one_run  # noqa: E402
from bipol_metric.training.recipe import Recipe  # noqa: E402

QUICK = ("--epochs", 8, "--learning-rate", 0.02)


def base_model(checkpoint, kind):
    if kind == "mt5":
        return checkpoint(kind, head="Seq2SeqLM", dropout_rate=0.0)
    return checkpoint(kind, labels=("a", "b", "c"), initializer_range=0.05, embedding_size=16)


def record(out):
    return json.loads((out / "bipol_run.json").read_text())


@pytest.mark.parametrize("kind", ["mt5", "roberta", "electra", "deberta-v2"])
def test_it_learns_and_the_metric_needs_no_options(
    bipol, result_of, checkpoint, prepared, tmp_path, kind
):
    out = tmp_path / "out"
    status, output, errors = bipol(
        "train", prepared, "--model", base_model(checkpoint, kind), *QUICK, "--out", out
    )
    assert status == 0, errors
    figures = record(out)["kept"]["test"]
    assert figures["macro_f1"] > 0.9 and f"{figures['macro_f1']:.4f}" in output

    test_split = next(prepared.glob("data/test-*"))
    result = result_of("score", test_split, "--model", out, "--label-column", "label")
    assert all(result[cell] == figures[cell] for cell in ("tp", "fp", "tn", "fn"))
    assert result["model"]["macro_f1"] == round(figures["macro_f1"], 4)
    assert Scorer(model=out, prompt="a ").compute().model["macro_f1"] is None
    card = ModelCard.load(out / "README.md")
    assert f"{figures['macro_f1']:.4f}" in card.text and str(tmp_path.parent) not in card.content
    assert (out / "confusion_matrix.png").read_bytes().startswith(b"\x89PNG")


def test_an_interrupted_run_resumes_to_the_same_weights(
    bipol, refusal, checkpoint, prepared, tmp_path, monkeypatch
):
    command = [
        "train",
        prepared,
        "--model",
        checkpoint("mt5", head="Seq2SeqLM"),
        *QUICK,
        "--save-steps",
        12,
    ]
    bipol(*command, "--out", tmp_path / "whole")
    real, steps = learner.LearnerTrainer.compute_loss, []

    def counted(*arguments, **named):
        steps.append(1)
        if len(steps) == 16:
            raise KeyboardInterrupt
        return real(*arguments, **named)

    monkeypatch.setattr(learner.LearnerTrainer, "compute_loss", counted)
    out = tmp_path / "cut"
    assert bipol(*command, "--out", out)[0] == 130 and not (out / "config.json").exists()
    (out / "runs/seed-0/checkpoint-13").mkdir()  # as a kill in mid-save leaves it
    assert "another seed" in refusal(*command, "--out", out, "--seed", 1)
    assert bipol(*command, "--out", out)[0] == 0
    assert len(steps) == 16 + 48 - 12 and record(out)["kept"]["best_step"] > 12
    assert record(out) == record(tmp_path / "whole")
    weights = [load_file(folder / "model.safetensors") for folder in (out, tmp_path / "whole")]
    torch.testing.assert_close(*weights)


def test_search_and_repeats(bipol, checkpoint, release, tmp_path, monkeypatch):
    assert (finetune.PAPER_EPOCHS, finetune.PAPER_LEARNING_RATES) == ((6, 10), (2e-5, 1e-3))
    monkeypatch.setattr(finetune, "PAPER_EPOCHS", (1, 2))
    monkeypatch.setattr(finetune, "PAPER_LEARNING_RATES", (1e-4, 1e-1))
    options = ["--model", base_model(checkpoint, "roberta"), "--search", "--repeats", 2]
    output = bipol("train", release / "swedish_mab_train.csv", *options, "--out", tmp_path / "out")[
        1
    ]
    run = record(tmp_path / "out")
    best = max(run["trials"], key=lambda trial: trial["validation"]["macro_f1"])
    assert len({trial["learning_rate"] for trial in run["trials"]}) == 5
    assert (run["learning_rate"], run["epochs"]) == (best["learning_rate"], best["epochs"])
    scores = [repeat["validation"]["macro_f1"] for repeat in run["repeats"]]
    expected = {"mean": statistics.fmean(scores), "sd": statistics.stdev(scores)}
    assert run["figures"]["validation"]["macro_f1"] == expected
    assert sum(run["rows"].values()) == 96 and "s.d." in output and "held out" in output


@pytest.mark.skipif(sys.platform != "linux", reason="torchrun on CPUs is tried on Linux only")
def test_two_processes_under_torchrun(checkpoint, prepared, tmp_path):
    launch = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", 2]
    launch += [
        "--rdzv-backend",
        "c10d",
        "--rdzv-endpoint",
        "127.0.0.1:0",
        "--local-addr",
        "127.0.0.1",
    ]
    options = [
        "--model",
        base_model(checkpoint, "mt5"),
        *QUICK,
        "--batch-size",
        8,
        "--out",
        tmp_path / "out",
    ]
    command = [*launch, ROOT / "models/mt5-mab-swedish/train.py", prepared, *options]
    environment = {**os.environ, "CUDA_VISIBLE_DEVICES": "", "GLOO_SOCKET_IFNAME": "lo"}
    done = subprocess.run(
        [*map(str, command)], capture_output=True, text=True, env=environment, timeout=400
    )
    assert done.returncode == 0, done.stderr
    run = record(tmp_path / "out")
    figures = run["kept"]["test"]
    assert run["processes"] == 2 and done.stdout.count("Wrote ") == 1
    assert (
        figures["macro_f1"] > 0.9 and sum(figures[cell] for cell in ("tp", "fp", "tn", "fn")) == 12
    )


def test_several_gpus_without_a_launcher_leave_the_batch_size_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 4)
    monkeypatch.setattr(one_run, "placement", dict)
    with pytest.warns(UserWarning, match="one of 4 GPUs"):
        arguments = one_run._arguments(Recipe(epochs=1, learning_rate=0.1), tmp_path)
    assert (arguments.n_gpu, arguments.train_batch_size, arguments.eval_batch_size) == (1, 16, 16)


def test_what_cannot_be_trained(refusal, checkpoint, prepared, tmp_path):
    def train(data, *options, out=tmp_path / "out"):
        return refusal("train", data, "--model", mt5, "--out", out, *options)

    mt5 = base_model(checkpoint, "mt5")
    assert "NaN in fp16" in train(prepared, "--fp16")
    assert "NaN in fp16" in refusal("train", prepared, "--fp16", "--out", tmp_path / "out")
    assert "no column is named 'gold'" in train(prepared, "--label-column", "gold")
    assert "leave those out" in train(prepared, "--search", "--epochs", 2)
    assert "not a file, a folder or a Hub id" in train("absent.csv")
    assert "not empty" in train(prepared, out=prepared)
    alike = write_csv(
        tmp_path / "a.csv", [("text", "label"), *((f"text {n}", 1) for n in range(50))]
    )
    assert "same label" in train(alike)
    assert "line 2: the text has no label" in train(
        write_csv(alike, [("text", "label"), ("a", "")])
    )
    assert not (tmp_path / "out").exists()
