"""Where a result goes: the terminal, JSON, a report, a chart and the exit status."""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path

from bipol_metric.cli import gate
from bipol_metric.cli.options import Add
from bipol_metric.metric.result import Result
from bipol_metric.present import charts, groups, methods, report
from bipol_metric.present.excerpts import Excerpt
from bipol_metric.present.terminal import summary
from bipol_metric.system.errors import BipolError
from bipol_metric.system.outputs import check_output, write_whole
from bipol_metric.text.tables import STYLES
from bipol_metric.writers import tables
from bipol_metric.writers.figures import check_chart


def add_outputs(parser: argparse.ArgumentParser) -> Add:
    group = parser.add_argument_group("output")
    add = group.add_mutually_exclusive_group().add_argument
    add("--json", action="store_true", help="print the whole result as one JSON object")
    add("--table", nargs="?", const="markdown", choices=STYLES, help="print the table of groups")
    add = group.add_argument
    add("--groups", type=Path, metavar="OUT", help="the table of groups: .csv, .xlsx or .parquet")
    add("--report", type=Path, metavar="OUT.html", help="one self-contained page")
    add(
        "--chart",
        type=Path,
        action="append",
        metavar="OUT",
        help="the groups, or else the top terms: .png, .svg or .pdf",
    )
    add("--methods", type=Path, metavar="OUT", help="a methods paragraph: .txt or .md")
    gate.add_gate(add)
    return add


def check_outputs(arguments: argparse.Namespace, inputs: Sequence[Path]) -> None:
    gate.check_gate(arguments)
    rows = vars(arguments).get("rows")
    if rows and arguments.groups and rows.resolve() == arguments.groups.resolve():
        raise BipolError(f"--rows and --groups would both write {rows}; choose another name.")
    if arguments.methods:
        check_output(arguments.methods, methods.SUFFIXES, inputs)
    if arguments.report:
        check_output(arguments.report, report.SUFFIXES, inputs)
    if arguments.groups:
        check_output(arguments.groups, tables.SUFFIXES, inputs)
    for path in arguments.chart or ():
        check_chart(path, inputs)


def deliver(
    arguments: argparse.Namespace, result: Result, subject: str, excerpts: Sequence[Excerpt] = ()
) -> int:
    shown = groups.groups_table(result, arguments.table) if arguments.table else None
    if arguments.groups:
        groups.save_groups(result, arguments.groups)
    if arguments.report:
        write_whole(arguments.report, report.page_html(result, excerpts, subject))
    for path in arguments.chart or ():
        charts.save_chart(result, path)
    if arguments.methods:
        write_whole(arguments.methods, methods.methods(result) + "\n")
    print(json.dumps(result.to_dict(), indent=2) if arguments.json else shown or summary(result))
    return gate.exit_status(arguments, result)
