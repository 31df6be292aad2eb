"""Where a file is cut into blocks changes nothing, and no block is large."""

import json
from unittest.mock import patch

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import feather, parquet
from reading_support import opened, read, table, texts
from support import write_json_lines

from bipol_metric import BipolError
from bipol_metric.readers import source
from bipol_metric.readers.formats.json_values import MAX_DEPTH
from bipol_metric.text.batch import BATCH_CHARACTERS, BATCH_ROWS, Batch
from bipol_metric.text.inputs import MAX_CHARACTERS

TEXTS = st.text(st.sampled_from('aå😀\ud83d ,"\\\n\r]}'), max_size=20).map("x{}".format)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
    max_leaves=5,
)
ROWS = st.lists(st.fixed_dictionaries({"text": TEXTS, "other": VALUES}), min_size=1, max_size=5)
LAYOUTS = {
    "a.json": lambda rows: json.dumps(rows, indent=1),
    "b.json": lambda rows: json.dumps({"n": 1.25e30, "data": rows, "end": [1]}),
    "a.jsonl": lambda rows: "\r\n".join(map(json.dumps, rows)),
}


@given(ROWS, st.sampled_from(sorted(LAYOUTS)), st.integers(1, 40))
def test_json_is_read_as_python_reads_it_wherever_it_is_cut(tmp_path_factory, rows, name, size):
    path = tmp_path_factory.getbasetemp() / name
    with (
        patch.object(source, "BATCH_CHARACTERS", size),
        opened(path, LAYOUTS[name](rows)) as corpus,
    ):
        assert [row for _, row in corpus.tables[0].rows(None)] == rows


@given(
    st.lists(st.text("aå😀\x0c\u2028", min_size=1).map("x{}".format), min_size=1),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["utf-8", "utf-16"]),
    st.integers(1, 9),
)
def test_lines_are_the_same_wherever_they_are_cut(tmp_path_factory, lines, end, encoding, size):
    with patch.object(source, "BATCH_CHARACTERS", size):
        content = end.join(lines).encode(encoding)
        assert texts(tmp_path_factory.getbasetemp() / "a.txt", content) == lines


WRITERS = {
    "a.txt": lambda path, cells: path.write_text("\n".join(cells)),
    "a.csv": lambda path, cells: path.write_text(table(zip(["text", *cells])), newline=""),
    "a.json": lambda path, cells: path.write_text(json.dumps(cells)),
    "a.jsonl": lambda path, cells: write_json_lines(path, [{"text": cell} for cell in cells]),
    "a.parquet": lambda path, cells: parquet.write_table(pa.table({"text": cells}), path),
    "categories.parquet": lambda path, cells: (
        pd.Series(cells, dtype="category").to_frame("text").to_parquet(path)
    ),
    "a.feather": lambda path, cells: feather.write_feather(pa.table({"text": cells}), path),
}


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize(("count", "length"), [(20_000, 1), (60, 100_000)])
def test_batches_are_bounded_in_rows_and_characters(tmp_path, name, count, length):
    cells = ["a" * length] * count
    WRITERS[name](tmp_path / name, cells)
    with opened(tmp_path / name) as corpus:
        batches = list(corpus.batches())
    assert [row for batch in batches for row in batch.rows] == list(range(count))
    assert len(batches) < 15
    for batch in batches:
        assert len(batch) <= BATCH_ROWS and len(batch) * length <= 2 * BATCH_CHARACTERS


def test_a_batch_numbers_its_rows_past_blank_and_malformed_ones(tmp_path):
    rows = [
        {"text": "a", "y": 1, "g": 2020.0, "id": 7},
        {"text": " ", "y": "not looked at"},
        {"text": "b", "y": "maybe"},
        {"body": "c"},
        {"text": " å", "g": True, "id": float("nan")},
    ]
    path = write_json_lines(tmp_path / "a.jsonl", rows)
    with opened(path, options={"skip_malformed": True}, label="y", groups=("g", "y")) as corpus:
        batch = Batch.join(list(corpus.batches()))
        assert list(corpus.malformed_rows) == [2, 3]
    assert (batch.texts, list(batch.rows), batch.blank, batch.malformed) == (
        ["a", " å"],
        [0, 4],
        1,
        2,
    )
    assert batch.columns == {"label": [True, None], "id": [7, None]}
    assert batch.groups == (["2020", "True"], ["1", ""])


def test_the_limit_on_a_row_is_not_one_on_a_json_column(tmp_path):
    cells = ["a" * 100_000] * (MAX_CHARACTERS // 100_000 + 5)
    assert texts(tmp_path / "a.json", json.dumps({"text": dict(enumerate(cells))})) == cells


@pytest.mark.parametrize(
    ("name", "frame"), [("a.jsonl", "{}"), ("a.json", "[{}]"), ("a.json", '{{"data": [{}]}}')]
)
def test_nesting_has_a_limit(tmp_path, name, frame):
    def nested(depth):
        return frame.format('{"text": "a", "b": ' + "[" * (depth - 1) + "]" * (depth - 1) + "}")

    assert texts(tmp_path / name, nested(MAX_DEPTH)) == ["a"]
    for depth in (MAX_DEPTH + 1, 100_000):
        with pytest.raises(BipolError, match=rf"{name}, line 1: .* limit of 500 levels"):
            read(tmp_path / name, nested(depth))
