"""`bipol adapt`."""

import argparse
import json
from dataclasses import asdict
from pathlib import Path

from bipol_metric.cli import options
from bipol_metric.estimate.adapting import adapt
from bipol_metric.present.adapted import adapt_summary
from bipol_metric.system.errors import BipolError
from bipol_metric.text.languages import AUTO, LANGUAGES

FORMAT_VERSION = 1


def add_parser(new_parser: options.NewParser) -> None:
    parser = new_parser(
        "adapt",
        help="fit the built-in model to your own labels",
        description="Fit the built-in model to your labels, and write a folder for --model.",
    )
    parser.set_defaults(run=run)
    add = options.add_inputs(parser)
    options.add_reading(add)
    add("--label-column", default="label", metavar="C", help="default: label")
    add = parser.add_argument_group("model").add_argument
    add("--lang", choices=(*LANGUAGES, AUTO), default="en", help="of the texts (default: en)")
    add("--model", metavar="M", help="start from default, fast or a folder of their kind")
    add = parser.add_argument_group("output").add_argument
    add("--out", type=Path, required=True, metavar="FOLDER", help="a new or empty folder")
    add("--json", action="store_true", help="print the figures as one JSON object")


def run(arguments: argparse.Namespace) -> int:
    options.check_one_input(arguments)
    if arguments.flag_column:
        raise BipolError("adapt learns from texts and labels: no --flag-column.")
    with options.opened(arguments, arguments.files, arguments.column) as (corpus, settings):
        found = adapt(corpus, str(settings.model), settings.lang, arguments.out)
    if arguments.json:
        figures = {**asdict(found), "has_gain": found.gains_over("mab")}
        print(json.dumps({**figures, "format_version": FORMAT_VERSION}, indent=2))
    else:
        print(adapt_summary(found, settings.lang, arguments.out))
    return 0
