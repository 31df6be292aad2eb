"""`bipol train`."""

import argparse
import math
from pathlib import Path

from bipol_metric.cli import options
from bipol_metric.system.errors import BipolError, require_extra
from bipol_metric.text.languages import LANGUAGES
from bipol_metric.training.recipe import PAPER_MODEL, PAPER_TRIALS, Recipe


def add_parser(new_parser: options.NewParser) -> None:
    parser = new_parser(
        "train",
        help="fine-tune mT5 or an encoder",
        description="Fine-tune a classifier for the metric. Run the same command again to resume.",
    )
    parser.set_defaults(run=run)
    whole = options.whole_number

    add = parser.add_argument_group("data").add_argument
    add("data", metavar="DATA", help="a dataset's folder or Hub id, or a labelled file")
    add("--validation", metavar="FILE", help="default: the data's own, or a tenth of its texts")
    options.add_labelled(add)
    add("--lang", choices=LANGUAGES, help="the texts' language (default: guessed from them)")
    add("--max-rows", type=whole, metavar="N", help="use a random N of each split, for a trial")

    add = parser.add_argument_group("training").add_argument
    add("--model", metavar="M", help=f"a folder or Hub id (default: {PAPER_MODEL})")
    add("--batch-size", type=whole, metavar="N", help="for each process (default: 16)")
    add("--epochs", type=_positive, metavar="N", help="default: 6")
    add("--learning-rate", type=_positive, metavar="R", help="default: 3e-4; for encoders, 2e-5")
    search = f"first search for those two (default: {PAPER_TRIALS} trials)"
    add("--search", type=whole, nargs="?", const=PAPER_TRIALS, metavar="TRIALS", help=search)
    add("--repeats", type=whole, metavar="N", help="train N times, for a mean and deviation")
    add("--seed", type=int, help="default: 0")
    add("--max-length", type=whole, metavar="N", help="tokens of each text (default: 256)")
    add(
        "--save-steps", type=whole, metavar="N", help="validate and save so often (default: epochs)"
    )
    add("--clean", action="store_true", help="clean texts as the paper's authors did")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--bf16", dest="precision", action="store_const", const="bf16", help="default: fp32")
    add("--fp16", dest="precision", action="store_const", const="fp16", help="not for mT5")

    add = parser.add_argument_group("output").add_argument
    add("--out", type=Path, required=True, metavar="FOLDER", help="the model, card and checkpoints")
    add("--license", metavar="ID", help="for the card (default: apache-2.0 for mT5-small)")
    add("--wandb", action="store_true", help="log to Weights & Biases")
    add("--push-to-hub", metavar="OWNER/NAME", help="publish the model when it is done")
    add("--private", action="store_true", help="publish it privately")


def _positive(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"{text!r} is not above 0")
    return float(text)


def run(arguments: argparse.Namespace) -> int:
    from bipol_metric.present import summaries
    from bipol_metric.publishing import publish, repositories

    repo_id = arguments.push_to_hub
    if arguments.private and repo_id is None:
        raise BipolError("--private goes with --push-to-hub.")
    if repo_id is not None:  # now, and not after 15 hours
        publish.check_repo_id(repo_id)
        publish.require_token()
    needed = ("torch", "transformers", "accelerate", "optuna", "matplotlib")
    require_extra("train", "Training", *needed)
    from bipol_metric.training.finetune import finetune

    recipe, reading = (
        Recipe(**options.given(arguments, Recipe)),
        options.labelled_reading(arguments),
    )
    data = (arguments.data, arguments.validation, reading, arguments.max_rows)
    record = finetune(*data, recipe, arguments.out)
    if record is not None:
        print(summaries.run_summary(record, arguments.out))
        if repo_id is not None:
            files = repositories.model_files(arguments.out, repo_id)
            print(f"Published {publish.upload('model', repo_id, files, arguments.private)}")
    return 0
