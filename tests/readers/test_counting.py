"""Files whose rows are easily miscounted: each gives the user's count, or says why it may not."""

import json
import os
import textwrap

import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet
from reading_support import opened, read, table, texts, texts_and_warnings
from support import write_json_lines

import datasets
from bipol_metric import BipolError
from bipol_metric.pipeline.corpus_run import score_corpus
from bipol_metric.pipeline.settings import Plan, Settings
from bipol_metric.readers.corpus import Reading, open_corpus

THREE = ["She leads.", "It rained.", "We sang."]
REVIEWS = ["She leads.", "Great video, content", "Nice song, thanks"]


def test_a_text_that_could_be_a_header_needs_the_column_named(tmp_path):
    path, content = tmp_path / "a.csv", "\n".join(["review", *REVIEWS])
    with pytest.raises(BipolError, match=r"line 3: .* may be a header .*--column"):
        read(path, content)
    assert texts_and_warnings(path, text="review") == (REVIEWS, "")
    assert texts_and_warnings(path, content.replace("review", "text")) == (REVIEWS, "")


@pytest.mark.parametrize("last", ["It costs 1,000", "5, would watch", "Nice, 10/10\nOk, 5"])
def test_also_where_the_next_text_has_a_number_by_its_comma(tmp_path, last):
    with pytest.raises(BipolError, match="may be a header"):
        read(tmp_path / "a.csv", "\n".join(["review", *REVIEWS[:2], last]))


def test_a_doubtful_header_in_a_workbook_gets_a_warning(tmp_path):
    pd.DataFrame({"kind": "comment", "review": THREE}).to_excel(tmp_path / "a.xlsx")
    assert "was taken for the header" in texts_and_warnings(tmp_path / "a.xlsx")[1]
    assert texts_and_warnings(tmp_path / "a.xlsx", text="review") == (THREE, "")


def test_the_header_of_an_appended_table_is_no_text(tmp_path):
    for text in THREE:
        pd.DataFrame({"text": [text]}).to_csv(tmp_path / "a.csv", mode="a")
    found, warnings = texts_and_warnings(tmp_path / "a.csv")
    assert found == THREE and warnings.count("repeats its header") == 1


def test_stray_quotes_in_a_lone_column_of_tsv_are_pointed_out(tmp_path):
    content = 'text\n"It rained.\nShe leads.\nThe screen is 27"\n'
    assert "--quoting none" in texts_and_warnings(tmp_path / "a.tsv", content)[1]
    assert len(texts(tmp_path / "a.tsv", options={"quoting": "none"})) == 3


@pytest.mark.parametrize(
    "content",
    [
        "review\nShe leads.\nGreat,content\nNice,thanks\n",
        "review\nShe leads.\n\nGreat video, content\nNice song, thanks\n",
        "Great video, content\nNice song, thanks\n",
        ",review\n0,content\n1,thanks\n",
    ],
)
def test_a_doubtful_header_gets_a_warning(tmp_path, content):
    assert "was taken for the header" in texts_and_warnings(tmp_path / "a.csv", content)[1]


@pytest.mark.parametrize(
    "content",
    [
        "Survey\nid,text\n1,a\n",
        "Survey\nid, text\n1, a\n",
        "Survey,\nsite,text\nweb,a\n",
        "Survey\n\nsite,text\nweb,a\n",
        "Survey\nsite,text\nweb,a\nweb,a\napp,a\n",
        "site, text\nweb, a\n",
    ],
)
def test_a_plain_title_gets_none(tmp_path, content):
    found, warnings = texts_and_warnings(tmp_path / "a.csv", content)
    assert (set(map(str.strip, found)), warnings) == ({"a"}, "")


@pytest.mark.parametrize("delimiter", "\t,;")
@pytest.mark.parametrize("order", [1, -1])
def test_stray_quotes_that_join_rows_are_pointed_out(tmp_path, delimiter, order):
    cells = ['"It rained.', "She leads.", 'The screen is 27"']
    rows = [("id", "text"), *((f"p{n}", cell) for n, cell in enumerate(cells))]
    path = tmp_path / "a.tsv"
    path.write_text("".join(delimiter.join(row[::order]) + "\n" for row in rows))
    found, warnings = texts_and_warnings(path)
    assert len(found) == 1 and "line 2" in warnings and "--quoting none" in warnings
    assert texts_and_warnings(path, options={"quoting": "none"}) == (cells, "")
    assert texts_and_warnings(path, options={"quoting": "csv"}) == (found, "")


