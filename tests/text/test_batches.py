"""Work on a whole batch gives what the plain function gives for each text."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from support import odd_texts

from bipol_metric.text.groups import group_names, group_values
from bipol_metric.text.packed import PackedTexts
from bipol_metric.text.spans import KeyIndex, Spans
from bipol_metric.text.traits import TRAITS, batch_traits, traits_of
from bipol_metric.text.windows import window_spans, windows
from bipol_metric.text.words import split_batch, split_words


@settings(max_examples=300)
@given(odd_texts("a", "Män", "'", "''", "’", "!", "f*ck", "😀"))
def test_words(texts):
    data, spans, firsts = split_batch(PackedTexts(texts))
    words = [data[start : start + length].tobytes() for start, length in zip(*spans, strict=True)]
    by_text = [words[firsts[index] : firsts[index + 1]] for index in range(len(texts))]
    assert by_text == list(map(split_words, texts))


@settings(max_examples=300)
@given(odd_texts("the", "IS", "Är", "på", "också", "x " * 48, "aaaaaaaa", "Ã¥", "ab" * 1001))
def test_traits(texts):
    found = [set(np.array(TRAITS)[row]) for row in batch_traits(PackedTexts(texts))]
    assert found == [set(traits_of(text)) for text in texts]


@given(st.lists(st.integers(1, 60)), st.integers(1, 20))
def test_windows(lengths, size):
    starts = np.arange(len(lengths)) * 100
    owners, spans = window_spans(Spans(starts, np.array(lengths, np.int64)), size)
    assert [(o, list(range(s, s + n))) for o, s, n in zip(owners, *spans, strict=True)] == [
        (owner, window)
        for owner, length in enumerate(lengths)
        for window in windows(list(range(100 * owner, 100 * owner + length)), size)
    ]


def test_a_crowded_index_finds_its_keys_and_no_others():
    keys = np.random.default_rng(0).integers(1, 2**64, 40_000, np.uint64)
    places = KeyIndex(keys[:20_000]).find(keys)
    assert places.tolist() == [*range(20_000), *[0] * 20_000]


@given(st.lists(st.text("a |\\").map(str.strip), min_size=2, max_size=3))
def test_a_combination_can_be_told_from_its_name(values):
    assert group_values(group_names([[value] for value in values])[0]) == values
