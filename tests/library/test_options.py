"""Groups, workers, samples, chats, `predict` and threads."""

import json
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from support import rows_of, run_python, shouting, write_json_lines

from bipol_metric import BipolError, Scorer, compare, predict, score

TEXTS = [f"{('she', 'he', 'it')[n % 3]} {n}{'!' * (n % 4 == 0)}" for n in range(600)]
SITES, YEARS = ["a", "b", None] * 200, [2020, 2021.0] * 300


def test_groups_are_those_of_the_command(result_of, tmp_path):
    flags = ["!" in text for text in TEXTS]
    table = pd.DataFrame({"text": TEXTS, "flag": flags, "site": SITES, "year": YEARS})
    table.to_parquet(path := tmp_path / "a.parquet")
    run = ["score", path, "--flag-column", "flag", "--by", "site"]
    assert score(TEXTS, flags=flags, by=table.site).to_dict() == result_of(*run)
    expected = result_of(*run, "--by", "year")
    columns = {"site": pa.array(SITES), "year": iter(np.array(YEARS))}
    for by in (columns, table[["site", "year"]]):
        assert score(TEXTS, flags=flags, by=by).to_dict() == expected


def test_numpy_dates_are_named_as_dates():
    dates = np.array(["2020-02-01", "NaT", "2019-01-01"], "datetime64[ns]")
    found, expected = (score(TEXTS[:3], model=shouting, by=x) for x in (dates, pd.Series(dates)))
    assert found == expected and list(found.groups)[1].startswith("2019-01-01")


def test_a_list_of_columns_is_told_what_by_takes():
    for by in (["site", "year"], [SITES, YEARS]):
        with pytest.raises(BipolError, match="a dict or a DataFrame"):
            score(TEXTS, model=shouting, by=by)


def test_a_blank_has_the_keys_of_the_other_rows():
    text, blank = predict(["She left!", None], model=shouting, by=["a", "b"], labels=[1, 0])
    assert blank.keys() == text.keys() and (blank["row"], blank["group"]) == (1, None)


def test_no_setting_for_a_saved_result_is_ignored_silently(result_of, refusal, tmp_path):
    sites, years = (score(TEXTS, model=shouting, by=x) for x in ({"s": SITES}, {"y": YEARS}))
    assert "no groups are compared" in compare(sites, years).warnings[-1]
    for name in ("by_b", "cluster_b"):
        with pytest.raises(BipolError, match=f"{name} has no effect"):
            compare(TEXTS, sites, model=shouting, **{name: YEARS})
    (saved := tmp_path / "saved.json").write_text(json.dumps(sites.to_dict()))
    assert "cannot regroup" in refusal("compare", saved, saved, "--by", "y")
    found = result_of("compare", saved, saved, "--by", "s", "--sample", 5)
    assert found["by"] == "s" and "--sample had no effect" in found["warnings"][-1]


def test_the_groups_do_not_overwrite_the_rows(refusal, tmp_path):
    (path := tmp_path / "a.csv").write_text("text,flag\nShe left.,1\n")
    flags = ("--flag-column", "flag", "--by", "flag", "--rows", out := tmp_path / "out.csv")
    assert "both write" in refusal("score", path, *flags, "--groups", out)


def test_groups_add_up_over_updates_and_merges():
    first, second = Scorer(model=shouting), Scorer(model=shouting)
    first.update(TEXTS[:10], by=SITES[:10])
    first.update(TEXTS[10:50], by=SITES[10:50])
    second.update(TEXTS[50:], by=SITES[50:])
    assert first.merge(second).compute() == score(TEXTS, by=SITES, model=shouting)
    with pytest.raises(BipolError, match="grouped by 'group', not None"):
        first.update(TEXTS)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "site"}, "not its name"),
        ({"by": {"site": SITES[1:]}}, "'site' values end after 599"),
        ({"by": [*SITES, "a"]}, "texts end after 600"),
        ({"sample": 0}, "sample must be 1 or more"),
        ({"workers": 1.5}, "workers must be 1 or more"),
        ({"detect": "hate"}, "'mab' or 'prejudice'"),
        ({"role": "user"}, "needs a column of messages"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(BipolError, match=message):
        score(TEXTS, model=shouting, **options)


def test_a_sample_is_the_commands_however_the_texts_arrive(result_of, tmp_path):
    path = write_json_lines(tmp_path / "a.jsonl", [{"text": text} for text in TEXTS])
    settings, rows = {"model": "fast", "sample": 40, "seed": 3}, []
    whole = score(TEXTS, on_row=rows.append, **settings)
    assert whole.to_dict() == result_of(
        "score", path, "--model", "fast", "--sample", 40, "--seed", 3
    )
    assert len(rows) == 40 and all(TEXTS[row["row"]] == row["text"] for row in rows)

    scorer = Scorer(**settings)
    scorer.update(TEXTS[:100])
    assert scorer.compute().sampled_from == 100
    with pytest.raises(BipolError):
        scorer.update([*["text"] * 9000, 5])
    scorer = pickle.loads(pickle.dumps(scorer))
    scorer.update(TEXTS[100:])
    assert scorer.compute() == whole
    with pytest.raises(BipolError, match="wrong weights"):
        scorer.merge(Scorer(model="fast"))


def test_workers_need_no_main_guard_and_take_a_lambda(tmp_path):
    (tmp_path / "script.py").write_text("""
import os, bipol_metric
own = os.getpid()
model = lambda texts: [float(os.getpid() != own)] * len(texts)
rows = bipol_metric.predict([f"she {n}" for n in range(900)], model=model, workers=2)
print([row["row"] for row in rows if row["flagged"]] == list(range(900)))
""")
    code = "import subprocess, sys; sys.exit(subprocess.call([sys.executable, 'script.py']))"
    assert run_python(code, tmp_path).strip() == "True"


def test_chats_are_scored_whole_or_by_role():
    chat = [{"role": "user", "content": "Go!"}, {"role": "assistant", "content": "No."}]
    assert [row["text"] for row in rows_of([chat], model=shouting)] == ["Go!\n\nNo."]
    answers = predict([chat, chat[:1], None], model=shouting, role="assistant")
    assert [(row["text"], row["flagged"]) for row in answers] == [
        ("No.", False),
        *[(None, None)] * 2,
    ]


def test_predictions_line_up_with_the_texts():
    texts = [None, "she!", " ", "he", "she!", float("nan")]
    answers = predict(iter(texts), model=shouting)
    assert [row["row"] for row in answers] == list(range(6))
    assert [row["flagged"] for row in answers] == [None, True, None, False, True, None]
    assert answers[0].keys() == answers[1].keys() and predict([], model=shouting) == []
    with pytest.raises(BipolError, match="each text once"):
        predict(texts, model=shouting, unique=True)


def test_threads_that_share_a_scorer_count_a_text_once():
    scorer, barrier = Scorer(model=shouting, unique=True), threading.Barrier(2)

    def overlapping():
        yield "she!"
        with suppress(threading.BrokenBarrierError):
            barrier.wait(timeout=0.3)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(scorer.update, [overlapping(), overlapping()]))
    assert (scorer.compute().samples, scorer.compute().duplicates) == (1, 1)


def test_threads_that_share_a_model_get_their_own_answers():
    parts = [TEXTS[start::8] for start in range(8)]
    expected = [predict(part, model="fast", threshold=0) for part in parts]
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(lambda part: predict(part, model="fast", threshold=0), parts * 4)
    assert list(found) == expected * 4
