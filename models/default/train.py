"""Train both built-in models and export them. Rerun the same command to resume."""

import argparse
import logging
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import get_args

import numpy as np
import torch
from recipe import (
    calibrate,
    export,
    fit,
    groups,
    held_out,
    manifest,
    mixture,
    sources,
    steadying,
    steps,
    tables,
)
from recipe.folder import DataFolder
from recipe.network import Network, Precision, Settings

from bipol_metric.classifiers.builtin.classifier import TABLES

log = logging.getLogger("recipe")


def parse(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--out", type=Path, required=True, help="for the checkpoints and the exported weights")
    add("--data", type=Path, help="a data folder as on the card (default: download the sources)")
    add("--base", help="another BERT encoder with XLM-R's tokenizer")
    add("--precision", choices=get_args(Precision), default="fp32", help="of the training products")
    add("--bf16", action="store_const", dest="precision", const="bf16", help="--precision bf16")
    add("--scale", type=float, default=1.0, help="the share of the rows to use, for a trial")
    add("--seed", type=int, default=0)
    for unused in ("--teacher", "--previous"):
        add(unused, help="has no effect: the recipe learns from no other model")
    return parser.parse_args(argv)


def main(argv: Sequence[str] | None = None) -> None:
    arguments = parse(argv)
    logging.basicConfig(format="%(asctime)s %(message)s")
    log.setLevel(logging.INFO)
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    if arguments.teacher or arguments.previous:
        log.warning("--teacher and --previous have no effect.")
    out, seed, scale = arguments.out, arguments.seed, arguments.scale
    out.mkdir(parents=True, exist_ok=True)
    data = DataFolder(arguments.data or out / "data", cache=out)
    if arguments.data is None and data.missing():
        sources.build_data_folder(data.path, seed)
    if missing := data.missing():
        raise SystemExit(f"{data.path} lacks {', '.join(missing)}")

    settings = Settings(precision=arguments.precision)
    if arguments.base:
        settings = replace(settings, base=arguments.base, revision=None)
    torch.set_num_threads(max(1, torch.get_num_threads() // steps.HALVES))
    network = Network(settings, len(groups.NAMES))
    stages = [mixture.first_stage(data, seed, scale)]
    key = fit.fit(network, stages[0], fit.starting_key(network), out, seed)
    word_tables = tables.build(network, key, data, out, seed, scale)
    for turn in mixture.LATER_RATES:
        stages.append(mixture.later_stage(data, seed, scale, turn))
        key = fit.fit(network, stages[-1], key, out, seed)
    stages.append(mixture.closing_stage(data, seed, scale, stages[1:]))
    key = fit.fit(network, stages[-1], key, out, seed)
    stages.append(steadying.stage(data, seed, scale))
    fit.fit(network, stages[-1], key, out, seed)

    shape = export.export(network, export.corpus(data, stages), out / "default")
    for folder, encoder in ((out / "fast", None), (out / "default", shape)):
        folder.mkdir(exist_ok=True)
        for detect, arrays in word_tables.items():
            np.savez_compressed(folder / TABLES[detect], **arrays)
        manifest.write(folder, manifest.uncalibrated(encoder))
        if all(map(data.has, held_out.TABLES)):
            calibrate.calibrate(folder, data)
        else:
            log.warning("%s is not calibrated, since the data has no held-out sets.", folder)


if __name__ == "__main__":
    main()
