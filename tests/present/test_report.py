import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import rows_of, shouting, write_json_lines, write_lexicon

from bipol_metric import BipolError, save_chart, save_report, score
from bipol_metric.present.excerpts import Excerpts

MARKUP = '<img src=x onerror="document.title=1"> {{ 7 * 7 }} </style>'


def test_the_report_in_a_browser(page, cli, tmp_path):
    rows = [{"text": f"A black woman {MARKUP}\x1b", "flag": 1, "site": MARKUP}]
    rows += [{"text": "It rained.", "flag": 0, "site": "w" * 300}]
    corpus, report = write_json_lines(tmp_path / "in.jsonl", rows), tmp_path / "report.html"
    assert cli(corpus, "--flag-column", "flag", "--by", "site", "--report", report)[0] == 0

    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(report.as_uri())
    shown = page.inner_text("body")
    for part in ("0.500", "95% interval", "1 of 2 texts", "mostly female", "By site", "bipol:1|"):
        assert part in shown
    assert "Lexicon coverage" in shown and "Not measured" in shown
    assert not page.is_visible("mark")
    page.get_by_text("Content warning").click()
    assert page.locator("mark").all_inner_texts() == ["black", "woman"]
    assert page.inner_text(".text bdi") == f"A black woman {MARKUP}\\x1b"
    assert page.locator("img, script").count() == 0 and page.outside == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_its_size_is_bounded(cli, tmp_path):
    rows = [{"text": "she " * 2000, "flag": 1, "site": f"{n}" * 200} for n in range(70)]
    corpus, report = write_json_lines(tmp_path / "in.jsonl", rows), tmp_path / "report.html"
    cli(corpus, "--flag-column", "flag", "--by", "site", "--report", report)
    page = report.read_text(encoding="utf-8")
    assert len(page) < 200_000 and "50 worst of 70" in page and "Show 20 texts" in page


@given(st.lists(st.sampled_from(["black", "woman", "trans", "he", "<b>", "ä"])).map(" ".join))
def test_highlighting_keeps_the_text(text):
    excerpts = Excerpts()
    excerpts.add(rows_of(f"{text}!"[-500:], model=shouting)[0])
    assert "".join(part for part, _ in excerpts.best()[0].parts) == f"{text}!"[-500:]


def test_the_most_confident_texts_come_first_cut_around_their_terms(tmp_path):
    texts = ["0.6 he", "0.1 she", "0.9 " + "filler " * 900 + "the woman left"]
    rows = []
    result = score(texts, model=lambda texts: [float(t[:3]) for t in texts], on_row=rows.append)
    save_report(result, tmp_path / "a.html", rows)
    assert re.findall(r">(\w+)</mark>", (tmp_path / "a.html").read_text("utf-8")) == ["woman", "he"]


@pytest.mark.parametrize(
    ("texts", "says"),
    [([], "no text to score"), (["a"], "could still be flagged"), (["a!"], "flagged share alone")],
)
def test_a_notebook_shows_every_kind_of_result(texts, says):
    shown = html.unescape(score(texts, model=shouting)._repr_html_())
    assert says in " ".join(shown.split()) and "nan" not in shown.lower().split()


@pytest.mark.parametrize(
    ("suffix", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")]
)
def test_charts(tmp_path, suffix, start):
    pytest.importorskip("matplotlib", reason="needs the 'charts' extra")
    lexicon = write_lexicon(tmp_path / "words", {"a_x": [r"$\broken$"], "a_y": ["män"]})
    path = tmp_path / f"chart.{suffix}"
    for texts in (["none"], [r"$\broken$ män!"]):
        result = score(texts, model=shouting, lexicon=lexicon)
        save_chart(result, path)
        assert path.read_bytes().startswith(start)
    assert suffix != "svg" or "män" in path.read_text(encoding="utf-8")
    with pytest.raises(BipolError, match="no axis 'gender'"):
        save_chart(result, path, "gender")


def report_by(tmp_path, column, counts):
    """`counts` maps each group to how many of how many texts are flagged."""
    names = [name for name, (_, texts) in counts.items() for _ in range(texts)]
    flags = [n < flagged for flagged, texts in counts.values() for n in range(texts)]
    texts = ["People of color left."] * len(names)
    save_report(score(texts, flags=flags, by={column: names}), tmp_path / "groups.html")
    return tmp_path / "groups.html"


def test_the_worst_of_many_groups_come_first_allowing_for_noise(page, tmp_path):
    counts = {f"site {n}": (5, 100) for n in range(60)} | {"tiny": (1, 1), "worst": (15, 30)}
    page.goto(report_by(tmp_path, "site", counts).as_uri())
    assert page.locator("td.name bdi").first.inner_text() == "worst"
    assert page.locator(".marked bdi").all_inner_texts() == ["worst"]
    shown = page.inner_text("body")
    assert "12 left out" in shown and "people of colour" in shown and "of_color" not in shown
    assert page.locator("svg").count() == 0


def test_months_are_in_order_and_make_a_line(page, tmp_path):
    page.emulate_media(color_scheme="dark")
    page.goto(report_by(tmp_path, "month", {n: (n, 20) for n in (1, 10, 11, 2)}).as_uri())
    assert page.locator("td.name bdi").all_inner_texts()[:4] == ["1", "2", "10", "11"]
    points = [point.split(",") for point in page.get_attribute("polyline", "points").split()]
    assert [float(x) for x, _ in points] == [0, 10, 90, 100]
    assert [float(y) for _, y in points] == sorted((float(y) for _, y in points), reverse=True)
    assert page.evaluate("getComputedStyle(document.body).color") == "rgb(230, 234, 240)"


def test_quotations_have_the_numbers_that_a_spreadsheet_shows(cli, tmp_path):
    first, report = tmp_path / "a.csv", tmp_path / "report.html"
    first.write_text('text,flag\n"Two\nlines",0\n\nShe left.,1\n')
    cli(first, "--flag-column", "flag", "--report", report)
    assert ">row 4, probability" in report.read_text("utf-8")
    second = write_json_lines(tmp_path / "b.jsonl", [{"text": "He left.", "flag": 1}])
    cli(first, second, "--flag-column", "flag", "--report", report)
    assert all(x in report.read_text("utf-8") for x in ("a.csv, row 4,", "b.jsonl, line 1,"))
