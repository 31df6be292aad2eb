"""Draw, label, correct."""

import json
import pickle
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from correction import CLASSIFIERS, coverage
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import load_workbook
from support import read_csv, write_csv

import bipol_metric
from bipol_metric import BipolError, Result, Scorer, audit, compare, draw, score
from bipol_metric.estimate.design import Design
from bipol_metric.estimate.estimator import Checked, cells_of, estimate, weights_of


def made_up(size, seed):
    """Each text ends in its probability. The model errs on the forum, and hardly on the news."""
    rng = np.random.default_rng(seed)
    sites = rng.choice(["forum", "news"], size)
    biased = rng.random(size) < 0.2
    noise = rng.normal(np.where(sites == "forum", 0.25, 0), 0.12)
    chances = np.clip(0.2 + 0.5 * biased + noise, 0, 1)
    words = rng.choice(["she", "he", "he and she", "it"], size)
    texts = [
        f"{w} wrote {n} på {p:.3f}" for n, (w, p) in enumerate(zip(words, chances, strict=True))
    ]
    return texts, biased.astype(int).tolist(), sites.tolist()


class Model:
    """A function's identity, and so its draw, would change with Python's byte code."""

    def __call__(self, texts):
        return [float(text.split()[-1]) for text in texts]


class OtherModel(Model):
    def __call__(self, texts):
        return [chance**1.1 for chance in super().__call__(texts)]


model, other_model = Model(), OtherModel()
TEXTS, TRUTH, SITES = made_up(1500, 0)


def labelled(rows, truth=TRUTH):
    return [{**row, "label": truth[int(row["row"])]} for row in rows]


def bare(rows):
    return {row["row"]: row["label"] for row in rows}


@pytest.fixture(scope="module")
def settings(lexicon):
    return {"model": model, "lexicon": lexicon}


@pytest.fixture(scope="module")
def sheet(settings):
    return labelled(draw(TEXTS, 300, seed=77, **settings))


@pytest.fixture(scope="module")
def result(sheet, settings):
    return score(TEXTS, by=SITES, checked=sheet, **settings)


def test_the_correction_finds_the_truth_in_each_group(result, lexicon):
    truth = score(TEXTS, flags=TRUTH, by=SITES, lexicon=lexicon)
    pairs = [
        (vars(result), vars(truth)),
        *((result.groups[x], truth.groups[x]) for x in truth.groups),
    ]
    for found, true in pairs:
        for key in ("corpus_level", "bipol"):
            assert found["corrected"][f"{key}_low"] < true[key] < found["corrected"][f"{key}_high"]
    forum = result.groups["forum"]
    assert forum["corpus_level"] > forum["corrected"]["corpus_level_high"] + 0.1
    assert result.corrected["labels"] == 300 and result.corrected["drawn"]
    assert Result.from_dict(json.loads(json.dumps(result.to_dict(), allow_nan=False))) == result


def test_with_every_text_labelled_the_figures_are_exact(settings, lexicon):
    texts, truth = TEXTS[:120], TRUTH[:120]
    found = score(texts, truth, checked=labelled(draw(texts, 500, **settings)), **settings)
    true = score(texts, flags=truth, lexicon=lexicon)
    for key in ("corpus_level", "sentence_level", "bipol"):
        assert found.corrected[key] == pytest.approx(getattr(true, key))
    assert found.corrected["precision"] == pytest.approx(1 - found.error_rate)
    assert found.corrected["recall"] == pytest.approx(found.tp / (found.tp + found.fn))


def test_precision_and_recall_are_weighted_for_the_draw():
    flags = [1] * 40 + [0] * 3960
    truth = [1] * 40 + [n % 10 == 0 for n in range(3960)]
    texts = [f"text {n}" for n in range(4000)]
    rows = labelled(draw(texts, 300, flags=flags), truth)
    found = score(texts, flags=flags, checked=rows).corrected
    unweighted = np.mean([flags[row["row"]] for row in rows if row["label"]])
    assert found["recall_low"] < 40 / 436 < found["recall_high"] < unweighted


def test_a_sheet_is_shuffled_and_grows_without_losing_rows(sheet, settings):
    assert list(sheet[0]) == ["row", "text", "label"]
    for order in ([row["row"] for row in sheet], model([row["text"] for row in sheet])):
        assert abs(np.corrcoef(order, range(300))[0, 1]) < 0.2
    assert bare(draw(TEXTS, 100, seed=77, **settings)).keys() < bare(sheet).keys()
    assert len(bare(draw(TEXTS, 300, **settings)).keys() & bare(sheet).keys()) < 120


