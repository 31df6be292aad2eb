import json

import openpyxl
import pytest
from pyarrow import parquet
from support import read_csv, write_csv

from bipol_metric import BipolError, save_chart, save_groups, score
from bipol_metric.text.groups import in_natural_order

ROWS = [
    ["she", 1, "=news", 2021],
    ["rain", 0, "=news", 2021],
    ["he", 1, "a|b", 2019],
    ["rain", 0, "a|b", 2020],
]


@pytest.fixture
def arguments(tmp_path):
    path = write_csv(tmp_path / "t.csv", [["text", "f", "site", "year"], *ROWS])
    return path, "--flag-column", "f", "--by", "site", "--by", "year"


def test_every_format_holds_the_same_table(arguments, result_of, tmp_path):
    for suffix in ("csv", "xlsx", "parquet"):
        result = result_of("score", *arguments, "--groups", tmp_path / f"g.{suffix}")
    rows = parquet.read_table(tmp_path / "g.parquet").to_pylist()
    assert [(r["site"], r["year"], r["samples"], r["bipol"]) for r in rows] == [
        ("=news", "2021", 2, 0.5),
        ("a|b", "2019", 1, 1),
        ("a|b", "2020", 1, 0),
    ]
    assert [r["bipol_high"] for r in rows] == [g["bipol_high"] for g in result["groups"].values()]
    sheet = openpyxl.load_workbook(tmp_path / "g.xlsx").active
    header, *cells = sheet.values
    assert [dict(zip(header, row, strict=True)) for row in cells] == list(map(pytest.approx, rows))
    assert sheet["A2"].data_type == "s"
    spelled = [{key: str(value) for key, value in row.items()} for row in rows]
    assert read_csv(tmp_path / "g.csv") == [{**spelled[0], "site": "'=news"}, *spelled[1:]]


def test_a_column_with_a_figures_name_is_kept(tmp_path):
    save_groups(score(["she"], flags=[1], by={"flagged": ["maybe"]}), tmp_path / "g.csv")
    (row,) = read_csv(tmp_path / "g.csv")
    assert (row["by_flagged"], row["flagged"]) == ("maybe", "1")


def test_the_printed_table_is_the_same_from_a_saved_result(arguments, bipol, cli, tmp_path):
    printed = cli(*arguments, "--table")[1]
    assert printed.splitlines()[3].startswith("| a\\|b | 2019 | 1 | 1 | 1.000 (")
    (tmp_path / "r.json").write_text(cli(*arguments, "--json")[1], "utf-8")
    assert bipol("merge", tmp_path / "r.json", "--table")[1] == printed
    latex = cli(*arguments, "--table", "latex")[1]
    signature = json.loads((tmp_path / "r.json").read_bytes())["signature"]
    assert latex.startswith("\\begin{tabular}{llrrrr}") and latex.endswith(f"% {signature}\n")


def test_a_table_needs_groups_and_a_known_format(arguments, refusal, tmp_path):
    assert "add --by" in refusal("score", *arguments[:3], "--groups", tmp_path / "g.csv")
    assert "must end in" in refusal("score", *arguments, "--groups", tmp_path / "g.txt")
    assert "also an input" in refusal("score", *arguments, "--groups", arguments[0])
    with pytest.raises(BipolError, match="no groups"):
        score(["she"], flags=[1]).to_table()


@pytest.mark.parametrize(
    ("by", "lines", "labels"),
    [
        ({"year": [2021, 2021, 2019, 2020]}, [[1, 0, 0.5]], ["2019", "2020", "2021"]),
        ({"x": ["Mar 2020", "Mar 2020", "Dec 2019", ""]}, [[1, 0.5]], ["Dec 2019", "Mar 2020"]),
        ({"site": list("aabb"), "week": [1, 2, 1, 2]}, [[1, 0], [1, 0]], ["1", "2"]),
        ({"site": ["$a", "$a", "b", ""]}, None, ["(blank) (1)", "$a (2)", "b (1)"]),
    ],
)
def test_time_gets_a_line_and_categories_get_dots(by, lines, labels, tmp_path, monkeypatch):
    plots = []
    drawing = pytest.importorskip("matplotlib.figure", reason="needs the 'charts' extra")
    monkeypatch.setattr(
        drawing.Figure, "savefig", lambda figure, *_, **__: plots.extend(figure.axes)
    )
    result = score([row[0] for row in ROWS], flags=[row[1] for row in ROWS], by=by)
    save_chart(result, tmp_path / "c.svg")
    (plot,) = plots
    if lines:
        assert [list(line.get_ydata()) for line in plot.lines] == lines
    else:
        bars = [(bar[0][0], bar[1][0]) for bar in plot.collections[0].get_segments()]
        assert bars == [(g["bipol_low"], g["bipol_high"]) for g in result.groups.values()]
    ticks = plot.get_xticklabels() if lines else plot.get_yticklabels()
    assert [tick.get_text() for tick in ticks] == labels


@pytest.mark.parametrize(
    "ordered",
    [
        ["", "31/12/2019", "2/1/2020", "1/2/2020"],
        ["12/31/2019", "1/2/2020 9:30", "1/2/2020 10:00", "2/1/2020"],
        ["januari", "Februari", "maj", "Okt"],
        ["Q4 2019", "Q1 2020"],
        ["March 3, 2020", "April 1, 2020"],
        ["2020.25", "2020.5"],
        ["April", "Bob", "March"],
    ],
)
def test_dates_are_in_order_of_time(ordered):
    assert in_natural_order(reversed(ordered)) == ordered