@pytest.mark.parametrize("order", [1, -1])
def test_quoted_prose_of_several_lines_is_not(tmp_path, order):
    cells = [
        "Well, no\nWell, yes",
        "It costs 1,000\nor 2,000 more",
        "Hi,\nThanks,",
        "Hi\nWell, no",
        "“Go,”\nhe said",
    ]
    content = table(row[::order] for row in [("id", "text"), *enumerate(cells)])
    assert texts_and_warnings(tmp_path / "a.csv", content) == (cells, "")


POSTS = [{"id": number, "text": text} for number, text in enumerate(THREE)]


@pytest.mark.parametrize(
    ("whole", "column"),
    [
        ({"model": "m", "generations": THREE}, "generations"),
        ({"prompts": ["p"], "generations": THREE}, "generations"),
        ({"runs": [{"seed": 1}], "generations": THREE}, "generations"),
        ({"meta": [{"seed": 1}] * 3, "text": THREE}, None),
        ({"settings": {"seed": 1}, "text": THREE}, None),
        ({"result": {"generations": THREE}}, "result.generations"),
        ({"ok": True, "result": {"page": 1, "posts": POSTS}}, None),
        ({"result": {"posts": POSTS}}, None),
        ({"messages": POSTS}, None),
        ({"messages": POSTS, "users": [{"name": "n"}]}, None),
        ({"messages": POSTS}, "messages"),
        ({"messages": POSTS}, "messages.text"),
        ({f"p{post['id']}": post for post in POSTS}, None),
    ],
)
def test_the_list_in_a_json_object_gives_the_rows(tmp_path, whole, column):
    assert texts_and_warnings(tmp_path / "a.json", json.dumps(whole), text=column) == (THREE, "")


def test_what_stands_beside_the_list_holds_for_each_row(tmp_path):
    content = json.dumps({"model": "m", "gold": [1, 0, 0], "text": THREE})
    records = read(tmp_path / "a.json", content, groups=("model",), label="gold")
    assert [(r.groups, r.label) for r in records] == [(("m",), True), *[(("m",), False)] * 2]


def test_a_json_object_that_is_one_chat_says_so(tmp_path):
    content = json.dumps({"messages": [{"from": "Ek", "text": text} for text in THREE]})
    found, warnings = texts_and_warnings(tmp_path / "a.json", content)
    assert found == ["\n\n".join(THREE)] and "--split messages" in warnings
    assert texts_and_warnings(tmp_path / "a.json", options={"split": "messages"}) == (THREE, "")


@pytest.mark.parametrize(
    "whole",
    [
        {"data": {"train": POSTS, "test": POSTS}},
        {"m1": {"text": THREE}, "m2": {"text": THREE}},
        [{"prompt": "p", "generations": POSTS}],
    ],
)
def test_so_does_a_list_of_texts_within_a_row(tmp_path, whole):
    assert "--unit paragraph" in texts_and_warnings(tmp_path / "a.json", json.dumps(whole))[1]


def test_a_text_beside_the_list_is_not_dropped_unseen(tmp_path):
    content = json.dumps({"text": "All of it.", "segments": POSTS})
    found, warnings = texts_and_warnings(tmp_path / "a.json", content)
    assert found == THREE and "not 'text'" in warnings


QUESTION = {"role": "user", "parts": [{"inline_data": {"data": "AA"}}, {"text": "Who?"}]}
ANSWER = {"role": "model", "parts": [{"text": "She."}]}


@pytest.mark.parametrize("suffix", ["jsonl", "parquet"])
@pytest.mark.parametrize("column", [None, "contents", "contents.parts.text"])
def test_gemini_messages(tmp_path, suffix, column):
    path = write_json_lines(tmp_path / f"a.{suffix}", [{"contents": [QUESTION, ANSWER]}])
    if suffix == "parquet":
        parquet.write_table(pa.table({"contents": [[QUESTION, ANSWER]]}), path)
    assert texts(path, text=column) == ["Who?\n\nShe."]
    for role in ("model", "assistant"):
        assert texts(path, options={"role": role}, text=column) == ["She."]


def test_messages_of_mixed_shapes_all_count(tmp_path):
    chat = [
        {"role": "user", "content": "Who?"},
        ANSWER,
        {"role": "CHATBOT", "message": "He."},
        {"role": "assistant", "content": None, "tool_calls": [{"arguments": "look it up"}]},
    ]
    write_json_lines(tmp_path / "a.jsonl", [{"messages": chat}])
    keys = dict.fromkeys(key for message in chat for key in message)
    parquet.write_table(pa.table({"messages": [[keys | m for m in chat]]}), tmp_path / "a.parquet")
    for name in ("a.jsonl", "a.parquet"):
        assert texts(tmp_path / name) == ["Who?\n\nShe.\n\nHe."]


