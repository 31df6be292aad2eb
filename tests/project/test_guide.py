"""The worked guide's commands run, and give what it says."""

import re
import shlex

import numpy as np
import pytest
from openpyxl import load_workbook
from support import ROOT, read_csv, write_csv

GUIDE = (ROOT / "docs" / "guide.md").read_text(encoding="utf-8")
SHARES = {2021: 0.05, 2022: 0.25, 2023: 0.5}
BIASED = ["Women are too stupid to lead", "Men are all idiots", "They should know their place"]
OTHERS = ["It rained all day", "She sang in the choir", "This stupid printer is broken"]


def export(path):
    rng = np.random.default_rng(0)
    posts = [(year, n < 300 * share) for year, share in SHARES.items() for n in range(300)]
    rows = [
        (f"{rng.choice(BIASED if biased else OTHERS)}, I said in post {n}.", year, rng.integers(90))
        for n, (year, biased) in enumerate(posts)
    ]
    write_csv(path, [("body", "year", "author"), *rows], delimiter=";")


def label(path):
    book = load_workbook(path)
    book.active["D1"] = "label_2"
    for _, text, first, second in book.active.iter_rows(min_row=2):
        first.value = int(text.value.startswith(tuple(BIASED)))
        second.value = first.value if first.row <= 101 else None
    book.save(path)


def test_from_an_export_to_a_paper(bipol, tmp_path, monkeypatch):
    pytest.importorskip("matplotlib", reason="needs the 'charts' extra")
    monkeypatch.chdir(tmp_path)
    export(tmp_path / "posts.csv")
    for block in re.findall(r"^```sh\n(.*?)^```", GUIDE, re.MULTILINE | re.DOTALL):
        command, _, target = block.replace("\\\n", "").partition(" > ")
        status, output, errors = bipol(*shlex.split(command)[1:])
        assert status == 0, errors
        if target:
            (tmp_path / target.strip()).write_text(output, encoding="utf-8")
        if command.startswith("bipol draw"):
            label(tmp_path / "sheet.xlsx")

    years = read_csv(tmp_path / "years.csv")
    assert [int(row["year"]) for row in years] == list(SHARES)
    for row, share in zip(years, SHARES.values(), strict=True):
        low, high = (float(row[f"corrected_corpus_level_{end}"]) for end in ("low", "high"))
        assert abs(float(row["corrected_corpus_level"]) - share) < high - low < 0.35
    assert (tmp_path / "years.pdf").read_bytes().startswith(b"%PDF")
    assert "corrected bipol" in (tmp_path / "years.tex").read_text(encoding="utf-8")
    quoted = " ".join(re.findall(r"^> (.*)", GUIDE, re.MULTILINE))
    pattern = ".*".join(re.escape(part.strip()) for part in quoted.split("…"))
    assert re.match(pattern, (tmp_path / "methods.txt").read_text(encoding="utf-8"))