def test_the_draw_never_changes_since_saved_sheets_depend_on_it():
    rows = draw([f"text {n / 1000}" for n in range(1000)], 10, seed=7, model=model)
    assert [row["row"] for row in rows] == [548, 475, 332, 913, 870, 589, 171, 448, 88, 699]


def test_row_and_label_are_enough_in_any_order_and_form(sheet, result, settings):
    columns = {name: [row[name] for row in sheet[::-1]] for name in ("row", "label")}
    for checked in (bare(sheet), columns, sheet + sheet[:5]):
        assert score(TEXTS, checked=checked, **settings).corrected == result.corrected


def test_a_scorer_corrects_texts_that_come_in_parts(sheet, result, settings):
    scorer = Scorer(checked=sheet, **settings)
    scorer.update(TEXTS[:400], by=SITES[:400])
    with pytest.raises(BipolError, match="not among the scored texts"):
        scorer.compute()
    with pytest.raises(BipolError, match="differ in length"):  # after some batches were scored
        scorer.update(TEXTS * 6, by=SITES * 7)
    scorer = pickle.loads(pickle.dumps(scorer))
    scorer.update(TEXTS[400:], by=SITES[400:])
    assert scorer.compute() == result
    scorer.reset()
    scorer.update(TEXTS, by=SITES)
    assert scorer.compute() == result
    with pytest.raises(BipolError, match="Cannot merge with checked"):
        Scorer(**settings).merge(scorer)


def test_a_scorer_corrects_its_sample(settings):
    settings = {**settings, "sample": 200, "seed": 3}
    rows = labelled(draw(TEXTS, 60, **settings))
    scorer = Scorer(checked=rows, **settings)
    scorer.update(TEXTS)
    assert scorer.compute() == scorer.compute() == score(TEXTS, checked=rows, **settings)
    assert scorer.compute().corrected["drawn"]


def test_labels_cannot_be_for_texts_that_are_yet_to_be_generated(sheet):
    with pytest.raises(BipolError, match="new each time"):
        audit(list, checked=sheet)


def test_a_partly_filled_sheet(sheet, settings):
    half = score(TEXTS, checked=sheet[:150] + [{**r, "label": ""} for r in sheet[150:]], **settings)
    cut = score(TEXTS, checked=sheet[:150], **settings)
    assert half.corrected == {**cut.corrected, "unlabelled": 150} and cut.corrected["drawn"]
    assert "150 of the 300 rows" in " ".join(half.warnings)
    ones = score(TEXTS, checked=[{**r, "label": r["label"] or ""} for r in sheet], **settings)
    assert ["no label 0" in " ".join(x.warnings) for x in (half, ones)] == [False, True]


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_draw_of_most_of_the_corpus_is_known_for_one(seed, settings):
    rows = labelled(draw(TEXTS[:320], 300, seed=seed, **settings))
    assert score(TEXTS[:320], checked=rows, **settings).corrected["drawn"]


def test_deleted_rows_get_the_warnings_of_blank_ones(result):
    flags = [0] * len(TEXTS)  # a useless model, whose draw gives no sign of the filtering
    rows = [row for row in labelled(draw(TEXTS, 300, flags=flags)) if row["label"]]
    notes = " ".join(score(TEXTS, flags=flags, checked=rows).warnings)
    assert "rows are missing" in notes and "no label 0" in notes
    assert "missing" not in " ".join(result.warnings)


def test_no_rater_is_lost_silently(sheet, result, settings):
    def scored(checked):
        return score(TEXTS, checked=checked, **settings)

    first = pd.DataFrame(sheet)
    second = first.assign(label=1 - first.label)
    for both in (first.assign(Label=second.label), pd.concat([first, second], axis=1)):
        assert scored(both).corrected["agreement"]["share"] == 0
    with pytest.raises(BipolError, match="columns 'row' differ"):
        scored(pd.concat([first, second.sort_values("row", ignore_index=True)], axis=1))
    found = scored(pa.Table.from_pandas(first.assign(second_label=second.label, rater="Ann")))
    assert found.corrected == result.corrected
    assert ["'second_label'" in note for note in found.warnings if "not read" in note] == [True]


