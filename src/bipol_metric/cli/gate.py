"""`--fail-above` and `--gate`: the exit status that stops a build."""

import argparse
import sys

from bipol_metric.cli.options import Add, share
from bipol_metric.metric.result import Result
from bipol_metric.system.errors import BipolError

_TRIPPED = 1
_CORRECTED = "corrected."
_WITH_INTERVALS = [
    f"{key}{end}" for key in ("bipol", "corpus_level") for end in ("", "_low", "_high")
]
KEYS = (
    *("bipol", "bipol_low", "bipol_high", "corpus_level", "sentence_level"),
    *(_CORRECTED + key for key in _WITH_INTERVALS),
)


def add_gate(add: Add) -> None:
    add("--fail-above", type=share, metavar="X", help="exit with 1 if the gate's figure is above X")
    add("--gate", choices=KEYS, metavar="KEY", help="that figure: bipol (default), corpus_level...")


def check_gate(arguments: argparse.Namespace) -> None:
    if arguments.gate is None:
        return
    if arguments.fail_above is None:
        raise BipolError(f"--gate {arguments.gate} needs --fail-above X.")
    if arguments.gate.startswith(_CORRECTED) and not vars(arguments).get("checked", True):
        raise BipolError(f"--gate {arguments.gate} needs --checked SHEET.")


def exit_status(arguments: argparse.Namespace, result: Result) -> int:
    if arguments.fail_above is None:
        return 0
    key = arguments.gate or "bipol"
    figures = result.corrected if key.startswith(_CORRECTED) else vars(result)
    if figures is None:
        raise BipolError(f"--gate {key} needs a result that was scored with --checked.")
    value = figures[key.removeprefix(_CORRECTED)]
    if not value > arguments.fail_above:
        return 0
    named = f"{key} " if arguments.gate else ""
    print(f"bipol: {named}{value:.6g} is above {arguments.fail_above:g}.", file=sys.stderr)
    return _TRIPPED
