"""How far the version of ONNX Runtime moves the built-in model's probabilities and its score.

Installs each version into a folder of its own with pip, and compares it with the installed one.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np

from bipol_metric.text.tables import table

HEADER = ["ONNX Runtime", "largest move", "mean move", "flags changed", "corpus level", "bipol"]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__,
        usage="%(prog)s FILE --versions V [V ...] [flags of bipol score, such as --sample N]",
        allow_abbrev=False,
    )
    parser.add_argument("file")
    parser.add_argument("--versions", nargs="+", required=True, metavar="V")
    parser.add_argument("--out", type=Path, default=Path("runs/runtime-drift"))
    arguments, flags = parser.parse_known_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    command = ["score", arguments.file, *flags]

    installed = scored(command, arguments.out, None)
    others = [scored(command, arguments.out, version) for version in arguments.versions]
    lines = [cells(*run, installed[1]) for run in (installed, *others)]
    print(f"{len(installed[1]):,} texts, against the first row's version.\n")
    print(table([HEADER, *lines], "markdown", text_columns=1))


def scored(
    command: list[str], out: Path, version: str | None
) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """The result and the rows, from a process of its own, since each loads one runtime."""
    environment, rows = dict(os.environ), out / f"{version or 'installed'}.jsonl"
    if version is not None:
        folder = out / f"onnxruntime-{version}"
        if not folder.is_dir():
            pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile"]
            subprocess.run([*pip, "--target", folder, f"onnxruntime=={version}"], check=True)
        paths = [str(folder.resolve()), environment.get("PYTHONPATH")]
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
    output = subprocess.check_output(
        [sys.executable, "-m", "bipol_metric", *command, "--json", "--rows", rows], env=environment
    )
    return json.loads(output), [json.loads(line) for line in rows.read_bytes().splitlines()]


def cells(
    result: dict[str, Any], rows: list[dict[str, Any]], reference: list[dict[str, Any]]
) -> list[str]:
    pairs = list(zip(rows, reference, strict=True))
    moves = np.abs([row["probability"] - other["probability"] for row, other in pairs])
    changed = sum(row["flagged"] != other["flagged"] for row, other in pairs)
    return [
        result["model"]["runtime"],
        *(f"{moves.max():.4f}", f"{moves.mean():.5f}", f"{changed:,}"),
        *(f"{result['corpus_level']:.4f}", f"{result['bipol']:.4f}"),
    ]


if __name__ == "__main__":
    main()