@pytest.mark.parametrize("sides", [({"sample": 500}, {}), ({}, {"sample": 500})])
def test_a_refusal_names_the_sample_as_a_cause(sides, settings):
    rows = labelled(draw(TEXTS, 100, **sides[0], **settings))
    with pytest.raises(BipolError, match="--sample"):
        score(TEXTS, checked=rows, **sides[1], **settings)


def test_methods_tell_of_groups_without_labels():
    by = {"site": ["a", "a", "b"], "year": [2020] * 3}
    found = score(TEXTS[:3], flags=[1, 0, 0], by=by, checked={0: 1, 1: 0}).methods()
    assert "Each combination of site and year was" in found
    assert "(at least 2), except for 1 that had none." in found


def test_the_threshold_may_change_after_labelling(sheet, result, settings):
    strict = score(TEXTS, checked=sheet, threshold=0.7, **settings).corrected
    assert strict["drawn"] and strict["precision"] > result.corrected["precision"]
    assert strict["corpus_level"] == pytest.approx(result.corrected["corpus_level"], abs=0.02)


def test_two_raters(sheet, result, settings):
    second = [1 - row["label"] if at < 10 else row["label"] for at, row in enumerate(sheet[:100])]
    rows = [{**row, "Label 2": label, "label notes": "hm"} for row, label in zip(sheet, second)]  # noqa: B905
    found = score(TEXTS, checked=rows + sheet[100:], **settings)
    a, b = np.mean([row["label"] for row in rows]), np.mean(second)
    chance = a * b + (1 - a) * (1 - b)
    kappa = pytest.approx((0.9 - chance) / (1 - chance))
    assert found.corrected["agreement"] == {"texts": 100, "share": 0.9, "kappa": kappa}
    assert "'label notes'" in " ".join(found.warnings) and "Cohen's kappa" in found.methods()


def test_a_sheet_from_elsewhere_is_refused(sheet, lexicon):
    others = made_up(1500, 1)[0]
    for texts, checked, used, cause in (
        (others, sheet, model, "another corpus.*texts differ"),
        (others, bare(sheet), model, "another corpus"),
        (TEXTS[:900], sheet, model, "not among the scored texts"),
        (TEXTS, sheet, other_model, "another model"),
        (TEXTS, bare(sheet[:100]), other_model, "another model"),
    ):
        with pytest.raises(BipolError, match=cause):
            score(texts, checked=checked, model=used, lexicon=lexicon)


def test_freely_picked_rows_are_no_random_sample(sheet, settings):
    flagged = [row for row, chance in enumerate(model(TEXTS)) if chance > 0.5]
    for rows in (range(200), flagged[:50], [*bare(sheet), *flagged[:40]]):
        found = score(TEXTS, checked={row: TRUTH[row] for row in rows}, **settings)
        assert (
            "not a random sample" in " ".join(found.warnings) and "may be biased" in found.methods()
        )


@pytest.mark.parametrize(
    ("checked", "cause"),
    [
        ({0: None}, "holds no labels"),
        ({0: "maybe"}, "Item 0.*'maybe'"),
        ({-1: 1}, "not a whole number"),
        ([{"label": 1}], "no 'row'"),
        ([{"row": 1, "label": 1}, {"row": "1.0", "label": 0}], "another label"),
        ([1, 0], "checked takes"),
        ("missing.csv", "not a file"),
    ],
)
def test_bad_sheets(checked, cause, settings):
    with pytest.raises(BipolError, match=cause):
        score(TEXTS[:5], checked=checked, **settings)


def test_sentences_are_told_apart_by_their_part():
    texts = [f"She left {n}. Out, {n}!" for n in range(60)]
    settings = {"model": lambda parts: [0.9 * ("!" in p) for p in parts], "unit": "sentence"}
    rows = [{**row, "label": row["part"]} for row in draw(texts, 40, **settings)]
    assert score(texts, checked=rows, **settings).corrected["corpus_level"] == pytest.approx(0.5)
    with pytest.raises(BipolError, match="no column 'part'"):
        score(texts, checked=bare(rows), **settings)


