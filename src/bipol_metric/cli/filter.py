"""`bipol filter`."""

import argparse
import json
import sys
from contextlib import redirect_stdout
from pathlib import Path

from bipol_metric.cli import options
from bipol_metric.pipeline.filtering import filter_corpus
from bipol_metric.present.terminal import paragraph, sections, warning_paragraphs
from bipol_metric.present.wording import classifier_errors, count


def add_parser(new_parser: options.NewParser) -> None:
    parser = new_parser(
        "filter",
        help="write a corpus without its flagged rows",
        description="Write the corpus without its flagged rows, with all its columns.",
    )
    parser.set_defaults(run=run)
    options.add_reading(options.add_inputs(parser))
    options.add_scoring(parser, whole_rows_only=True)
    options.add_scale(parser)
    add = parser.add_argument_group("output").add_argument
    add("--out", type=Path, required=True, help=".jsonl, .json, .csv, .tsv, .txt or .parquet")
    add("--only-flagged", action="store_true", help="write the flagged rows instead")
    add("--json", action="store_true", help="print the input's whole result as one JSON object")


def run(arguments: argparse.Namespace) -> int:
    options.check_one_input(arguments)
    inputs = options.opened(arguments, arguments.files, arguments.column)
    with redirect_stdout(sys.stderr), inputs as (corpus, settings):
        plan = options.plan_of(arguments)
        done = filter_corpus(corpus, settings, plan, arguments.out, arguments.only_flagged)

    notes = list(done.result.warnings)
    if done.quoted_cells:
        notes.append(
            f"{count(done.quoted_cells, 'cell')} that would run as a formula got a ' in front. "
            "JSON Lines and Parquet keep every text as it is."
        )
    report = sections(
        [f"Wrote {count(done.written, 'row')} to {arguments.out}; left out {done.left_out:,}."],
        *(paragraph(text, indent="") for text in classifier_errors(done.result)),
        *warning_paragraphs(notes),
    )
    print(report, file=sys.stderr if arguments.json else sys.stdout)
    if arguments.json:
        print(json.dumps(done.result.to_dict(), indent=2))
    return 0
