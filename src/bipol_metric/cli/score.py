"""`bipol score`."""

import argparse
import sys
from contextlib import ExitStack, redirect_stdout
from pathlib import Path

from bipol_metric.cli import options, results
from bipol_metric.estimate.correction import Check
from bipol_metric.estimate.sheet_files import read_sheet
from bipol_metric.pipeline.corpus_run import score_corpus
from bipol_metric.present.excerpts import Excerpts
from bipol_metric.readers.numbering import places
from bipol_metric.system import bundled
from bipol_metric.system.errors import BipolError
from bipol_metric.system.outputs import check_output
from bipol_metric.text.batch import RowSink, to_all
from bipol_metric.writers import rows


def add_parser(new_parser: options.NewParser) -> None:
    parser = new_parser(
        "score",
        help="score files of texts",
        description="Score the texts in the files as one corpus, from 0 (no bias found) to 1.",
    )
    parser.set_defaults(run=run)
    add = options.add_inputs(parser)
    add("--example", action="store_true", help="score a small built-in example")
    options.add_reading(add)
    add("--label-column", metavar="C", help="gold labels, to measure the classifier's errors")
    add("--checked", type=Path, metavar="SHEET", help="labels from `bipol draw`, to correct with")
    add("--id-column", metavar="C", help="kept in --rows (default: id, if there is one)")
    add("--by", action="append", metavar="C", help="also a score for each value; may repeat")
    options.add_scoring(parser)
    options.add_scale(parser)
    add = results.add_outputs(parser)
    add("--rows", type=Path, metavar="OUT", help="each text's details: .jsonl, .csv or .parquet")


def run(arguments: argparse.Namespace) -> int:
    if sum(map(bool, (arguments.files, arguments.example, arguments.dataset))) != 1:
        raise BipolError("Give either files to score or --example or --dataset.")
    example = str(bundled.EXAMPLES / f"{'sv' if arguments.lang == 'sv' else 'en'}.txt")
    if (arguments.groups or arguments.table) and not (arguments.by or arguments.rescore):
        raise BipolError("--groups and --table list the groups that --by makes; add --by COLUMN.")
    names = [example] if arguments.example else arguments.files

    with ExitStack() as stack:
        stack.enter_context(redirect_stdout(sys.stderr))  # standard output is for the result alone
        corpus, settings = stack.enter_context(options.opened(arguments, names, arguments.column))
        check = Check(arguments.checked and read_sheet(arguments.checked))
        corpus.read_indirectly += filter(None, [arguments.checked])
        results.check_outputs(arguments, corpus.protected)
        excerpts = Excerpts()
        sinks: list[RowSink] = [excerpts.add_all] if arguments.report else []
        if arguments.rows:
            check_output(arguments.rows, rows.SUFFIXES, corpus.protected)
            spool = stack.enter_context(rows.row_spool(arguments.rows.parent))
            sinks.append(spool.add)
        sink = to_all(*sinks, check.sink)
        result = score_corpus(corpus, settings, options.plan_of(arguments), sink)
        if arguments.rows:
            spool.save(arguments.rows, result.signature)
        quoted = excerpts.best()
        if quoted and corpus.sources and not arguments.rescore:
            found = places(corpus.tables, [excerpt.row for excerpt in quoted])
            quoted = [excerpt._replace(place=found[excerpt.row]) for excerpt in quoted]
    result = check.apply(result, settings)
    subject = "the built-in example" if arguments.example else corpus.name
    return results.deliver(arguments, result, subject, quoted)