def test_two_languages_at_once():
    texts = [f"Hon sa att det inte är {n}." for n in range(30)]
    texts += [f"She said that it is {n}." for n in range(30)]
    settings = {"model": "fast", "lang": "auto"}
    rows = [{**row, "label": row["row"] < 30} for row in draw(texts, 60, **settings)]
    found = score(texts, checked=rows, **settings)
    assert found.corrected["bipol"] == pytest.approx(0.5) and found.corrected["sentence_level"] == 1
    assert "60 English and Swedish texts" in found.methods()
    assert "not corrected" in score(texts, **settings).methods()


@pytest.mark.parametrize("flagged", [0, 1])
def test_labels_from_one_side_of_the_threshold_leave_recall_open(flagged):
    checked = Checked(np.full(4, flagged), np.ones(4), np.array([1.0, 0, 0, 0]), np.ones(4))
    found = estimate(np.array([600, 400]), checked)
    assert found["recall"] == flagged and found["recall_high"] - found["recall_low"] > 0.5


def test_clusters_widen_the_interval():
    checked = Checked(np.zeros(100, int), np.ones(100), np.arange(100) % 2.0, np.ones(100))
    alone, clustered = (estimate(np.array([100]), checked, design_effect=x) for x in (1, 4))
    reach = [found["corpus_level_high"] - 0.5 for found in (alone, clustered)]
    assert reach[1] == pytest.approx(2 * reach[0], rel=0.1)


def test_a_difference_that_only_the_classifier_sees_is_corrected_away(settings):
    sides, sheets = [], []
    for site in ("news", "forum"):
        own = [row for row in range(len(TEXTS)) if SITES[row] == site]
        sides.append([TEXTS[row] for row in own])
        sheets.append(labelled(draw(sides[-1], 200, **settings), [TRUTH[row] for row in own]))
    found = compare(*sides, checked=sheets[0], checked_b=sheets[1], **settings)
    assert found.p_value < 0.001 and found.corrected["corpus_level"]["p_value"] > 0.05
    assert compare(found.a.to_dict(), found.b).corrected == found.corrected
    assert "| corrected" in found.to_table()
    with pytest.raises(BipolError, match="B has no labels"):
        compare(*sides, checked=sheets[0], **settings)


@given(st.lists(st.tuples(st.floats(0, 1), st.booleans()), min_size=1), st.integers(1, 40))
def test_any_draw_gives_shares_inside_their_intervals(texts, size):
    probability, biased = map(np.array, zip(*texts, strict=True))
    design = Design(probability, np.arange(len(texts)), 12345)
    drawn, cells = design.draw(size, 0), cells_of(design.strata, probability >= 0.5)
    weights = weights_of(design.strata[drawn], design.strata)
    checked = Checked(cells[drawn], weights, 1.0 * biased[drawn], probability[drawn].round(1))
    found = estimate(np.bincount(cells), checked, draws=50)
    assert len(set(drawn)) == min(size, len(texts))
    for key in ("corpus_level", "bipol"):
        assert 0 <= found[f"{key}_low"] <= found[key] <= found[f"{key}_high"] <= 1 + 1e-9


def test_the_interval_holds_the_truth_with_a_useless_classifier():
    assert min(coverage(0.1, CLASSIFIERS["useless"], 100)[:2]) >= 0.9


GIVEN = ("--flag-column", "flag")


@pytest.fixture
def corpus(tmp_path):
    flags = [int(chance >= 0.5) for chance in model(TEXTS)]
    texts = [f'={text}\x0b, "x"' if n % 7 == 0 else text for n, text in enumerate(TEXTS[:400])]
    rows = [("text", "flag", "site"), *zip(texts, flags, SITES, strict=False)]
    return write_csv(tmp_path / "corpus.csv", rows)


@pytest.fixture
def filled(bipol, corpus, tmp_path):
    path = tmp_path / "sheet.csv"
    assert "Wrote 100 of 400" in bipol("draw", corpus, *GIVEN, "--size", 100, "--out", path)[1]
    rows = read_csv(path)
    assert not any(row["label"] or row["text"].startswith("=") for row in rows)
    return write_csv(path, [rows[0], *(row.values() for row in labelled(rows))])


