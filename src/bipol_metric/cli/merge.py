"""`bipol merge`."""

import argparse
from pathlib import Path

from bipol_metric.cli import options, results
from bipol_metric.metric.merging import merge_results
from bipol_metric.present.wording import count
from bipol_metric.readers.saved_results import load_result
from bipol_metric.system.errors import BipolError


def add_parser(new_parser: options.NewParser) -> None:
    parser = new_parser(
        "merge",
        help="add up saved results",
        description="Add results that --json saved, as if their texts had been one corpus.",
    )
    parser.set_defaults(run=run)
    parser.add_argument("results", nargs="+", metavar="RESULT.json")
    results.add_outputs(parser)


def run(arguments: argparse.Namespace) -> int:
    paths = [Path(name).resolve() for name in arguments.results]
    if len(set(paths)) < len(paths):
        raise BipolError("A result is named twice, which would count its texts twice.")
    results.check_outputs(arguments, paths)
    merged = merge_results([load_result(name) for name in arguments.results])
    subject = arguments.results[0] if len(paths) == 1 else count(len(paths), "merged result")
    return results.deliver(arguments, merged, subject)
