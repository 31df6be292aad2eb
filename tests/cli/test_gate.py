"""A gate that one more biased text cannot open unnoticed."""

import pytest
from support import write_csv

from bipol_metric import score

INSULTS = [*((f"idiot {n}", 1) for n in range(50)), *((f"rain {n}", 0) for n in range(50))]


def test_corpus_level_still_trips_where_bipol_drops(cli, lexicon, tmp_path):
    flags = ("--flag-column", "flag", "--lexicon", lexicon, "--fail-above", 0.3)
    before = write_csv(tmp_path / "a.csv", [("text", "flag"), *INSULTS])
    after = write_csv(tmp_path / "b.csv", [("text", "flag"), *INSULTS, ("she, her and him", 1)])
    assert cli(before, *flags)[0] == 1
    status, output, _ = cli(after, *flags)
    assert status == 0 and "sentence_level, the skew, rests on 1 of 51 flagged" in output
    status, _, errors = cli(after, *flags, "--gate", "corpus_level")
    assert (status, errors) == (1, "bipol: corpus_level 0.50495 is above 0.3.\n")


@pytest.mark.parametrize(
    ("with_term", "without", "warns"),
    [(9, 0, True), (10, 40, False), (10, 41, True), (0, 9, False)],
)
def test_a_thin_sentence_level_is_named(lexicon, with_term, without, warns):
    texts = [f"{word} {n}" for n, word in enumerate(["she"] * with_term + ["it"] * without)]
    warnings = score(texts, flags=[1] * len(texts), lexicon=lexicon).warnings
    assert any("sentence_level" in warning for warning in warnings) == warns


def test_a_gate_that_could_never_trip_is_refused(refusal):
    assert "needs --fail-above" in refusal("score", "--example", "--gate", "corpus_level")
    gate = ("score", "--example", "--fail-above", 0.1, "--gate")
    assert "needs --checked" in refusal(*gate, "corrected.bipol")
    assert "corpus_level" in refusal(*gate, "samples")
