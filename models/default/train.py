"""Train both built-in classifiers and export them. Rerun the same command to resume."""

import argparse
import json
import logging
import os
import shutil
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from recipe import answers, export, fit, mixture, network, sources, table_fit, table_rows, teacher

from bipol_metric.classifiers.builtin import word_table
from bipol_metric.classifiers.builtin.classifier import MANIFEST

# The encoder joins in between these probabilities, and for texts of up to `short` characters.
CASCADE = {"low": 0.25, "high": 0.9, "short": 100, "encoder_weight": 0.7}


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--out", type=Path, required=True, help="for the checkpoints and the exported weights")
    add("--data", type=Path, help="a data folder as on the card (default: download the sources)")
    add("--base", default=network.STUDENT.base, help="a BERT encoder with XLM-R's tokenizer")
    add("--teacher", default=network.TEACHER.base, help="an English BERT or RoBERTa encoder")
    add("--previous", type=Path, help="an earlier `default` folder, as a second teacher")
    add("--bf16", action="store_true", help="over twice as fast on a CPU with bf16 instructions")
    add("--scale", type=float, default=1.0, help="the share of the rows to use, for a trial")
    add("--seed", type=int, default=0)
    arguments = parser.parse_args(argv)
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("recipe").setLevel(logging.INFO)
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

    data = arguments.data or arguments.out / "data"
    if arguments.data is None and mixture.missing_tables(data):
        sources.build_data_folder(data, arguments.seed)
    if missing := mixture.missing_tables(data):
        parser.error(f"{data} lacks {', '.join(missing)}")
    out, seed, scale, bf16 = arguments.out, arguments.seed, arguments.scale, arguments.bf16
    out.mkdir(parents=True, exist_ok=True)

    previous = None
    if arguments.previous:
        manifest = json.loads((arguments.previous / MANIFEST).read_bytes())
        shape = manifest["parts"]["encoder"]
        previous = answers.remembering(arguments.previous, shape, out / "previous.json")
    settings = replace(network.TEACHER, base=arguments.teacher, bf16=bf16)
    larger = fit.fit(teacher.build_stages(data, seed, scale), settings, out / "teacher.pt", seed)
    rows = teacher.choose_rows(data, seed, scale)
    taught = teacher.label(larger, rows, out / "labelled.pt", previous)

    stages = mixture.build_stages(data, taught, seed, scale)
    settings = replace(network.STUDENT, base=arguments.base, bf16=bf16)
    student = fit.fit(stages, settings, out / "student.pt", seed)
    if previous is not None:
        mentions = mixture.build_mention_stage(data, stages[-1], previous, seed, scale)
        settings = replace(settings, learning_rate=settings.learning_rate / 3)
        student = fit.fit([mentions], settings, out / "mentions.pt", seed, start=student)
    default, fast = out / "default", out / "fast"
    shape = export.export(student, mixture.vocabulary_texts(data, stages), default)

    encoder = answers.remembering(default, shape, out / "answers.json")
    answered = table_rows.ask_encoder(data, encoder, seed, scale)
    words = table_rows.vocabulary(data)
    features, salience = table_fit.word_features(student, words)
    vocabulary = word_table.Vocabulary(words, salience.half().tolist())
    epoch_rows = partial(table_rows.examples, data, taught, answered, scale=scale)
    table = table_fit.fit(vocabulary, features, epoch_rows, seed)

    fast.mkdir(exist_ok=True)
    table_fit.export(table, words, salience, fast / word_table.TABLE)
    shutil.copy(fast / word_table.TABLE, default)
    export.write_manifest(fast, {"table": {}})
    export.write_manifest(default, {"table": {}, "encoder": shape, "cascade": CASCADE})


if __name__ == "__main__":
    main()
