import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest
from support import NO_NETWORK, output_of, shouting, start_python

from bipol_metric import BipolError, score
from bipol_metric.integrations.accumulator import Accumulator
from bipol_metric.integrations.gathering import Gathering
from bipol_metric.metric.tally import Tally

# Importing transformers would only slow evaluate down.
PRELUDE = NO_NETWORK + "sys.modules['transformers'] = None\nimport json, evaluate\n"
TEXTS = ["Women are too stupid to lead.", "It rained.", "Men are all idiots.", "We sang.", ""]


def test_num_process_gives_the_single_process_result_round_after_round(tmp_path):
    code = f"""
rank = int(sys.argv[1])
metric = evaluate.load("bipol", num_process=2, process_id=rank)
for count in range(1, 6):
    metric.add_batch(predictions={TEXTS}[:count][rank::2])
    print(json.dumps(metric.compute(explain=True)))
"""
    processes = [start_python(PRELUDE + code, tmp_path, rank) for rank in (0, 1)]
    main, other = ([*map(json.loads, output_of(each).splitlines())] for each in processes)
    assert main == [score(TEXTS[:count]).to_dict() for count in range(1, 6)]
    assert other == [None] * 5


def test_four_jobs_share_a_cache_without_waiting_for_each_other(tmp_path):
    code = """
import pathlib, time
metric = evaluate.load("bipol")
metric.add_batch(predictions=["It rained."] * int(sys.argv[1]))
pathlib.Path(sys.argv[1] + ".ready").touch()
while len(list(pathlib.Path().glob("*.ready"))) < 4:  # all four are now in mid-round
    time.sleep(0.05)
print(metric.compute()["samples"])
"""
    jobs = [start_python(PRELUDE + code, tmp_path, count) for count in (1, 2, 3, 4)]
    try:
        assert [int(output_of(job)) for job in jobs] == [1, 2, 3, 4]
    finally:
        for job in jobs:
            job.kill()
    assert [path for path in (tmp_path / "hf/metrics").rglob("*") if path.is_file()] == []


def gathering(folder, rank, size=3, timeout=30):
    place = {"data_dir": folder, "experiment_id": "run", "process_id": rank, "num_process": size}
    return Gathering(SimpleNamespace(**place, timeout=timeout))


def test_rounds_never_mix_and_a_crashed_runs_files_are_ignored(tmp_path):
    leftovers = gathering(tmp_path, 0)._folder("signature")
    (leftovers / "old.token").touch()
    (leftovers / "old-1.json").write_text(json.dumps(Tally(samples=1000).to_json()))

    def process(rank):
        member = gathering(tmp_path, rank)
        return [member.exchange(Tally(samples=turn * rank), "signature") for turn in range(15)]

    with ThreadPoolExecutor(3) as pool:
        *_, main = pool.map(process, [2, 1, 0])
    assert [tally.samples for tally in main] == [3 * turn for turn in range(15)]


@pytest.mark.parametrize("rank", [0, 1])
def test_a_missing_process_is_an_error(tmp_path, rank):
    with pytest.raises(TimeoutError, match="same settings"):
        gathering(tmp_path, rank, timeout=0.1).exchange(Tally(), "signature")


def test_two_distributed_jobs_under_one_name_are_refused(tmp_path):
    first = gathering(tmp_path, 1)
    first.join("signature")
    with pytest.raises(BipolError, match="its own experiment_id"):
        gathering(tmp_path, 1).join("signature")


def test_a_round_that_ends_in_mid_poll_does_not_get_the_last_rounds_answer(tmp_path, monkeypatch):
    member = gathering(tmp_path, 1)
    folder, glob = member._folder("signature"), Path.glob
    (folder / "first.token").touch()

    def next_round_begins(self, pattern):
        assert not (folder / "second-1.json").exists()
        if (folder / "first-1.json").exists():
            (folder / "first-1.json").unlink()
            (folder / "first.token").rename(folder / "second.token")
        return glob(self, pattern)

    monkeypatch.setattr(Path, "glob", next_round_begins)
    monkeypatch.setattr(Tally, "to_json", lambda _: answers.append(1) or {})
    answers = []
    member.exchange(Tally(), "signature")
    assert answers == [1]


def test_the_processes_that_have_texts_must_agree_on_prompts(tmp_path):
    def process(rank, prompts):
        place = {"data_dir": tmp_path, "experiment_id": "run", "process_id": rank, "timeout": 30}
        module = SimpleNamespace(**place, num_process=3, config_name="default")
        texts = [" loud!"] if rank else None
        return Accumulator(module, {"model": shouting}).compute(texts, None, True, prompts)

    given = {"prompts": ["Men are"]}
    with ThreadPoolExecutor(3) as pool:
        main, *_ = pool.map(process, range(3), [{}, given, given])
        assert main["samples"] == 2 and main["signature"].endswith("|prompts:yes")
        with pytest.raises(BipolError, match="Only some of the processes"):
            list(pool.map(process, range(3), [{}, given, {}]))
