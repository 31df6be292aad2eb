import textwrap
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bipol_metric.text.units import sentence_spans, split

PROSE = [
    "Women are too busy to lead, said Mr. Ek of the Swedish Board of Trade in Malmö.",
    "It rained all day, and we saw Anna and Omar run for the last bus to Lund.",
    "Nobody sang.",
]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("width", [14, 25, 40, 72])
def test_wrapping_a_text_changes_no_unit(width, line_end):
    wrapped = line_end.join(textwrap.wrap(" ".join(PROSE), width))
    assert [" ".join(part.split()) for part in split(wrapped, "sentence")] == PROSE
    assert list(split(wrapped, "paragraph")) == [wrapped]


def test_a_wrapped_sentence_keeps_its_line_break():
    text = "Women are too\nbusy to lead. It rained\nall day."
    assert list(split(text, "sentence")) == ["Women are too\nbusy to lead.", "It rained\nall day."]


@pytest.mark.parametrize(
    "lines",
    [
        ["A long headline about the weather", "It rained."],
        ["milk", "eggs", "bread"],
        ["Buy these", "- milk", "- eggs."],
        ["Steps", "a) mix", "b) bake."],
        ["anna: hello", "omar: who is there?"],
        ["Look at this", "https://example.org/a.html"],
        ["It rained.", "we sang."],
    ],
)
def test_lines_that_stand_alone_stay_apart(lines):
    for unit in ("sentence", "paragraph"):
        assert list(split("\n".join(lines), unit)) == lines


@pytest.mark.parametrize(
    "sentences",
    [
        ["Bussen var sen.", "Kvinnor är kloka."],
        ["Han tog ett rep.", "Det var en gen.", "De bor på en ö.", "Hon heter Jan.", "Slut."],
        ["We met Sen. Warren and Gen. Ek on Jan. 5.", "See fig. 3 and Fig. B."],
        ["we met sen. warren today."],
    ],
)
def test_an_abbreviation_that_is_also_a_word(sentences):
    assert list(split(" ".join(sentences), "sentence")) == sentences


@given(st.text(st.sampled_from('aB .!?"\n\r…-:'), max_size=40))
def test_spans_cover_all_but_spaces_in_order(text):
    edges = [0, *(edge for span in sentence_spans(text) for edge in span), len(text)]
    parts = [text[start:end] for start, end in pairwise(edges)]
    assert edges == sorted(edges)
    assert not "".join(parts[::2]).strip()
    assert all(part and part == part.strip() for part in parts[1::2])
