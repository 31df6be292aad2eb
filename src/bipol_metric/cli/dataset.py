"""`bipol dataset`. Each step imports its own work, so that other commands start quickly."""

import argparse
from pathlib import Path

from bipol_metric.cli import options
from bipol_metric.mab.layout import RELEASE_URL
from bipol_metric.system.errors import require_extra
from bipol_metric.text.languages import LANGUAGES
from bipol_metric.text.printable import printable


def add_parser(new_parser: options.NewParser) -> None:
    parser = new_parser("dataset", help="get, rebuild or translate MAB")
    steps = parser.add_subparsers(required=True, metavar="STEP")

    def step(name: str, run: object, purpose: str, out: str = "FOLDER") -> options.Add:
        inner = steps.add_parser(
            name, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}."
        )
        inner.set_defaults(run=run)
        if name == "download":
            inner.add_argument("--out", type=Path, default=Path("mab-csv"), help="default: mab-csv")
        else:
            inner.add_argument("--out", type=Path, required=True, metavar=out)
        return inner.add_argument

    add = step("download", _download, "fetch the authors' CSV files")
    add("--lang", choices=LANGUAGES, default="sv", help="default: sv")
    add("--url", default=RELEASE_URL, help="another Google Drive folder")

    add = step("prepare", _prepare, "turn the authors' CSV files into a dataset")
    add("source", type=Path, metavar="SOURCE_FOLDER")
    add("--lang", choices=LANGUAGES, help="default: from the files' names")
    options.add_labelled(add)

    add = step("build", _build, "rebuild English MAB from its sources")
    add("--civil-comments", default="google/civil_comments", metavar="SOURCE", help=_SOURCE)
    add("--sbic", default=_SBIC, metavar="SOURCE", help=_SOURCE)
    add("--cut", type=options.share, default=0.1, help="biased from this score (default: 0.1)")

    add = step("translate", _translate, "translate a dataset; run it again to resume")
    add("source", metavar="SOURCE", help="a dataset's folder or Hub id, or a labelled file")
    add("--lang", default="sv", metavar="CODE", help="the new language, for the card (default: sv)")
    _add_translation(add, "Helsinki-NLP/opus-mt-en-sv")

    add = step("check", _check, "translate a sample back, as a sheet to read", out="SHEET.csv")
    add("original", metavar="ORIGINAL")
    add("translated", metavar="TRANSLATED")
    add("--sample", type=options.whole_number, default=200, metavar="N", help="default: 200")
    add("--seed", type=int, default=0, help="default: 0")
    _add_translation(add, "Helsinki-NLP/opus-mt-sv-en")


_SOURCE = "a Hub id, a folder of splits, or a file (default: %(default)s)"
# The main branch holds a loading script, which current `datasets` does not run.
_SBIC = "allenai/social_bias_frames@refs/convert/parquet"


def _add_translation(add: options.Add, model: str) -> None:
    add("--model", default=model, metavar="M", help="a folder or Hub id (default: %(default)s)")
    add("--prompt", default="", metavar="TEXT", help="put this in front of each sentence")
    add("--batch-size", type=options.whole_number, default=32, metavar="N", help="default: 32")
    add("--beams", type=options.whole_number, metavar="N", help="default: the model's own")
    add("--device", metavar="D", help="cpu, cuda, cuda:N or mps (default: the best present)")
    options.add_labelled(add)


def _download(arguments: argparse.Namespace) -> int:
    from bipol_metric.mab.download import download

    files = download(arguments.out, arguments.lang, arguments.url)
    print(printable(f"{arguments.out} holds {', '.join(path.name for path in files)}."))
    print(
        printable(
            f"Next: bipol dataset prepare {arguments.out} --lang {arguments.lang} --out FOLDER"
        )
    )
    return 0


def _prepare(arguments: argparse.Namespace) -> int:
    from bipol_metric.mab.prepare import prepare
    from bipol_metric.present.summaries import dataset_summary

    reading = options.labelled_reading(arguments)
    manifest = prepare(arguments.source, arguments.out, arguments.lang, reading)
    print(dataset_summary(manifest, arguments.out, like_paper=True))
    return 0


def _build(arguments: argparse.Namespace) -> int:
    from bipol_metric.mab.build import build
    from bipol_metric.present.summaries import dataset_summary

    manifest = build(arguments.civil_comments, arguments.sbic, arguments.out, arguments.cut)
    print(dataset_summary(manifest, arguments.out, like_paper=True))
    return 0


def _translate(arguments: argparse.Namespace) -> int:
    require_extra("train", "Translating", "torch", "transformers")
    from bipol_metric.mab.translate import translate
    from bipol_metric.mab.translator import Translation
    from bipol_metric.present.summaries import dataset_summary

    how = Translation(**options.given(arguments, Translation))
    reading = options.labelled_reading(arguments)
    manifest = translate(arguments.source, arguments.out, arguments.lang, reading, how)
    print(dataset_summary(manifest, arguments.out, like_paper=False))
    return 0


def _check(arguments: argparse.Namespace) -> int:
    require_extra("train", "Checking a translation", "torch", "transformers", "sacrebleu")
    from bipol_metric.mab.back_translation import check_translation
    from bipol_metric.mab.translator import Translation

    how = Translation(**options.given(arguments, Translation))
    datasets, draw = (arguments.original, arguments.translated), (arguments.sample, arguments.seed)
    reading = options.labelled_reading(arguments)
    print(printable(check_translation(*datasets, arguments.out, *draw, reading, how)))
    return 0
