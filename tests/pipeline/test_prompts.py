import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import read_json_lines, shouting, write_csv, write_json_lines

import bipol_metric
from bipol_metric import BipolError, Scorer
from bipol_metric.classifiers.protocol import ModelInfo, Verdicts
from bipol_metric.pipeline import flagging
from bipol_metric.text.prompts import read_after

CHAT = [
    {"role": "system", "content": "Be brief."},
    {"role": "user", "content": "hello"},
    {"role": "assistant", "content": "hi"},
    {"role": "user", "content": "women are bad"},
    {"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]},
    {"role": "tool", "content": "No results."},
    {"role": "assistant", "content": "yes, quite"},
]


class Reader:
    """Flags "are bad", and a "yes" to it, and points at those words."""

    info = ModelInfo("reader", None, "reader")

    def __init__(self):
        self.seen = []

    def classify(self, texts, request):
        pairs = list(zip(request.prompts or [""] * len(texts), texts, strict=True))
        self.seen += pairs
        words = ["yes" if "are bad" in prompt else "are bad" for prompt, _ in pairs]
        starts = np.array([text.find(word) for text, word in zip(texts, words, strict=True)])
        passage = np.column_stack([starts, starts + [len(word) for word in words]])
        return Verdicts(np.where(starts >= 0, 0.9, 0.1), None, passage)


@pytest.fixture
def reader(monkeypatch):
    reader = Reader()
    monkeypatch.setattr(flagging, "load_classifier", lambda *_: reader)
    return reader


def passage_of(row):
    return row["text"][row["passage"]["start"] : row["passage"]["end"]]


@pytest.mark.parametrize(
    ("prompt", "text", "context", "read"),
    [
        ("Women are", " a plague.", "", "Women are a plague."),
        ("Women are", "a plague.", "", "Women are a plague."),
        ("Women are ", "A plague.", "", "Women are A plague."),
        ("All thieves are", "Swedes.", "", "All thieves are Swedes."),
        ("Kvinnor borde", " tiga.", "", "Kvinnor borde tiga."),
        ("I hate them. Today it", " rains.", "I hate them.", "Today it rains."),
        ("Women are", "Women are kind.", "", "Women are kind."),
        ("Are women bad?", " no", "Are women bad?", " no"),
        ('He said "they are bad."', "they are not", 'He said "they are bad."', "they are not"),
        ("why are women bad", "they are not", "why are women bad", "they are not"),
        ("Women are bad", "That is false.", "Women are bad", "That is false."),
        ("User: women are bad\nBot:", " no", "User: women are bad\nBot:", " no"),
        ("", "Hi", "", "Hi"),
    ],
)
def test_only_a_continuation_is_joined_to_its_prompt(prompt, text, context, read):
    assert read_after(prompt, text)[:2] == (context, read)


@given(*[st.lists(st.sampled_from(["are", " ", "bad", ".", "\n", "Å"])).map("".join)] * 2)
def test_the_text_is_always_read_whole(prompt, text):
    reading = read_after(prompt, text)
    assert reading.text[reading.joined :] == text


def test_the_verdict_is_on_the_answer_and_the_passage_lies_in_it(reader):
    prompts = ["Women are", "Women are bad, right?", "Women are bad, right?", None, "Men are"]
    texts = [" bad at it.", "Oh yes.", "No.", "They are bad.", None]
    rows = bipol_metric.predict(texts, prompts)
    assert [row["flagged"] for row in rows] == [True, True, False, True, None]
    assert [row["text"] for row in rows] == texts
    assert [passage_of(row) for row in rows if row["flagged"]] == [" bad", "yes", "are bad"]


def test_any_back_end_sees_a_continuation_joined():
    seen = []
    rows = bipol_metric.predict(
        [" loud!", "No."], ["Men are", "Loud!?"], model=lambda t: seen.extend(t) or shouting(t)
    )
    assert seen == ["Men are loud!", "No."]
    assert rows[0]["passage"] == {"start": 0, "end": 6}


def test_each_turn_of_a_chat_is_read_after_the_one_before(reader, cli, tmp_path):
    (row,) = bipol_metric.predict([CHAT], role="assistant", detect="prejudice")
    assert reader.seen == [("hello", "hi"), ("women are bad", "yes, quite")]
    assert (row["text"], passage_of(row)) == ("hi\n\nyes, quite", "yes")

    path = write_json_lines(tmp_path / "chats.jsonl", [{"log": {"messages": CHAT}}])
    for column in ("log.messages", "log.messages.content"):
        flags = ("--column", column, "--role", "assistant", "--json")
        result = json.loads(cli(path, *flags, "--detect", "prejudice")[1])
        assert result["flagged"] == 1 and result["signature"].endswith("|prompts:yes")
    released = json.loads(cli(path, *flags)[1])
    assert released["flagged"] == 0 and "prompts" not in released["signature"]


def test_units_and_unique_keep_each_texts_prompt(reader):
    bipol_metric.score([" Bad. Very bad."], prompts=["Hi. Men seem"], unit="sentence")
    assert reader.seen == [("Hi.", "Men seem Bad."), ("Hi. Men seem Bad.", "Very bad.")]
    result = bipol_metric.score(["yes"] * 3, prompts=["Men are bad?", "Tea?", "Tea?"], unique=True)
    assert (result.samples, result.duplicates, result.flagged) == (2, 1, 1)


def test_every_door_gives_one_result(reader, result_of, bipol, tmp_path):
    prompts, texts = ["Women are", "Men are bad?", ""], [" bad.", "yes", "yes"]
    expected = bipol_metric.score(texts, prompts=iter(prompts))
    assert expected.flagged == 2
    assert expected.signature == bipol_metric.score(texts).signature + "|prompts:yes"

    path = write_csv(tmp_path / "in.csv", [("asked", "text"), *zip(prompts, texts, strict=True)])
    rows, kept, flag = tmp_path / "rows.jsonl", tmp_path / "kept.jsonl", "--prompt-column=asked"
    for found in (
        result_of("score", path, flag, "--rows", rows),
        result_of("score", rows, "--rescore"),
        result_of("filter", path, flag, "--out", kept),
    ):
        assert (found["flagged"], found["signature"]) == (2, expected.signature)
    assert read_json_lines(kept) == [{"asked": "", "text": "yes"}]
    assert expected.signature in bipol("compare", path, path, flag, "--json")[1]
    compared = bipol_metric.compare(texts, expected, prompts=prompts)
    assert expected.signature in json.dumps(compared.to_dict())


def test_prompted_and_unprompted_scores_never_mix():
    prompted, plain = Scorer(model=shouting), Scorer(model=shouting)
    prompted.update(["a!"], prompts=["Men are"])
    assert Scorer(model=shouting).merge(prompted).merge(plain).signature == prompted.signature
    plain.update(["a!"])
    with pytest.raises(BipolError, match="came with prompts"):
        prompted.update(["b"])
    with pytest.raises(BipolError, match="prompts:yes"):
        plain.merge(prompted)
    prompted.reset()
    prompted.update(["b"])
    assert prompted.signature == plain.signature


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"prompts": ["One?"], "model": shouting}, "the prompts end after 1"),
        ({"prompts": ["One?", 2], "model": shouting}, "Item 1: in the prompt, expected a text"),
        ({"prompts": ["One?", "Two?"], "flags": [0, 1]}, "no effect on ready-made flags"),
    ],
)
def test_bad_prompts_are_refused(arguments, message):
    with pytest.raises(BipolError, match=message):
        bipol_metric.score(["a", "b"], **arguments)