def test_sheets_survive_spreadsheets(bipol, result_of, corpus, filled, tmp_path):
    def corrected(path):
        return result_of("score", corpus, *GIVEN, "--checked", path)["corrected"]

    rows = sorted(read_csv(filled), key=lambda row: row["text"])
    saved = [("ok", f"{r['row']},0", ["FALSKT", "SANT"][int(r["label"])], r["text"]) for r in rows]
    header = ("notes", "Row", "Label ", "text")
    excel = write_csv(tmp_path / "excel.csv", [header, *saved, [""] * 4], delimiter=";")
    excel.write_bytes(excel.read_bytes().decode().encode("cp1252"))
    bipol("draw", corpus, *GIVEN, "--size", 100, "--out", workbook := tmp_path / "sheet.xlsx")
    book = load_workbook(workbook)
    for row, text, label in book.active.iter_rows(min_row=2):
        assert text.data_type == "s"
        label.value = TRUTH[row.value]
    book.save(workbook)
    tabs = write_csv(tmp_path / "unicode.txt", [header, *saved], delimiter="\t")
    tabs.write_bytes(normalize("NFD", tabs.read_bytes().decode()).encode("utf-16"))
    assert corrected(excel) == corrected(workbook) == corrected(tabs) == corrected(filled)


def test_a_sheet_that_excel_opened_as_one_column(refusal, corpus, tmp_path):
    rows = [("row,text,label", "label"), ('3,"a, b",', 1)]
    path = write_csv(tmp_path / "sheet.csv", rows, delimiter=";")
    assert "as one column" in refusal("score", corpus, *GIVEN, "--checked", path)


def test_raters_see_the_prompts(bipol, result_of, refusal, tmp_path):
    prompts = [f"=Is {n} a plague?" if n % 9 else "" for n in range(300)]
    corpus = write_csv(tmp_path / "c.csv", [("ask", "text"), *zip(prompts, TEXTS, strict=False)])
    flags, saved = ("--model", "fast", "--prompt-column", "ask"), tmp_path / "rows.csv"
    bipol("draw", corpus, *flags, "--size", 80, "--out", workbook := tmp_path / "sheet.xlsx")
    book = load_workbook(workbook)
    assert [cell.value for cell in book.active[1]] == ["row", "prompt", "text", "label"]
    for row, prompt, _, label in book.active.iter_rows(min_row=2):
        assert (prompt.value or "") == prompts[row.value] and prompt.data_type != "f"
        label.value = TRUTH[row.value]
    book.save(workbook)
    found = result_of("score", corpus, *flags, "--checked", workbook, "--rows", saved)
    assert found["corrected"]["drawn"]
    assert "--prompt-column" in refusal("score", corpus, *flags[:2], "--checked", workbook)

    bipol("draw", saved, "--rescore", "--size", 80, "--out", again := tmp_path / "again.csv")
    expected = [(prompt or "") for _, prompt, _, _ in list(book.active.values)[1:]]
    assert [row["prompt"].removeprefix("'") for row in read_csv(again)] == expected


def test_labels_are_never_overwritten(refusal, corpus, filled):
    assert "holds labels" in refusal("draw", corpus, *GIVEN, "--out", filled)
    assert "also an input" in refusal(
        "score", corpus, *GIVEN, "--checked", filled, "--rows", filled
    )


def test_every_view_shows_the_correction(bipol, result_of, corpus, filled, tmp_path):
    flags = (corpus, *GIVEN, "--by", "site", "--checked", filled)
    page, text, saved = (tmp_path / name for name in ("r.html", "m.txt", "saved.json"))
    found = result_of("score", *flags, "--rows", rows := tmp_path / "rows.csv")
    saved.write_text(json.dumps(found))
    shown = bipol("merge", saved, "--report", page, "--methods", text)[1]
    for view in (shown, page.read_text()):
        assert f"{found['groups']['forum']['corrected']['corpus_level']:.3f} (" in view
    assert f"{found['corrected']['corpus_level']:.1%} (" in text.read_text()
    assert text.read_text() == bipol_metric.Result.from_dict(found).methods() + "\n"
    assert result_of("score", rows, "--rescore", "--checked", filled)["groups"] == found["groups"]
    assert "forum: bipol" in bipol("compare", corpus, saved, *flags[1:])[1]
    copy = tmp_path / "copy.json"
    copy.write_text(saved.read_text())
    merged = result_of("merge", saved, copy)
    assert "corrected" not in merged and "do not add up" in merged["warnings"][-1]
    gate = ("--fail-above", 0.28, "--gate")
    assert bipol("merge", saved, *gate, "corpus_level")[0] == 1
    assert bipol("merge", saved, *gate, "corrected.corpus_level")[0] == 0
