"""`bipol publish`."""

import argparse
from pathlib import Path

from bipol_metric.cli import options
from bipol_metric.present.wording import count
from bipol_metric.system.errors import BipolError
from bipol_metric.text.printable import printable

_NO_DEMO = (
    "It is a static Space, which is free and all that evaluate.load needs. It runs no demo: the "
    "Hub refuses a Gradio Space (402) without a paid plan. With one, publish with --sdk gradio."
)


def add_parser(new_parser: options.NewParser) -> None:
    parser = new_parser(
        "publish",
        help="upload a model, a dataset or the metric",
        description="Upload to the Hub, with the token of `hf auth login` or HF_TOKEN.",
    )
    parser.set_defaults(run=run)
    add = parser.add_argument
    add("kind", choices=("model", "dataset", "metric"))
    add("repo_id", metavar="OWNER/NAME")
    add("--from", dest="folder", type=Path, help="the model's or dataset's folder (default: here)")
    add("--swedish-model", metavar="OWNER/NAME", help="the metric's default model for Swedish")
    add(
        "--sdk",
        choices=("gradio", "static"),
        help="the metric's Space: with the demo, which needs a paid plan, or free without it "
        "(default: as it is; for a new one, gradio if your plan allows)",
    )
    add("--private", action="store_true", help="make the new repository private")
    add("--dry-run", action="store_true", help="list the files and send nothing")
    add("--out", type=Path, metavar="FOLDER", help="with --dry-run, also write the files here")


def run(arguments: argparse.Namespace) -> int:
    from bipol_metric.publishing import publish, repositories
    from bipol_metric.publishing.space import Space

    kind, repo_id = arguments.kind, arguments.repo_id
    publish.check_repo_id(repo_id)
    if arguments.out and not arguments.dry_run:
        raise BipolError("--out goes with --dry-run.")
    if arguments.folder if kind == "metric" else arguments.swedish_model or arguments.sdk:
        raise BipolError(
            "--from is for a model or dataset, and --swedish-model and --sdk for the metric."
        )
    if kind == "metric":
        space = Space(repo_id, arguments.swedish_model)
        if arguments.dry_run:
            return _dry_run(space.files(arguments.sdk), arguments)
        address, sdk = space.upload(arguments.sdk, arguments.private)
        print(f"Published {address}")
        if sdk == "static" and arguments.sdk is None:
            print(_NO_DEMO)
        return 0

    gather = repositories.model_files if kind == "model" else repositories.dataset_files
    files = gather(arguments.folder or Path.cwd(), repo_id)
    if arguments.dry_run:
        return _dry_run(files, arguments)
    print(f"Published {publish.upload(kind, repo_id, files, arguments.private)}")
    return 0


def _dry_run(files: dict[str, Path | bytes], arguments: argparse.Namespace) -> int:
    from bipol_metric.publishing.publish import copy_to

    if arguments.out:
        copy_to(arguments.out, files)
    for name, content in files.items():
        size = len(content) if isinstance(content, bytes) else content.stat().st_size
        print(f"{size:>14,}  {printable(name)}")
    where = f"{arguments.repo_id}{' privately' if arguments.private else ''}"
    print(f"Would publish {count(len(files), 'file')} to {where}. Nothing was sent.")
    return 0
