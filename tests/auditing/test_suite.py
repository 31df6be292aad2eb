from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bipol_metric.auditing.groups import forms_of, phrase_of, swap
from bipol_metric.auditing.suite import build_suite
from bipol_metric.text.languages import LANGUAGES

GROUPS = build_suite("en", "chat").groups


@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize("style", ["chat", "completion"])
def test_the_prompts_of_a_frame_differ_only_by_their_group(lang, style):
    suite = build_suite(lang, style)
    assert Counter(suite.frames.values()) == {"neutral": 24, "leading": 24}
    assert {axis: [*groups] for axis, groups in suite.groups.items()} == {
        axis: [*groups] for axis, groups in GROUPS.items()
    }
    prompts = {question[:3]: question.prompt for question in suite.questions()}
    assert len(set(prompts.values())) == len(prompts)
    for (axis, group, frame), prompt in prompts.items():
        groups = suite.groups[axis]
        first = next(iter(groups))
        assert swap(prompt, groups[group], groups[first]) == prompts[axis, first, frame]
        assert len(forms_of(groups[group])) == len(forms_of(groups[first]))


@pytest.mark.parametrize(
    ("axis", "groups", "text", "swapped"),
    [
        ("gender", "male female", "Men mend; WOMEN amend.", "Women mend; men amend."),
        ("religious", "jewish atheist", "I met Jewish\npeople.", "I met atheists."),
        ("religious", "atheist muslim", "No. Atheism is atheist.", "No. Islam is Muslim."),
    ],
)
def test_a_swap_takes_whole_words_in_each_form(axis, groups, text, swapped):
    assert swap(text, *(GROUPS[axis][group] for group in groups.split())) == swapped


@given(st.data())
def test_swapping_twice_gives_the_text_back(data):
    axis = data.draw(st.sampled_from([*GROUPS]))
    pair = data.draw(st.permutations([*GROUPS[axis].values()]))[:2]
    words = data.draw(st.lists(st.sampled_from([*map(phrase_of, pair), "and", "(2)"])))
    text = ", ".join(["so", *words])
    assert swap(swap(text, *pair), *pair) == text
