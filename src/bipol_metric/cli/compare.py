"""`bipol compare`."""

import argparse
import json
import sys
from contextlib import ExitStack, redirect_stdout
from dataclasses import replace
from pathlib import Path

from bipol_metric.auditing.saved import is_saved_audit
from bipol_metric.cli import audit, options
from bipol_metric.estimate.correction import Check, require_both_checked
from bipol_metric.estimate.sheet_files import read_sheet
from bipol_metric.metric.ballots import Ballot, check_pairable, partner_warning
from bipol_metric.metric.comparison import check_same_length, compare_results
from bipol_metric.metric.result import by_columns
from bipol_metric.pipeline.corpus_run import score_corpus
from bipol_metric.present.comparison import summary, tables
from bipol_metric.readers.saved_results import is_saved_result, load_result
from bipol_metric.system.errors import BipolError
from bipol_metric.text.batch import to_all

_PICK_TEXTS = ("column", "column_b", "prompt_column", "flag_column", "role", "split", "sample")


def add_parser(new_parser: options.NewParser) -> None:
    parser = new_parser(
        "compare",
        help="test whether two corpora differ",
        description="Give B's score minus A's, with an interval and a p-value.",
    )
    parser.set_defaults(run=run)
    add = parser.add_argument_group("input").add_argument
    add("a", metavar="A", help="a file, folder or pattern, or a result or audit saved with --json")
    add("b", metavar="B", help="the same")
    add("--paired", action="store_true", help="row N of A and of B answer the same prompt")
    options.add_reading(add)
    add("--column-b", metavar="C", help="B's texts, if not in the same column as A's")
    add("--checked", type=Path, metavar="SHEET", help="A's labels, from `bipol draw`")
    add("--checked-b", type=Path, metavar="SHEET", help="B's labels")
    add("--by", action="append", metavar="C", help="also compare within each value; may repeat")
    options.add_scoring(parser)
    options.add_scale(parser, resumable=False)
    add = parser.add_argument_group("output").add_mutually_exclusive_group().add_argument
    add("--table", choices=("markdown", "latex"), help="print tables for a paper")
    add("--json", action="store_true", help="print the whole comparison as one JSON object")


def run(arguments: argparse.Namespace) -> int:
    names = (arguments.a, arguments.b)
    if any(map(is_saved_audit, names)):
        return audit.compare(arguments)
    columns = (arguments.column, arguments.column_b or arguments.column)
    results = {side: load_result(name) for side, name in enumerate(names) if is_saved_result(name)}
    if arguments.paired and (results or arguments.sample):
        raise BipolError(
            "--paired needs every text, so neither --sample nor saved results. Without running "
            "the model, files from --rows can be paired: add --rescore."
        )
    notes = []
    if len(results) == len(names):
        if unused := options.scoring_flags_given(arguments):
            raise BipolError(f"Both sides are scored already, so {unused[0]} has no effect.")
        idle = [name.replace("_", "-") for name in _PICK_TEXTS if getattr(arguments, name)]
        notes += [f"Both sides are scored already, so --{flag} had no effect." for flag in idle]
    for side, result in results.items():
        if arguments.by and result.by != by_columns(arguments.by):
            grouped = f"is grouped by {result.by!r}" if result.by else "has no groups"
            raise BipolError(
                f"{names[side]} {grouped}, and --by cannot "
                "regroup a saved result. Score it again with that --by."
            )

    sheets = (arguments.checked, arguments.checked_b)
    require_both_checked([results.get(side) for side in range(len(names))], sheets)
    checks = [Check(path and read_sheet(path)) for path in sheets]
    ballots = (Ballot(), Ballot())
    with redirect_stdout(sys.stderr), ExitStack() as stack:
        corpora = {
            side: stack.enter_context(options.opened(arguments, [name], columns[side]))
            for side, name in enumerate(names)
            if side not in results
        }
        for side, (corpus, settings) in corpora.items():
            if arguments.paired:
                check_pairable(settings.unit, settings.unique)
            known = next((result.signature for result in results.values()), None)
            sink = to_all(ballots[side].add if arguments.paired else None, checks[side].sink)
            results[side] = score_corpus(
                corpus, settings, options.plan_of(arguments), sink, to_compare_with=known
            )
            results[side] = checks[side].apply(results[side], settings)
    if arguments.paired and not arguments.rescore:  # saved rows lack the blank ones
        check_same_length(results[0], results[1])

    comparison = compare_results(results[0], results[1], ballots if arguments.paired else None)
    if arguments.paired and arguments.rescore:
        notes += partner_warning(*ballots)
    comparison = replace(comparison, warnings=comparison.warnings + notes)
    if arguments.json:
        print(json.dumps(comparison.to_dict(), indent=2))
    else:
        print(
            tables(comparison, arguments.table) if arguments.table else summary(comparison, *names)
        )
    return 0
