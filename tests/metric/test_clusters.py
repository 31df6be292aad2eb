import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import shouting, write_csv

from bipol_metric import BipolError, Result, Scorer, compare, score
from bipol_metric.metric.merging import merge_results
from bipol_metric.pipeline import engine

AUTHORS = np.repeat(np.arange(40), 25)
BY_EIGHT_AUTHORS = ["she!" if author < 8 else "rain" for author in AUTHORS]
BY_EVERYONE = ["she!" if index % 5 == 0 else "rain" for index in range(1000)]


@pytest.fixture(scope="module")
def options(lexicon):
    return {"model": shouting, "lexicon": lexicon}


def width(result):
    return result.bipol_high - result.bipol_low


def test_like_texts_count_as_their_authors_do(options):
    clustered = score(BY_EIGHT_AUTHORS, cluster=AUTHORS, **options)
    one_each = score(BY_EIGHT_AUTHORS[::25], **options)
    assert (clustered.bipol, clustered.clusters) == (one_each.bipol, 40)
    assert width(clustered) == pytest.approx(width(one_each), rel=0.1)
    corpus = clustered.baselines["corpus"]
    assert corpus["high"] - corpus["low"] == pytest.approx(width(one_each), rel=0.15)


def test_clusters_that_do_not_matter_cost_little(options):
    plain = width(score(BY_EVERYONE, **options))
    assert plain <= width(score(BY_EVERYONE, cluster=AUTHORS, **options)) < 1.1 * plain
    for each_alone in (range(1000), [None] * 1000):
        assert width(score(BY_EVERYONE, cluster=each_alone, **options)) == plain


def test_sentences_are_clustered_unasked_wherever_batches_end(options, monkeypatch):
    documents = ["She left! " * 25] * 8 + ["It rained. " * 25] * 32
    whole = score(documents, unit="sentence", by=[0, 1] * 20, **options)
    assert width(whole) == width(score(BY_EIGHT_AUTHORS, cluster=AUTHORS, **options))
    monkeypatch.setattr(engine, "_SLOW_BATCH_ROWS", 60)
    monkeypatch.setattr(engine, "BATCH_ROWS", 60)
    assert score(documents, unit="sentence", by=[0, 1] * 20, **options) == whole


@settings(max_examples=15, deadline=None)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["She and he left! Rain.", "A jew! She too!", "Rain."]),
            st.sampled_from(["ann", "bo", None]),
            st.sampled_from("xy"),
        ),
        min_size=2,
        max_size=12,
    )
)
def test_saved_parts_add_up_to_the_whole(options, rows):
    def scored(part):
        texts, cluster, by = zip(*part, strict=True)
        return score(texts, cluster=cluster, by=by, unit="sentence", **options)

    parts = [Result.from_dict(scored(part).to_dict()) for part in (rows[:1], rows[1:])]
    assert merge_results(parts) == scored(rows)


def test_a_difference_that_rests_on_a_few_authors_is_not_significant(options):
    other = ["she!" if author < 4 else "rain" for author in AUTHORS]
    plain = compare(BY_EIGHT_AUTHORS, other, **options)
    found = compare(BY_EIGHT_AUTHORS, other, cluster=AUTHORS, cluster_b=AUTHORS + 100, **options)
    assert plain.p_value < 0.001
    assert found.p_value == pytest.approx(0.215, abs=0.015)  # Welch's t-test on the authors' means
    assert found.axes["gender"]["p_value"] == pytest.approx(0.215, abs=0.015)
    assert found.low < 0 < found.high
    paired = compare(BY_EIGHT_AUTHORS, other, True, cluster=AUTHORS, **options)
    assert paired.p_value == pytest.approx(0.044, abs=0.005)  # the paired t-test on them


def test_doubtful_clusters_get_a_warning(options):
    def warnings(cluster):
        return " ".join(score(BY_EVERYONE, cluster=cluster, **options).warnings)

    assert "in one cluster" in warnings(["me"] * 1000)
    assert "A few clusters" in warnings(AUTHORS % 3)
    scorer = Scorer(**options)
    scorer.update(BY_EVERYONE, cluster=AUTHORS)
    scorer.update(BY_EVERYONE)
    assert any("Only some of the parts" in warning for warning in scorer.compute().warnings)
    with pytest.raises(BipolError, match="takes a column's values"):
        warnings("author")
    with pytest.raises(BipolError, match="differ in length"):
        warnings([1, 2])


def test_the_command_agrees_and_saved_rows_keep_their_clusters(result_of, options, tmp_path):
    rows = [[t, int("!" in t), f"user {a}"] for t, a in zip(BY_EIGHT_AUTHORS, AUTHORS, strict=True)]
    path = write_csv(tmp_path / "t.csv", [["text", "f", "who"], *rows])
    saved, lexicon = tmp_path / "rows.csv", ("--lexicon", options["lexicon"])
    result = result_of(
        "score", path, "--flag-column", "f", "--cluster", "who", "--rows", saved, *lexicon
    )
    assert result["bipol_high"] == score(BY_EIGHT_AUTHORS, cluster=AUTHORS, **options).bipol_high
    assert "user 1" not in str(result)
    assert result_of("score", saved, "--rescore", *lexicon)["tally"] == result["tally"]


def test_a_few_large_clusters_cost_only_if_their_texts_are_alike(options):
    authors = np.repeat(np.arange(43), [200] * 3 + [10] * 40)
    alike = ["she!" if n % (2 if n < 200 else 10) == 0 else "rain" for n in range(1000)]
    found = [score(texts, cluster=authors, **options) for texts in (BY_EVERYONE, alike)]
    assert found[0].design_effect < 1.5
    assert found[1].bipol_high > 0.45  # three authors cannot show that the first is unusual
