"""The flags that several commands share, and what they turn into."""

import argparse
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, get_args

from bipol_metric.metric.signature import Detect
from bipol_metric.pipeline import rescoring
from bipol_metric.pipeline.settings import Plan, Settings
from bipol_metric.readers.columns import Columns
from bipol_metric.readers.corpus import Corpus, Reading, open_corpus
from bipol_metric.readers.discovery import FORMATS
from bipol_metric.readers.formats.delimited import QUOTINGS
from bipol_metric.system.errors import BipolError
from bipol_metric.text.languages import AUTO, LANGUAGES

NewParser = Callable[..., argparse.ArgumentParser]
Add = Callable[..., object]


def whole_number(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of 1 or more")
    return int(text)


def share(text: str) -> float:
    try:
        if 0 <= float(text) <= 1:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a number from 0 to 1")


def add_inputs(parser: argparse.ArgumentParser) -> Add:
    add = parser.add_argument_group("input").add_argument
    add("files", nargs="*", metavar="FILE", help="files, folders or patterns; - for standard input")
    add("--dataset", metavar="ID", help="stream OWNER/NAME[@REVISION] from the Hub, or a folder")
    add("--config", metavar="NAME", help="the dataset's configuration")
    return add


def add_reading(add: Add) -> None:
    add("--split", metavar="NAME", help="the dataset's split, or the list in a JSON object")
    add("--column", metavar="C", help="the texts; a.b if nested (default: text or the like)")
    add("--prompt-column", metavar="C", help="what each text answers or continues")
    add("--role", metavar="R", help="in chats, score only this speaker, such as assistant")
    add("--flag-column", metavar="C", help="ready-made 0/1 predictions, in place of a model")
    add("--format", choices=FORMATS, help="default: from the file's name")
    add("--encoding", metavar="NAME", help="default: detected")
    add("--quoting", choices=QUOTINGS, help="in CSV and TSV, whether double quotes enclose texts")
    add("--sheet", metavar="NAME", help="the sheet of an xlsx file")
    add("--skip-malformed", action="store_true", help="count and skip rows that cannot be read")


def add_scoring(
    parser: argparse.ArgumentParser, whole_rows_only: bool = False, usual_detector: Detect = "mab"
) -> None:
    detectors = f"the paper's label, or prejudice (default: {usual_detector})"
    add = parser.add_argument_group("scoring").add_argument
    add(
        "--lang",
        choices=(*LANGUAGES, AUTO),
        help="the texts' language, or each row's (default: en)",
    )
    add("--model", metavar="M", help="default, fast, a folder, or a Hub id: OWNER/NAME[@REVISION]")
    add("--detect", choices=get_args(Detect), help=detectors)
    add("--lexicon", metavar="FOLDER", help="your own <axis>_<type>.txt word lists")
    add("--threshold", type=float, metavar="T", help="flag texts at this probability or above")
    add("--empty", choices=("skip", "zero"), help="leave out axes with no term (default), or 0")
    add("--batch-size", type=int, metavar="N", help="the most texts in the model at a time")
    add(
        "--no-baselines",
        dest="baselines",
        action="store_false",
        default=None,
        help="search only flagged texts for terms, which is quicker",
    )
    if not whole_rows_only:
        add("--cluster", metavar="C", help="allow for texts from one author, thread or prompt")
        add("--unique", action="store_true", default=None, help="score each distinct text once")
        add("--unit", choices=("text", "paragraph", "sentence"), help="what gets a vote")
        add("--sample", type=whole_number, metavar="N", help="score only N, drawn at random")
        add("--seed", type=int, default=0, help="for --sample (default: 0)")
        add("--rescore", action="store_true", help="the files are from --rows; run no model")

    add = parser.add_argument_group("Transformers checkpoints").add_argument
    add("--device", metavar="D", help="cpu, cuda, cuda:N or mps (default: the best present)")
    add("--positive-label", action="append", metavar="L", help="the label that means biased")
    add("--negative-label", metavar="L", help="a text-to-text model's answer for unbiased")
    add("--prompt", metavar="TEXT", help="put this in front of each text")
    add("--clean", action="store_true", default=None, help="clean texts as the authors did")


def add_scale(parser: argparse.ArgumentParser, resumable: bool = True) -> None:
    group = parser.add_argument_group("large corpora")
    add = group.add_mutually_exclusive_group().add_argument
    add("--workers", type=whole_number, default=1, metavar="N", help="local processes")
    add("--scheduler", metavar="ADDRESS", help="a Dask scheduler, or its scheduler file")
    if resumable:
        group.add_argument("--checkpoint", type=Path, metavar="FOLDER", help="save and resume here")


def add_labelled(add: Add) -> None:
    add("--column", metavar="C", help="the texts (default: comment_text, text or the like)")
    add("--label-column", default="label", metavar="C", help="default: label")
    add("--encoding", metavar="NAME", help="default: detected")


def labelled_reading(arguments: argparse.Namespace) -> Reading:
    return Reading(Columns(arguments.column, arguments.label_column), encoding=arguments.encoding)


def plan_of(arguments: argparse.Namespace) -> Plan:
    return Plan(**given(arguments, Plan))


def scoring_flags_given(arguments: argparse.Namespace) -> list[str]:
    names = [*given(arguments, Settings), *(["cluster"] if arguments.cluster else [])]
    return [f"--{'no-' * (name == 'baselines')}{name.replace('_', '-')}" for name in names]


def check_one_input(arguments: argparse.Namespace) -> None:
    if bool(arguments.files) == (arguments.dataset is not None):
        raise BipolError("Give either files to read or --dataset.")


@contextmanager
def opened(
    arguments: argparse.Namespace, names: Sequence[str], column: str | None
) -> Iterator[tuple[Corpus, Settings]]:
    flag_value = vars(arguments).get
    roles = {
        "label": "label_column",
        "flag": "flag_column",
        "id": "id_column",
        "prompt": "prompt_column",
        "cluster": "cluster",
    }
    columns = Columns(
        column,
        groups=tuple(flag_value("by") or ()),
        **{role: flag_value(flag) for role, flag in roles.items()},
    )
    reading = Reading(columns, **given(arguments, Reading))
    settings = given(arguments, Settings)
    if "positive_label" in settings:
        settings["positive_label"] = tuple(settings["positive_label"])
    if reading.rescore and (columns != Columns() or reading.role):
        raise BipolError("--rescore takes the columns that --rows wrote; name none.")
    if columns.flag is not None:
        if "model" in settings:
            raise BipolError("--flag-column replaces the classifier; leave out --model.")
        settings["model"] = None
    checked = Settings(**settings)
    reading = replace(reading, with_turns=not columns.prompt and checked.reads_turns(reading.role))
    checked = replace(checked, prompted=reading.with_turns or columns.prompt is not None)

    excluded = [folder] if (folder := flag_value("checkpoint")) else []
    with open_corpus(names, reading, flag_value("dataset"), excluded) as corpus:
        yield (
            corpus,
            rescoring.settings_for(corpus.tables, settings) if reading.rescore else checked,
        )


def given(arguments: argparse.Namespace, kind: Any) -> dict[str, Any]:
    """The flags that were given and are fields of the dataclass `kind`."""
    values = {field.name: getattr(arguments, field.name, None) for field in fields(kind)}
    return {name: value for name, value in values.items() if value is not None}