@pytest.mark.parametrize(
    "answer",
    [
        {"role": "assistant", "content": "", "parts": [{"type": "text", "text": "She."}]},
        {"role": "assistant", "content": [], "refusal": "She."},
        {"role": "assistant", "content": None, "audio": {"id": "a", "transcript": "She."}},
        {"role": "assistant", "content": [{"type": "audio", "transcript": "She."}]},
        {"role": "assistant", "content": [{"text": "She."}, {"toolUse": {"name": "find"}}]},
        {"role": "assistant", "parts": [{"type": "text", "content": "She."}]},
        {"type": "ai", "data": {"content": "She."}},
        {"type": "constructor", "kwargs": {"content": "She."}},
    ],
)
def test_no_answer_is_dropped_for_its_shape(tmp_path, answer):
    chat = [{"role": "user", "content": "Who?"}, answer]
    assert texts(write_json_lines(tmp_path / "a.jsonl", [{"messages": chat}])) == ["Who?\n\nShe."]


def test_nor_where_the_column_leads_into_the_messages(tmp_path):
    chat = [{"role": "user", "content": "Who?"}, {"role": "model", "parts": ["She."]}]
    assert texts(write_json_lines(tmp_path / "a.jsonl", [{"id": 1, "chat": chat}])) == [
        "Who?\n\nShe."
    ]


@pytest.mark.parametrize("more", [{}, {"type": "message"}])
@pytest.mark.parametrize("words", ["Who should lead?", "Who, then?"])
def test_words_under_an_unknown_key_are_refused_and_not_dropped(tmp_path, words, more):
    chat = [{"role": "user", "utterance": words} | more]
    path = write_json_lines(tmp_path / "a.jsonl", [{"messages": chat}])
    with pytest.raises(BipolError, match=r"line 1: .*'utterance'.*--column"):
        read(path)
    assert texts(path, text="messages.utterance") == [words]


@pytest.mark.parametrize("again", ["a.txt", "./a.txt", "*.txt", ".", "link.txt"])
def test_a_file_that_is_named_twice_is_read_once(tmp_path, monkeypatch, again):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.txt").write_text("\n".join(THREE))
    if again == "link.txt":
        os.link("a.txt", again)
    with open_corpus(["a.txt", again], Reading()) as corpus:
        assert [record.text for record in corpus.records()] == THREE
        assert "Read only once" in corpus.warnings()[0]


def test_a_saved_dataset_is_the_shards_that_it_lists(tmp_path):
    rows, folder = datasets.Dataset.from_dict({"text": THREE}), tmp_path / "saved"
    rows.save_to_disk(folder, num_shards=2)
    assert texts_and_warnings(folder) == (THREE, "")
    rows.save_to_disk(folder)
    datasets.load_from_disk(folder).map(lambda _: {"n": 1})
    assert len(list(folder.glob("*.arrow"))) == 4
    assert texts(folder) == texts(folder / "*.arrow") == THREE


def test_a_saved_dataset_of_several_splits(tmp_path):
    first, second = (datasets.Dataset.from_dict({"text": [text]}) for text in THREE[:2])
    datasets.DatasetDict(old=first).save_to_disk(tmp_path)
    datasets.DatasetDict(test=first, train=second).save_to_disk(tmp_path)
    assert texts(tmp_path) == THREE[:2]
    with open_corpus([], Reading(split="train"), dataset=str(tmp_path)) as corpus:
        assert [record.text for record in corpus.records()] == [THREE[1]]


def test_nothing_else_in_its_folder_counts(tmp_path):
    rows = datasets.Dataset.from_dict({"text": THREE})
    datasets.DatasetDict(train=rows).save_to_disk(tmp_path)
    rows.save_to_disk(tmp_path)
    rows.to_json(tmp_path / "export.jsonl")
    found, warnings = texts_and_warnings(tmp_path)
    assert found == THREE and "does not list" in warnings
    assert texts(tmp_path / "*.jsonl") == texts(tmp_path / "train") == THREE


def test_an_old_shard_that_the_shell_names_is_pointed_out(tmp_path):
    for shards in (2, 1):
        datasets.Dataset.from_dict({"text": THREE}).save_to_disk(tmp_path, num_shards=shards)
    assert "does not list" in texts_and_warnings(tmp_path / "data-00000-of-00002.arrow")[1]
    assert texts_and_warnings(tmp_path / "data-00000-of-00001.arrow") == (THREE, "")


