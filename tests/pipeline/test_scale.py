"""Checkpoints, workers and clusters all give the result of one uninterrupted process."""

import errno
import json
import os
import subprocess
import sys
import tracemalloc
from contextlib import ExitStack

import psutil
import pytest
from mock_hub import LOOPBACK_ONLY, mock_hub
from support import run_python, wait_until, write_csv, write_json_lines

from bipol_metric.pipeline import progress
from bipol_metric.pipeline.engine import Engine
from bipol_metric.pipeline.job import Job
from bipol_metric.pipeline.settings import Settings
from bipol_metric.system import bundled

TEXTS = (bundled.EXAMPLES / "en.txt").read_text(encoding="utf-8").splitlines()
OPTIONS = ("--model", "fast", "--by", "year", "--unique")


def write_corpus(path, size):
    rows = ({"id": n, "text": f"{TEXTS[n % 12]} {n // 13}", "year": n % 3} for n in range(size))
    return write_json_lines(path, rows)


@pytest.fixture
def corpus(tmp_path):
    return write_corpus(tmp_path / "corpus.jsonl", 20_000)


def start(*arguments):
    command = [sys.executable, "-m", "bipol_metric", "score", *map(str, arguments), "--json"]
    return subprocess.Popen(command, stdout=subprocess.PIPE)


def saved_samples(folder):
    state = folder / progress.STATE
    return json.loads(state.read_bytes())["tally"]["samples"] if state.exists() else 0


def test_a_killed_run_resumes_and_leaves_no_worker_or_half_file(result_of, tmp_path):
    corpus, folder = write_corpus(tmp_path / "corpus.jsonl", 80_000), tmp_path / "progress"
    whole = result_of("score", corpus, *OPTIONS, "--rows", tmp_path / "whole.csv")
    resumable = [corpus, *OPTIONS, "--checkpoint", folder, "--rows", tmp_path / "rows.csv"]
    with start(*resumable, "--workers", 2) as process:
        wait_until(lambda: saved_samples(folder))
        workers = psutil.Process(process.pid).children()
        process.kill()

    def has_ended(worker):
        return not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE

    wait_until(lambda: all(map(has_ended, workers)))
    assert workers and 0 < saved_samples(folder) < whole["samples"]
    assert {path.name for path in tmp_path.iterdir()} == {"corpus.jsonl", "progress", "whole.csv"}
    assert result_of("score", *resumable) == whole
    assert (tmp_path / "rows.csv").read_bytes() == (tmp_path / "whole.csv").read_bytes()


@pytest.mark.parametrize("failing_call", [1, 3, 4])
def test_a_full_disk_costs_only_the_unsaved_batches(
    result_of, refusal, corpus, tmp_path, monkeypatch, failing_call
):
    whole = result_of("score", corpus, *OPTIONS, "--rows", tmp_path / "whole.jsonl")
    folder, calls, scored = tmp_path / "progress", [], []
    resumable = [
        "score",
        corpus,
        *OPTIONS,
        "--checkpoint",
        folder,
        "--rows",
        tmp_path / "rows.jsonl",
    ]

    def fsync(_descriptor):
        calls.append(1)
        if len(calls) >= failing_call:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("bipol_metric.pipeline.progress._SAVE_SECONDS", 0)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        assert "No space left" in refusal(*resumable)
    done, real = saved_samples(folder), Engine.score
    monkeypatch.setattr(Engine, "score", lambda *a: scored.extend(a[1].texts) or real(*a))
    assert result_of(*resumable) == whole
    assert len(scored) == whole["samples"] - done and bool(done) == (failing_call > 2)
    assert (tmp_path / "rows.jsonl").read_bytes() == (tmp_path / "whole.jsonl").read_bytes()


