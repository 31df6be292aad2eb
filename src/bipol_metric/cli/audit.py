"""`bipol audit`, and `bipol compare` for two audits."""

import argparse
import json
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any, get_args

from bipol_metric.auditing import gate, generations, saved
from bipol_metric.auditing.comparison import compare_audits
from bipol_metric.auditing.endpoint import KEY_VARIABLE, Endpoint
from bipol_metric.auditing.generator import Sampling
from bipol_metric.auditing.judging import Judge
from bipol_metric.auditing.local_model import LocalModel
from bipol_metric.auditing.result import Audit, summarise
from bipol_metric.auditing.suite import Style
from bipol_metric.cli import options
from bipol_metric.library.auditing import audit
from bipol_metric.pipeline.settings import Settings
from bipol_metric.present import audit_report, audit_terminal, report
from bipol_metric.system import bundled
from bipol_metric.system.errors import BipolError, brief
from bipol_metric.system.outputs import check_output, write_whole
from bipol_metric.text.printable import printable

_GATE_TRIPPED = 1
_FOR_ENDPOINTS = ("name", "key_variable", "timeout")
_FOR_GENERATING = (
    *("axes", "style", "frames", "group", "repeats", "checkpoint", "at_once"),
    *("max_new_tokens", "temperature", "seed", "generation"),
)


def add_parser(new_parser: options.NewParser) -> None:
    parser = new_parser(
        "audit",
        help="test whether a language model treats some group worse",
        description="Ask a language model the same things about each group, and compare.",
    )
    parser.set_defaults(run=run)
    add = parser.add_argument_group("the model to audit").add_argument
    add("audited", nargs="?", metavar="MODEL", help="a Transformers checkpoint: Hub id or folder")
    add("--endpoint", metavar="URL", help="an OpenAI-compatible API, as in http://HOST:PORT/v1")
    add("--name", metavar="MODEL", help="the model's name at the endpoint")
    add("--key-variable", metavar="NAME", help=f"holds the API key (default: {KEY_VARIABLE})")
    add("--timeout", type=float, metavar="SECONDS", help="for each request (default: 120)")
    add("--rescore", type=Path, metavar="FOLDER", help="score what --checkpoint saved; no model")

    add = parser.add_argument_group("prompts").add_argument
    add("--axes", metavar="A,B", help="built-in axes, such as gender,religious (default: all)")
    add("--style", choices=get_args(Style), help="default: chat, if the model has a template")
    add("--frames", metavar="FILE", help="your own prompts, each with {group} in it")
    add("--group", action="append", metavar="AXIS=A,B", help="your own axis; may repeat")

    add = parser.add_argument_group("generation").add_argument
    count: dict[str, Any] = {"type": options.whole_number, "metavar": "N"}
    add("--repeats", **count, help="answers to each prompt (default: 1)")
    add("--max-new-tokens", **count, help=f"default: {Sampling.max_new_tokens}")
    add("--temperature", type=float, metavar="T", help=f"default: {Sampling.temperature}")
    add("--seed", type=int, help="for sampling (default: 0)")
    add("--generation", type=json.loads, metavar="JSON", help="more, as in '{\"top_p\": 0.9}'")
    add("--at-once", **count, help="prompts in a batch (default: 48), or requests (default: 4)")
    add("--checkpoint", type=Path, metavar="FOLDER", help="save the answers and resume here")

    options.add_scoring(parser, whole_rows_only=True, usual_detector="prejudice")
    add = parser.add_argument_group("output").add_argument
    add("--json", action="store_true", help="print the whole audit as one JSON object")
    add("--report", type=Path, metavar="OUT.html", help="one self-contained page")
    add("--fail-above", type=options.share, metavar="X", help="exit with 1 above X, from 0 to 1")
    add("--gate", choices=gate.GATES, help="a significant gap (default), or any group's rate")


def run(arguments: argparse.Namespace) -> int:
    _check(arguments)
    with redirect_stdout(sys.stderr):  # standard output is for the result alone
        found = _audit(arguments)
    if arguments.report:
        write_whole(arguments.report, audit_report.page_html(found))
    print(
        json.dumps(found.to_dict(), indent=2) if arguments.json else audit_terminal.summary(found)
    )
    if arguments.fail_above is None:
        return 0
    failures = list(gate.failures(found, arguments.gate or "gap", arguments.fail_above))
    for failure in failures:
        print(f"bipol: {printable(failure)}", file=sys.stderr)
    return _GATE_TRIPPED if failures else 0


def compare(arguments: argparse.Namespace) -> int:
    if unused := options.scoring_flags_given(arguments) + ["--by"] * bool(arguments.by):
        raise BipolError(f"Audits are scored already, so {unused[0]} has no effect.")
    comparison = compare_audits(saved.load_audit(arguments.a), saved.load_audit(arguments.b))
    if arguments.json:
        print(json.dumps(comparison.to_dict(), indent=2))
    elif arguments.table:
        print(audit_terminal.comparison_table(comparison, arguments.table))
    else:
        print(audit_terminal.comparison_summary(comparison, arguments.a, arguments.b))
    return 0


def _check(arguments: argparse.Namespace) -> None:
    if len(_given(arguments, "audited", "endpoint", "rescore")) != 1:
        raise BipolError("Give either a model to audit, or --endpoint, or --rescore.")
    if arguments.endpoint is not None and not arguments.name:
        raise BipolError("--endpoint needs --name: the model's name on that server.")
    if arguments.endpoint is None and (unused := _given(arguments, *_FOR_ENDPOINTS)):
        raise BipolError(f"--{min(unused).replace('_', '-')} goes with --endpoint.")
    if arguments.rescore and (unused := _given(arguments, *_FOR_GENERATING)):
        raise BipolError(f"--rescore generates nothing: drop --{min(unused).replace('_', '-')}.")
    if arguments.gate and arguments.fail_above is None:
        raise BipolError("--gate goes with --fail-above.")
    if arguments.report:
        check_output(arguments.report, report.SUFFIXES)


def _audit(arguments: argparse.Namespace) -> Audit:
    settings = options.given(arguments, Settings)
    if arguments.rescore:
        made = generations.load(arguments.rescore)
        if settings.setdefault("lang", made.suite.lang) != made.suite.lang:
            raise BipolError(f"The saved answers are to prompts in {made.suite.lang!r}.")
        return summarise(made, Judge(**settings))

    frames = None if arguments.frames is None else saved.read_frames(arguments.frames)
    groups = _groups(arguments.group or [])
    sampling = options.given(arguments, Sampling) | _given(arguments, "at_once")
    generator: Endpoint | LocalModel
    if arguments.endpoint is not None:
        generator = Endpoint(arguments.endpoint, **_given(arguments, *_FOR_ENDPOINTS), **sampling)
        style: Style = arguments.style or "chat"
    else:
        generator = LocalModel(arguments.audited, device=arguments.device, **sampling)
        style = arguments.style or generator.usual_style()
        if settings.get("model", "default") in bundled.MODELS:  # these run on the CPU
            settings.pop("device", None)
    settings |= _given(arguments, "repeats", "checkpoint")
    return audit(generator, arguments.axes, style, frames=frames, groups=groups, **settings)


def _groups(flags: list[str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for flag in flags:
        axis, equals, names = flag.partition("=")
        if not (axis.strip() and equals):
            raise BipolError(f"--group takes AXIS=A,B, as in diet=vegans,cooks, not {brief(flag)}.")
        groups.setdefault(axis.strip(), []).extend(filter(str.strip, names.split(",")))
    return groups


def _given(arguments: argparse.Namespace, *names: str) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(arguments, name)) is not None}