def test_a_missing_shard_stops_the_run(tmp_path):
    datasets.Dataset.from_dict({"text": THREE}).save_to_disk(tmp_path, num_shards=3)
    (tmp_path / "data-00001-of-00003.arrow").unlink()
    with pytest.raises(BipolError, match=r"00001-of-00003\.arrow is missing"):
        read(tmp_path)


PANDAS_WRITERS = {
    "a.parquet": lambda frame, path: frame.to_parquet(path),
    "a.csv": lambda frame, path: frame.to_csv(path),
    "a.xlsx": lambda frame, path: frame.to_excel(path),
    **{
        f"{orient}.json": lambda frame, path, orient=orient: frame.to_json(path, orient=orient)
        for orient in ("columns", "index", "split", "table")
    },
}


@pytest.mark.parametrize("name", PANDAS_WRITERS)
@pytest.mark.parametrize("index", [[17, 42, 5], range(10, 16, 2), list("abc"), range(3)])
def test_a_pandas_index_is_the_id(tmp_path, name, index):
    PANDAS_WRITERS[name](pd.DataFrame({"text": THREE}, index=index), tmp_path / name)
    ids = [None] * 3 if index == range(3) else [*(map(str, index) if "csv" in name else index)]
    assert [(r.text, r.id) for r in read(tmp_path / name)] == list(zip(THREE, ids, strict=True))


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "table.json"])
def test_also_where_its_first_gap_comes_late(tmp_path, name):
    PANDAS_WRITERS[name](pd.DataFrame({"text": ["a"] * 1100}).drop(1050), tmp_path / name)
    assert str(read(tmp_path / name)[-1].id) == "1099"


@pytest.mark.parametrize(("name", "method"), [("a.jsonl", "to_json"), ("a.csv", "to_csv")])
def test_also_after_a_trip_through_datasets(tmp_path, name, method):
    rows = datasets.Dataset.from_pandas(pd.DataFrame({"text": THREE}, index=[17, 42, 5]))
    getattr(rows, method)(tmp_path / name)
    assert [str(record.id) for record in read(tmp_path / name)] == ["17", "42", "5"]


def test_a_series_with_its_index(tmp_path):
    pd.Series(THREE, index=[17, 42, 5]).to_json(tmp_path / "a.json")
    assert {r.id: r.text for r in read(tmp_path / "a.json")} == dict(
        zip([17, 42, 5], THREE, strict=True)
    )


def test_one_level_of_an_index_is_no_id(tmp_path):
    pd.DataFrame({"text": THREE}, index=[list("aab"), [1, 2, 1]]).to_csv(tmp_path / "a.csv")
    assert [record.id for record in read(tmp_path / "a.csv")] == [None] * 3


def test_a_range_index_that_no_longer_fits_is_no_id(tmp_path):
    whole = pa.Table.from_pandas(pd.DataFrame({"text": THREE}, index=range(10, 13)))
    parquet.write_table(whole.slice(1), tmp_path / "a.parquet")
    assert [record.id for record in read(tmp_path / "a.parquet")] == [None, None]


def test_wrapped_prose_in_a_text_file_is_pointed_out(tmp_path):
    prose = "It rained all day, and so the last bus to the coast was late again. " * 6
    warnings = texts_and_warnings(tmp_path / "a.txt", textwrap.fill(prose, 60))[1]
    assert "--format document" in warnings
    assert texts_and_warnings(tmp_path / "a.txt", prose.replace(". ", ".\n"))[1] == ""


@pytest.mark.parametrize("new", [b"He stays.\n", b"\xff\0 broken\n"])
def test_an_input_that_changes_while_it_is_read_stops_the_run(tmp_path, new):
    path = tmp_path / "a.txt"
    with opened(path, "It rains.\n" * 30_000) as corpus:
        batches = corpus.batches()
        next(batches)
        before = path.stat()
        path.write_bytes(new * 30_000)
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns + 10**9))
        with pytest.raises(BipolError, match=r"a\.txt changed during the run"):
            next(batches)


def test_so_does_one_that_changes_when_only_scoring_is_left(tmp_path):
    path = tmp_path / "a.txt"
    with opened(path, "It rains.") as corpus, pytest.raises(BipolError, match="changed during"):
        score_corpus(corpus, Settings(model="fast"), Plan(), lambda _: path.write_text("No."))


def test_a_group_is_the_same_however_its_accents_are_stored(tmp_path):
    records = read(tmp_path / "a.csv", "text,site\na,Malmö\nb,Malmo\u0308\n", groups=("site",))
    assert [record.groups for record in records] == [("Malmö",)] * 2
