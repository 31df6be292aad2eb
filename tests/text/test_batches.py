"""Work on a whole batch gives what the plain function gives for each text."""

from itertools import pairwise

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from support import odd_texts

from bipol_metric.text.groups import group_names, group_values
from bipol_metric.text.kernel.build import source_checksum
from bipol_metric.text.kernel.instance import Kernel
from bipol_metric.text.kernel.splitter import Splitter
from bipol_metric.text.packed import PackedTexts
from bipol_metric.text.traits import TRAITS, traits_by_kernel, traits_of
from bipol_metric.text.windows import window_spans, windows
from bipol_metric.text.words import QUOTE, split_words, word_rule


def assert_same_words(texts):
    expected = list(map(split_words, texts))
    words = [b"", *dict.fromkeys(word for words in expected for word in words)]
    split = Splitter(words, word_rule, trimmed=QUOTE).split(PackedTexts(texts))
    for index, (first, end) in enumerate(pairwise(split.firsts)):
        found = [words[place] for place in split.places[first:end]]
        assert found == [*([] if index in split.hard else expected[index]), b""]
    return len(split.hard)


@settings(max_examples=150)
@given(odd_texts("a", "Män", "'", "''", "’", "!", "f*ck", "😀", "Sixteenlettersab"))
def test_words(texts):
    assert_same_words(texts)


@settings(max_examples=50)
@given(st.lists(st.text("aaaaaaaaaaaaB  !'å", min_size=55, max_size=200), max_size=3))
def test_words_across_the_blocks_that_the_kernel_reads(texts):
    assert_same_words([*texts, *(text.replace("å", "b" * 64) for text in texts)])


def test_every_common_character_in_a_word_and_alone():
    codes = [*range(0x3400), *range(0xFB00, 0x10000), *range(0x1D400, 0x1FB00)]
    assert assert_same_words([f"e{chr(code)}b {chr(code)}" for code in codes]) < len(codes) / 8


def test_the_compiled_kernel_is_from_its_source():
    assert Kernel().call("source_checksum") == source_checksum(), "see the top of kernel.h"


@settings(max_examples=150)
@given(odd_texts("the", "IS", "Är", "på", "också", "x " * 48, "aaaaaaaa", "Ã¥", "ab" * 1001))
def test_traits(texts):
    found = [set(np.array(TRAITS)[row]) for row in traits_by_kernel(PackedTexts(texts))]
    assert found == [set(traits_of(text)) for text in texts]


@given(st.lists(st.integers(1, 60)), st.integers(1, 20))
def test_windows(lengths, size):
    starts = np.arange(len(lengths)) * 100
    owners, spans = window_spans(starts, np.array(lengths, np.int64), size)
    assert [(owner, list(range(*span))) for owner, span in zip(owners, spans, strict=True)] == [
        (owner, window)
        for owner, length in enumerate(lengths)
        for window in windows(list(range(100 * owner, 100 * owner + length)), size)
    ]


def test_a_crowded_index_finds_its_words_and_no_others_after_its_memory_has_moved():
    words = [f"word{number}" for number in range(130_000)]
    splitter = Splitter([word.encode() for word in words[:65_000]], word_rule)
    places = splitter.split(PackedTexts([" ".join(words) + " " * 5_000_000])).places
    assert places.tolist() == [*range(65_000), *[0] * 65_001]


@given(st.lists(st.text("a |\\").map(str.strip), min_size=2, max_size=3))
def test_a_combination_can_be_told_from_its_name(values):
    assert group_values(group_names([[value] for value in values])[0]) == values
