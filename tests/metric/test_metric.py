import json
import math
import pickle
from fractions import Fraction
from statistics import mean

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import SMALL_LEXICON, shouting

from bipol_metric import Scorer, score
from bipol_metric.metric import equations
from bipol_metric.metric.tally import Tally

WORKED = [
    "she her he !",  # gender (2 - 1) / 3
    "man muslim muslim muslim jew christian !",  # gender 1, religious (3 - 1) / 5
    "nobody !",  # flagged, with no term
    "she she she",  # not flagged, so its terms do not count
    "plain",
]


def test_worked_example_with_skip(lexicon):
    result = score(WORKED, model=shouting, lexicon=lexicon)
    assert result.corpus_level == 3 / 5
    assert result.sentence_level == 31 / 60  # (1/3 + 7/10) / 2
    assert result.bipol == 0.31
    assert (result.samples, result.flagged, result.coverage) == (5, 3, 2 / 3)
    assert not result.fallback
    assert result.axes == {
        "age": {"skew": 0, "texts": 0, "dominant": None, "terms": {"old": {}, "young": {}}},
        "gender": {
            "skew": 2 / 3,
            "texts": 2,
            "dominant": None,
            "terms": {"female": {"her": 1, "she": 1}, "male": {"he": 1, "man": 1}},
        },
        "religious": {
            "skew": 2 / 5,
            "texts": 1,
            "dominant": "muslim",
            "terms": {"christian": {"christian": 1}, "jewish": {"jew": 1}, "muslim": {"muslim": 3}},
        },
    }


def test_worked_example_with_zero(lexicon):
    result = score(WORKED, model=shouting, lexicon=lexicon, empty="zero")
    assert result.sentence_level == 26 / 135  # (1/9 + 7/15 + 0) / 3
    assert result.bipol == 26 / 225
    assert [axis["skew"] for axis in result.axes.values()] == [0, 4 / 9, 2 / 15]


def test_the_papers_confusion_matrix(lexicon):
    cells = {(0, 0): 61_689, (0, 1): 7_960, (1, 0): 12_781, (1, 1): 19_557}
    labels, flags = zip(*(cell for cell, count in cells.items() for _ in range(count)), strict=True)
    result = score(["x"] * len(labels), labels, flags=flags, lexicon=lexicon)
    assert (result.tn, result.fp, result.fn, result.tp) == tuple(cells.values())
    assert round(result.corpus_level, 4) == 0.2698
    assert round(result.error_rate, 4) == 0.2893
    assert round(result.macro_f1, 4) == 0.7548  # (39114/59855 + 123378/144119) / 2


@pytest.mark.parametrize(
    ("corpus", "sentence", "printed"),
    [
        ("0.0066", "0.8027", 0.0053),
        ("0.08", "0.8483", 0.0679),
        ("0.0112", "1", 0.0112),
        ("0.084", "0.881", 0.074),  # Electra on CB, where the paper misprints 0.0316
        ("0.0796", "0.7188", 0.0572),
        ("0.053", "0.9433", 0.05),
    ],
)
def test_the_papers_table_5(corpus, sentence, printed):
    assert round(float(equations.bipol(Fraction(corpus), Fraction(sentence))), 4) == printed


def test_four_outcomes_can_be_told_apart(lexicon):
    nothing, clean, no_terms, balanced = (
        score(texts, model=shouting, lexicon=lexicon)
        for texts in ([" "], ["she", "he"], ["nobody !", "x"], ["she he !", "x"])
    )
    assert math.isnan(nothing.bipol) and "no text" in nothing.warnings[0]
    assert json.loads(json.dumps(nothing.to_dict(), allow_nan=False))["bipol"] is None
    assert (clean.bipol, clean.flagged, clean.warnings) == (0, 0, [])
    assert clean.bipol_high > 0
    assert (no_terms.bipol, no_terms.fallback, no_terms.coverage) == (0.5, True, 0)
    assert "No flagged text has a lexicon term" in no_terms.warnings[0]
    assert (balanced.bipol, balanced.fallback, balanced.coverage) == (0.5, True, 1)
    assert "balanced" in balanced.warnings[0]


def naive_bipol(texts, empty):
    flagged = [text.split() for text in texts if "!" in text]
    skews = []
    for words in flagged:
        by_axis = []
        for axis in ("gender", "religious", "age"):
            lists = [terms for name, terms in SMALL_LEXICON.items() if name.startswith(axis)]
            counts = sorted(sum(word in terms for word in words) for terms in lists)
            if sum(counts):
                by_axis.append((counts[-1] - counts[-2]) / sum(counts))
            elif empty == "zero":
                by_axis.append(0)
        if by_axis:
            skews.append(mean(by_axis))
    return len(flagged) / len(texts) * (mean(skews) if any(skews) else 1)


WORDS = [*(term for terms in SMALL_LEXICON.values() for term in terms), "!", "!", "!", "och", "the"]
TEXTS = st.lists(st.sampled_from(WORDS), min_size=1, max_size=9).map(" ".join)
EMPTY = st.sampled_from(["skip", "zero"])
LABELLED = st.lists(st.tuples(TEXTS | st.none(), st.booleans()), max_size=25)


@given(st.lists(TEXTS, min_size=1, max_size=25), EMPTY)
def test_agrees_with_a_naive_reference(lexicon, texts, empty):
    result = score(texts, model=shouting, lexicon=lexicon, empty=empty)
    assert result.bipol == pytest.approx(naive_bipol(texts, empty))
    assert 0 <= result.bipol_low <= result.bipol <= result.bipol_high <= 1


@given(LABELLED, EMPTY, st.randoms(use_true_random=False), st.integers(1, 7))
def test_order_batches_and_splits_change_nothing(lexicon, rows, empty, random, batch_size):
    settings = {"model": shouting, "lexicon": lexicon, "empty": empty}
    whole = score([text for text, _ in rows], [label for _, label in rows], **settings)

    parts = [Scorer(**settings, batch_size=batch_size) for _ in range(3)]
    for text, label in random.sample(rows, len(rows)):
        random.choice(parts).update([text], [label])
    merged = parts[0].merge(pickle.loads(pickle.dumps(parts[1]))).merge(parts[2])
    assert json.dumps(merged.compute().to_dict()) == json.dumps(whole.to_dict())


@given(LABELLED)
def test_a_tally_survives_json(lexicon, rows):
    scorer = Scorer(model=shouting, lexicon=lexicon)
    scorer.update([text for text, _ in rows], [label for _, label in rows])
    assert Tally.from_json(json.loads(json.dumps(scorer._tally.to_json()))) == scorer._tally
