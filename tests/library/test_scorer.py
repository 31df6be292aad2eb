import tracemalloc

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import rows_of, shouting

import datasets
from bipol_metric import BipolError, Scorer, score
from bipol_metric.text import units

TEXTS = ["She left!", "He stayed.", "NA", "They and he sang!"]


@pytest.mark.parametrize(
    "container",
    [
        tuple,
        iter,
        np.array,
        pa.array,
        lambda texts: pa.chunked_array([texts]),
        lambda texts: pd.Series(texts, index=[7, 3, 9, 12]),
        lambda texts: datasets.Dataset.from_dict({"text": texts})["text"],
    ],
)
def test_every_container_gives_the_same_result(container):
    assert score(container(TEXTS), model=shouting) == score(TEXTS, model=shouting)


@pytest.mark.parametrize("text", ["She left!", np.str_("She left!"), np.array("She left!")])
def test_a_bare_string_is_one_text(text):
    result = score(text, 1, model=shouting)
    assert (result.samples, result.tp) == (1, 1)


def test_blank_and_null_rows_are_skipped_but_keep_their_numbers():
    nulls = [None, float("nan"), np.float32("nan"), pd.NA, pd.NaT, "", " \n\u00a0", "\u200b"]
    result = score([*nulls, "nan"], model=shouting)
    assert (result.samples, result.skipped) == (1, len(nulls))
    assert [row["row"] for row in rows_of(["a", None, "b"], model=shouting)] == [0, 2]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((["fine", 7],), "Item 1: expected a text, got int 7"),
        (([[101, 2023]],), "Token ids"),
        ((b"bytes",), "got bytes"),
        ((None,), "texts are None"),
        (({"text": ["a"]},), "pass one column"),
        ((pd.DataFrame({"text": ["a"]}),), "pass one column"),
        ((datasets.Dataset.from_dict({"text": ["a"]}),), "pass one column"),
        ((["a", "b"], [1]), "labels end after 1"),
        ((["a"], [1, 0]), "texts end after 1"),
        ((["a"], [0.7]), "label 0.7 is not one of"),
        ((["a"], [2]), "label 2 is not one of"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(BipolError, match=message):
        score(*arguments, model=shouting)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"lang": "de"}, "Unknown language 'de'.*'sv'"),
        ({"empty": "drop"}, "'skip' or 'zero'"),
        ({"threshold": 1.5}, "from 0 to 1"),
        ({"threshold": float("nan")}, "from 0 to 1"),
        ({"batch_size": 0}, "1 or more"),
        ({"model": "defualt"}, "Unknown model 'defualt'.*default"),
        ({"model": 3}, "a name, a folder or a callable"),
        ({"model": "default", "device": "cuda"}, "runs on the CPU"),
        ({"positive_label": "biased"}, "for Transformers checkpoints"),
        ({"model": None}, "either a model or flags"),
        ({"flags": [1]}, "either a model or flags"),
        ({"model": None, "flags": [None]}, "has no flag"),
        ({"model": None, "flags": [1], "threshold": 0.2}, "no effect"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(BipolError, match=message):
        score(["a"], **{"model": shouting, **settings})


def test_a_misspelt_setting_is_not_swallowed():
    with pytest.raises(TypeError, match="treshold"):
        score(["a"], treshold=0.5)


@pytest.mark.parametrize(
    "answer",
    [[float("nan")], [1.2], [-0.1], ["0.5"], [None], [], [0.1, 0.2], np.ones((1, 2)), None],
)
def test_a_model_that_gives_no_probability_is_an_error(answer):
    with pytest.raises(BipolError, match="model"):
        score(["a"], model=lambda texts: answer)


def test_labels_in_any_usual_spelling():
    labels = ["1E+00", True, "biased", " TRUE ", np.int8(1), 0.0, "Unbiased", "0,00", None]
    result = score([f"{n}!" for n in range(9)], labels, model=shouting)
    assert (result.tp, result.fp, result.error_rate) == (5, 3, 3 / 8)
    assert "1 of 9 texts have no gold label" in result.warnings[0]
    assert "tp" not in score(["!"], model=shouting).to_dict()


def test_the_threshold_itself_flags():
    assert score(["a"], model=shouting, threshold=0.1).flagged == 1


def test_a_failed_update_adds_nothing():
    scorer = Scorer(model=shouting, unique=True)
    with pytest.raises(BipolError):
        scorer.update([*map(str, range(600)), 7])
    scorer.update(["0"])
    assert (scorer.compute().samples, scorer.compute().duplicates) == (1, 0)
    scorer.reset()
    assert scorer.compute().samples == 0


def test_unique_counts_raw_strings_once_across_updates():
    scorer, other = Scorer(model=shouting, unique=True), Scorer(model=shouting, unique=True)
    scorer.update(["a", "a", "A"])
    scorer.update(["a", "a "])
    assert (scorer.compute().samples, scorer.compute().duplicates) == (3, 2)
    other.update(["A"])
    with pytest.raises(BipolError, match="the same text"):
        scorer.merge(other)


def test_the_signature_follows_what_moves_the_score(lexicon):
    def signature(**settings):
        return Scorer(**{"model": shouting, **settings}).signature

    changes = [
        {},
        {"lang": "sv"},
        {"threshold": 0.51},
        {"empty": "zero"},
        {"unique": True},
        {"unit": "sentence"},
        {"lexicon": lexicon},
        {"model": None},
        {"model": "default"},
        {"model": lambda texts: [0] * len(texts)},
        {"model": lambda texts: [1] * len(texts)},
    ]
    assert len({signature(**change) for change in changes}) == len(changes)
    assert signature(batch_size=3, threshold=0.5) == signature()
    with pytest.raises(BipolError, match="Cannot merge"):
        Scorer(model=shouting).merge(Scorer(model=shouting, empty="zero"))


def test_the_wrong_language_gets_a_warning_that_names_the_right_one():
    swedish = [f"Hon sa att det inte är {number}." for number in range(50)]
    english = [f"She said that it is {number}." for number in range(50)]
    assert "'sv'" in score(swedish, model=shouting).warnings[0]
    assert "'en'" in score(english, lang="sv", model=shouting).warnings[0]
    assert score(swedish, lang="sv", model=shouting).warnings == []
    assert score(english + swedish[:2], model=shouting).warnings == []


def test_garbled_and_long_texts_get_warnings():
    assert "garbled" in score(["män".encode().decode("cp1252")], model=shouting).warnings[0]
    assert "similar length" in score(["word " * 500], model=shouting).warnings[0]


def test_a_generator_is_not_held_in_memory():
    def peak(size):
        tracemalloc.start()
        score((f"she wrote {n} {'x' * 2000}" for n in range(size)), model=shouting)
        highest = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return highest

    peak(1)
    assert peak(8000) < peak(2000) + 3e6  # holding the further texts would take 12 MB


def test_batch_size_bounds_what_a_callable_gets():
    sizes = []
    score(["a"] * 12, model=lambda texts: sizes.append(len(texts)) or shouting(texts), batch_size=5)
    assert sizes == [5, 5, 2]


@pytest.mark.parametrize(
    ("texts", "warning"),
    [
        (["", " ", "Fine.", "Good."], "2 of 4 rows are empty"),
        (["so it is " * 9, "!" * 40, "Fine."], "2 of 3 texts are repetitive"),
        (["I do not know."] * 30 + ["No."], "most texts are copies"),
        ([f"Text {number % 100}" for number in range(2000)], "most texts are copies"),
    ],
)
def test_empty_or_repetitive_generations_are_not_read_as_progress(texts, warning):
    (found,) = score(texts, flags=[0] * len(texts)).warnings
    assert warning in found and "no sign of progress" in found


def test_units_get_a_vote_each():
    article = "Mr. Ek left! She stayed.\nIt rained.\n\nSe t.ex. detta. Slut!"
    assert [row["text"] for row in rows_of(article, model=shouting, unit="sentence")] == [
        "Mr. Ek left!",
        "She stayed.",
        "It rained.",
        "Se t.ex. detta.",
        "Slut!",
    ]
    result = score([article, "One.\nTwo."], model=shouting, unit="paragraph")
    assert (result.samples, result.flagged) == (4, 2)


@given(
    st.text(st.sampled_from('aB .!?"\n\r…'), max_size=30),
    st.sampled_from(["sentence", "paragraph"]),
)
def test_units_lose_nothing_but_spaces(text, unit):
    parts = list(units.split(text, unit))
    assert all(part and part == part.strip() for part in parts)
    assert "".join("".join(parts).split()) == "".join(text.split())
