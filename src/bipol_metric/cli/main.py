"""The entry point, and the one place where errors become messages and exit statuses."""

import argparse
import io
import os
import sys
import traceback
from collections.abc import Sequence
from typing import Any, NoReturn

from bipol_metric import __version__
from bipol_metric.cli import (
    adapt,
    audit,
    compare,
    dataset,
    demo,
    draw,
    filter,
    merge,
    publish,
    score,
    train,
)
from bipol_metric.system.errors import BipolError
from bipol_metric.system.termination import unwinding_on_termination
from bipol_metric.text.printable import printable

_BAD_INPUT, _INTERRUPTED, _PIPE_CLOSED = 2, 130, 141


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # An abbreviation would break when a flag is added.
        super().__init__(**options, allow_abbrev=False)

    def error(self, message: str) -> NoReturn:
        super().error(printable(message))


def main(argv: Sequence[str] | None = None) -> int:
    parser = _Parser(prog="bipol", description="Measure social bias in text.")
    parser.add_argument("--version", action="version", version=f"bipol {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    everyday = (score, compare, draw, adapt, audit, filter, merge, demo)
    for command in (*everyday, dataset, train, publish):
        command.add_parser(commands.add_parser)
    arguments = parser.parse_args(argv)

    # Arrow's own allocator keeps what it frees, which adds a third of each Parquet page.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for terminals that lack å, ä and ö
    try:
        with unwinding_on_termination():
            status: int = arguments.run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader has left, as `head` does. Python would complain again on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED
    except (BipolError, OSError) as error:
        print(f"bipol: error: {printable(str(error))}", file=sys.stderr)
        return _BAD_INPUT
    except KeyboardInterrupt:
        return _INTERRUPTED
    except Exception:  # Python's own status for a crash would read as a tripped gate
        print("\n".join(map(printable, traceback.format_exc().splitlines())), file=sys.stderr)
        return _BAD_INPUT
    return status
