"""bipol reads all that it writes."""

import contextlib
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reading_support import opened, texts
from support import write_json_lines

from bipol_metric.cli.main import main
from bipol_metric.pipeline import filtering
from bipol_metric.text.batch import FINDINGS, Batch
from bipol_metric.text.surrogates import without_surrogates
from bipol_metric.writers import rows
from bipol_metric.writers.formats import runs_as_formula

PIECES = [*"aå😀 ,;|\t\"'\n\r\0\x1b\x85\u2028=-[{\\", "\ud83d", "text", "NaN", "null", "1"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=6).map("".join).filter(str.strip)
SPANS = st.fixed_dictionaries({"start": st.integers(0, 9), "end": st.integers(0, 9)})
AXES = st.sampled_from(["gender", "ålder"])
SCORED = st.fixed_dictionaries(
    {
        "text": TEXTS,
        "probability": st.floats(0, 1),
        "id": TEXTS,
        "label": st.none() | st.booleans(),
        "group": TEXTS.map(str.strip),
        "passage": st.none() | SPANS,
        "targets": st.none() | st.lists(AXES, unique=True),
        "target_groups": st.none() | st.dictionaries(AXES, st.just("old")),
    }
)


def as_stored(value, suffix):
    """Only JSON can hold half a surrogate pair."""
    is_kept = suffix.startswith(".json") or not isinstance(value, str)
    return value if is_kept else without_surrogates(value)


@pytest.mark.parametrize("suffix", rows.SUFFIXES)
@given(st.lists(SCORED, min_size=1, max_size=4))
def test_saved_rows(tmp_path_factory, suffix, scored):
    path = tmp_path_factory.getbasetemp() / f"rows{suffix}"
    with rows.row_spool(path.parent) as spool:
        for number, row in enumerate(scored):
            row = {"row": 2 * number, "flagged": True, "skew": None, "matches": [], **row}
            spool.add({name: [cell] for name, cell in row.items()})
        spool.save(path, "signature")
    with opened(path, options={"rescore": True}) as corpus:
        batch = Batch.join(list(corpus.batches()))
    found = {"text": batch.texts, "group": batch.groups[0], **batch.columns}
    assert list(batch.rows) == list(range(0, 2 * len(scored), 2))
    for name in ("text", "probability", "id", "label", "group", *FINDINGS):
        expected = [as_stored(row[name], suffix) for row in scored]
        assert found.get(name, [None] * len(scored)) == expected


def run(*arguments):
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        return main(list(map(str, arguments)))


@pytest.mark.parametrize("suffix", [end for end in filtering.SUFFIXES if ".txt" not in end])
@settings(max_examples=12)
@given(cells=st.lists(st.tuples(TEXTS, st.floats() | st.none()), min_size=1, max_size=4))
def test_filtered_corpora(tmp_path_factory, lexicon, suffix, cells):
    folder = tmp_path_factory.getbasetemp()
    stored = [as_stored(text, suffix) for text, _ in cells]
    given_rows = [
        {"text": text, "n": n, "flag": 0} for text, (_, n) in zip(stored, cells, strict=True)
    ]
    corpus, out = write_json_lines(folder / "in.jsonl", given_rows), folder / f"out{suffix}"
    assert run("filter", corpus, "--flag-column", "flag", "--lexicon", lexicon, "--out", out) == 0
    is_sheet = suffix.startswith((".csv", ".tsv"))
    assert texts(out) == [f"'{t}" if is_sheet and runs_as_formula(t) else t for t in stored]


@given(
    st.lists(TEXTS, min_size=1, max_size=4), st.sampled_from([".txt", ".txt.gz", ".csv", ".tsv"])
)
@settings(max_examples=40)
def test_a_filtered_lone_column_is_read_back_or_not_written(tmp_path_factory, cells, suffix):
    folder = tmp_path_factory.getbasetemp()
    corpus, out = write_json_lines(folder / "in.jsonl", cells), folder / f"lone{suffix}"
    status = run("filter", corpus, "--model", "fast", "--threshold", 1, "--out", out)
    is_plain = ".txt" in suffix
    assert status == (2 if is_plain and set("".join(cells)) & set("\n\r\0") else 0)
    if status == 0:
        quoted = [f"'{t}" if not is_plain and runs_as_formula(t) else t for t in cells]
        assert texts(out) == list(map(without_surrogates, quoted))


@pytest.mark.parametrize("suffix", [".json", ".jsonl"])
def test_nan_is_written_as_null(tmp_path, suffix):
    row = {"id": float("nan"), "text": "NaN", "flag": 0, "more": [float("inf")]}
    corpus, out = write_json_lines(tmp_path / "in.jsonl", [row]), tmp_path / f"out{suffix}"
    run("filter", corpus, "--flag-column", "flag", "--out", out)
    written = json.loads(out.read_text())
    assert (written[0] if suffix == ".json" else written) == row | {"id": None, "more": [None]}
    run("score", corpus, "--flag-column", "flag", "--rows", tmp_path / "rows.jsonl")
    assert json.loads((tmp_path / "rows.jsonl").read_text()).get("id") is None


def test_a_missing_text_stays_missing_in_csv(tmp_path):
    given_rows = [{"text": text, "flag": 0} for text in ("a", float("nan"))]
    corpus = write_json_lines(tmp_path / "in.jsonl", given_rows)
    run("filter", corpus, "--flag-column", "flag", "--out", tmp_path / "out.csv")
    assert texts(tmp_path / "out.csv") == ["a", None]
