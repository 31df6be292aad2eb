"""`bipol demo`."""

import argparse

from bipol_metric.cli import options
from bipol_metric.system.errors import require_extra


def add_parser(new_parser: options.NewParser) -> None:
    parser = new_parser(
        "demo", help="try it in a browser", description="Serve the demo on this machine."
    )
    parser.set_defaults(run=run)
    add = parser.add_argument
    add(
        "--model", action="append", default=[], metavar="M", help="also offer this folder or Hub id"
    )
    add("--port", type=options.whole_number, help="default: the first free one from 7860")


def run(arguments: argparse.Namespace) -> int:
    require_extra("demo", "The demo", "gradio")
    from bipol_metric.demo.app import launch

    launch(arguments.model, server_name="127.0.0.1", server_port=arguments.port, share=False)
    return 0