def test_a_checkpoint_from_another_job_is_refused(result_of, refusal, tmp_path):
    corpus = write_corpus(tmp_path / "corpus.jsonl", 50)
    run = ["score", tmp_path, "--model", "fast", "--checkpoint", tmp_path / "progress"]
    assert result_of(*run) == result_of(*run)
    assert "other settings" in refusal(*run, "--threshold", 0.9)
    assert "other group column" in refusal(*run, "--by", "year")
    assert "other --sample" in refusal(*run, "--sample", 5)
    assert "other need of rows" in refusal(*run, "--report", tmp_path / "report.html")
    with progress.sole_use(tmp_path / "progress", "bipol_checkpoint.lock"):
        assert "Another run is using" in refusal(*run)
    before = corpus.stat()
    corpus.write_bytes(corpus.read_bytes().replace(b"library", b"laundry"))
    os.utime(corpus, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "other input" in refusal(*run)
    (tmp_path / "progress" / progress.STATE).write_text("{")
    assert "is damaged" in refusal(*run)


def test_workers_agree_with_one_process_and_share_the_cores(result_of, corpus, monkeypatch):
    from bipol_metric.pipeline.executors import executor

    assert result_of("score", corpus, *OPTIONS, "--workers", 2) == result_of(
        "score", corpus, *OPTIONS
    )
    monkeypatch.setenv("OMP_NUM_THREADS", "6")
    with executor(Job(Settings()), 2) as run:
        assert list(run(lambda _job, name: os.getenv(name), ["OMP_NUM_THREADS"])) == ["3"]
    assert os.environ["OMP_NUM_THREADS"] == "6"


def test_a_cluster_that_loses_a_worker_agrees_with_one_process(result_of, tmp_path):
    distributed = pytest.importorskip("distributed", reason="needs the 'dask' extra")
    corpus = write_corpus(tmp_path / "corpus.jsonl", 80_000)
    folder, scheduler_file = tmp_path / "progress", tmp_path / "scheduler.json"

    with ExitStack() as stack:

        def dask(role, *options):
            command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *options]
            command += ["--scheduler-file", scheduler_file, "--host", "127.0.0.1", "--no-dashboard"]
            command += ["--dashboard-address", "127.0.0.1:0"]
            process = stack.enter_context(subprocess.Popen(command, cwd=tmp_path))
            stack.callback(process.kill)
            return process

        dask("scheduler", "--port", "0")
        workers = [dask("worker", "--no-nanny", "--nthreads", "2") for _ in range(2)]
        client = stack.enter_context(distributed.Client(scheduler_file=str(scheduler_file)))
        client.wait_for_workers(2, timeout=120)

        address = client.scheduler.address
        with start(corpus, *OPTIONS, "--scheduler", address, "--checkpoint", folder) as process:
            wait_until(lambda: saved_samples(folder) or process.poll() is not None)
            workers[0].kill()
            done_at_the_kill = saved_samples(folder)
            result = json.loads(process.communicate(timeout=120)[0])
        loads = "len(__import__('bipol_metric.pipeline.job').pipeline.job._arrived)"
        assert list(client.run(eval, loads, {}).values()) == [1]

    assert 0 < done_at_the_kill < result["samples"]
    assert result == result_of("score", corpus, *OPTIONS)


def test_memory_does_not_grow_with_the_file(result_of, tmp_path):
    def peak(size):
        rows = [
            ("text", "flag"),
            *((f"she wrote {n} {'x' * 2000}", n % 9 == 0) for n in range(size)),
        ]
        path = write_csv(tmp_path / "a.csv", rows)
        tracemalloc.start()
        result_of("score", path, "--flag-column", "flag")
        highest = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return highest

    peak(1)
    assert peak(8000) < peak(2000) + 3e6  # holding the further texts would take 12 MB


def test_a_hub_dataset_is_streamed_by_config_and_split(tmp_path):
    folder = tmp_path / "dataset"
    folder.mkdir()
    write_csv(folder / "a.csv", [("text", "flag"), ("NA", 0), ("she", 1), ("null", 0)])
    write_csv(folder / "b.csv", [("text", "flag"), ("he", 1)])
    (folder / "README.md").write_text(
        "---\nconfigs:\n- config_name: one\n  data_files:\n"
        "  - {split: train, path: a.csv}\n  - {split: test, path: b.csv}\n"
        "- config_name: two\n  data_files: b.csv\n---\n"
    )
    code = """
import contextlib
from bipol_metric.cli.main import main
with contextlib.redirect_stderr(sys.stdout):
    for options in sys.argv[1:]:
        main(["score", "--flag-column", "flag", "--dataset", *options.split()])
        print("=====")
"""
    runs = {
        "owner/posts --config one --split train": "1 of 3 texts flagged",
        "owner/posts --config two": "1 of 1 text flagged",
        "owner/posts --config one": "train, test; choose with --split",
        "owner/posts": "'one', 'two'",
        "owner/absent": "neither a folder nor a dataset",
    }
    with mock_hub({"datasets/owner/posts": folder}) as endpoint:
        output = run_python(LOOPBACK_ONLY + code, tmp_path, *runs, HF_ENDPOINT=endpoint)
    for expected, found in zip(runs.values(), output.split("====="), strict=False):
        assert expected in found


@pytest.mark.parametrize("may_fork", [False, *([True] if sys.platform == "linux" else [])])
def test_a_worker_of_fast_is_a_copy_of_this_process_where_that_is_safe(monkeypatch, may_fork):
    from bipol_metric.pipeline import executors

    def where(job, _item):
        return os.getpid(), "loaded_here" in vars(job)

    monkeypatch.setattr(executors, "_may_fork", lambda: may_fork)
    job = Job(Settings(model="fast"))
    job.loaded_here = True
    with executors.executor(job, 2) as run:
        (first, _), (second, inherited) = run(where, range(2))
    assert first == os.getpid() != second and inherited == may_fork
