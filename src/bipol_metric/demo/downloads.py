"""The files that a visitor leaves with."""

import json
import tempfile
from collections import defaultdict
from pathlib import Path

from bipol_metric.demo.counting import Work, count
from bipol_metric.demo.offer import Offer
from bipol_metric.estimate.sheet_files import EXCEL_CELL
from bipol_metric.present.excerpts import Excerpts, attacked
from bipol_metric.present.groups import save_groups
from bipol_metric.present.report import page_html
from bipol_metric.readers.table import distinct_names
from bipol_metric.system.errors import BipolError
from bipol_metric.text.batch import Row, row_by_row
from bipol_metric.writers.tables import save_table

FILES = ("rows.csv", "rows.xlsx", "groups.csv", "groups.xlsx", "report.html", "result.json")
_CHARACTERS = 100_000_000


def download(file: str, offer: Offer, work: Work) -> bytes:
    if file == "result.json":
        return json.dumps(count(offer, work).to_dict(), indent=2).encode()
    if file == "report.html":
        excerpts = Excerpts()
        result = count(offer, work, excerpts.add_all)
        quoted = [x._replace(place=f"row {work.numbers[x.row]:,}") for x in excerpts.best()]
        return page_html(result, quoted, work.name, for_terminal_users=False).encode()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, file)
        if path.stem == "groups":
            save_groups(count(offer, work), path)
        else:
            save_table(path, _rows(offer, work, path.suffix))
        return path.read_bytes()


def _rows(offer: Offer, work: Work, suffix: str) -> list[Row]:
    """Every row, scored or not, with the visitor's columns first. Each part of one gets a line."""
    scored: list[Row] = []
    signature = count(offer, work, row_by_row(scored.append)).signature
    found, labels = defaultdict[int, list[Row]](list), dict(work.labels)
    for row in scored:
        label = None if (given := labels.get(row["id"])) is None else int(given)
        found[row["row"]].append({**_findings(row), "label": label})
    ours = ["row", *["text"] * bool(work.choice.unit != "text" or work.choice.role)]
    ours += ["probability", "flagged", "passage", "terms", "skew"]
    ours += ["attacks"] * (work.choice.detect == "prejudice") + ["label"] * bool(labels)
    ours += ["signature"]
    names = distinct_names([*(x.name for x in work.columns), *(f"bipol_{name}" for name in ours)])
    rows, characters = [], 0
    for at, number in enumerate(work.numbers):
        own, lines = [column.cells[at] for column in work.columns], found[at] or [{}]
        lengths = [len(str(cell)) for cell in own]
        if suffix == ".xlsx" and max(lengths, default=0) > EXCEL_CELL:
            raise BipolError(
                f"Excel would cut texts at {EXCEL_CELL:,} characters. Download the CSV."
            )
        if (characters := characters + sum(lengths) * len(lines)) > _CHARACTERS:
            raise BipolError(
                f"With your columns beside each {work.choice.unit}, the file would have over "
                f"{_CHARACTERS:,} characters. Score whole texts, or fewer rows."
            )
        for line in lines:
            added = {"row": number, "signature": signature, **line}
            rows.append(dict(zip(names, [*own, *map(added.get, ours)], strict=True)))
    return rows


def _findings(row: Row) -> Row:
    text, passage = row["text"], row["passage"]
    return {
        "text": text,
        "probability": row["probability"],
        "flagged": int(row["flagged"]),
        "passage": passage and text[passage["start"] : passage["end"]],
        "terms": ", ".join(dict.fromkeys(text[x["start"] : x["end"]] for x in row["matches"])),
        "skew": row["skew"],
        "attacks": attacked(row),
    }
