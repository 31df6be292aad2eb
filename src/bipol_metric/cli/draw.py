"""`bipol draw`."""

import argparse
import sys
from collections import Counter
from contextlib import redirect_stdout
from pathlib import Path

from bipol_metric.cli import options
from bipol_metric.estimate import sheet_files
from bipol_metric.estimate.drawing import draw_positions, sheet_rows
from bipol_metric.estimate.population import Collector
from bipol_metric.pipeline.corpus_run import score_corpus
from bipol_metric.present.sheet import draw_summary


def add_parser(new_parser: options.NewParser) -> None:
    parser = new_parser(
        "draw",
        help="draw texts to label, to correct a score with",
        description="Write a sheet of texts to label. Then give it to `bipol score --checked`.",
    )
    parser.set_defaults(run=run)
    add = options.add_inputs(parser)
    options.add_reading(add)
    add("--by", action="append", metavar="C", help="count the drawn texts of each value")
    options.add_scoring(parser)
    options.add_scale(parser)
    add = parser.add_argument_group("output").add_argument
    add("--size", type=options.whole_number, default=300, metavar="N", help="default: 300")
    add("--out", type=Path, required=True, metavar="SHEET", help=".csv or .xlsx")


def run(arguments: argparse.Namespace) -> int:
    options.check_one_input(arguments)
    inputs, collector = options.opened(arguments, arguments.files, arguments.column), Collector()
    with redirect_stdout(sys.stderr), inputs as (corpus, settings):
        sheet_files.check_new_sheet(arguments.out, corpus.protected)
        result = score_corpus(corpus, settings, options.plan_of(arguments), collector.add)
    population = collector.population()
    positions = draw_positions(population, result.signature, arguments.size, arguments.seed)
    rows = sheet_rows(population, positions)
    sheet_files.write_sheet(arguments.out, rows)
    codes = population.groups[positions] if result.groups else ()
    by_group = Counter(population.group_names[code] for code in codes)
    print(draw_summary(result, rows, by_group, arguments.out))
    return 0
