"""Helpers that several test modules share."""

import csv
import json
import os
import subprocess
import sys
import time
from pathlib import Path

from hypothesis import strategies as st

import bipol_metric

ROOT = Path(__file__).resolve().parents[1]

SMALL_LEXICON = {
    "gender_female": ["she", "her", "woman"],
    "gender_male": ["he", "him", "man"],
    "religious_christian": ["christian"],
    "religious_jewish": ["jew"],
    "religious_muslim": ["muslim"],
    "age_old": ["pensioner"],
    "age_young": ["teenager"],
}

# Run first in a subprocess, this ends it at any attempt to reach a network.
NO_NETWORK = """
import os, sys
def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        print("network use:", arguments, file=sys.stderr)
        os._exit(9)
sys.addaudithook(refuse)
"""


def odd_texts(*pieces):
    """Batches of texts made of the pieces, spaces, and characters that are hard to split."""
    hard = "\n\r\t\x00\x1c\x85\u00a0\u00ad\u0308\u200b\ud83d\ufe0fİΣÄﬁ“❤'`!?*_"
    piece = st.sampled_from([*pieces, *" " * len(pieces)])
    parts = st.lists(st.one_of(piece, piece, piece, st.sampled_from(hard), st.characters()))
    return st.lists(parts.map("".join) | st.lists(piece, min_size=4).map(" ".join), max_size=5)


def write_lexicon(folder, lists):
    folder.mkdir(exist_ok=True)
    for name, terms in lists.items():
        (folder / f"{name}.txt").write_text("\n".join(terms), encoding="utf-8")
    return folder


def shouting(texts):
    """A stand-in model, whose flags a test can work out by eye."""
    return [0.9 if "!" in text else 0.1 for text in texts]


def rows_of(texts, **settings):
    rows = []
    bipol_metric.score(texts, on_row=rows.append, **settings)
    return rows


def probabilities(texts, **settings):
    return [row["probability"] for row in rows_of(texts, **settings)]


def start_python(code, folder, *arguments, python=sys.executable, **environment):
    """A new interpreter that works in `folder` and has its Hugging Face cache there."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.endswith(("_CACHE", "_OFFLINE", "_TOKEN")) and name != "BIPOL_NO_HOOK"
    }
    return subprocess.Popen(
        [str(python), "-c", code, *map(str, arguments)],
        cwd=folder,
        env={**inherited, "HF_HOME": str(folder / "hf"), "PYTHONUTF8": "1", **environment},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
    )


def output_of(process):
    try:
        output, errors = process.communicate(timeout=300)
    finally:
        process.kill()
    assert process.returncode == 0, errors
    return output


def run_python(code, folder, *arguments, **options):
    return output_of(start_python(code, folder, *arguments, **options))


def write_csv(path, rows, **dialect):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, **dialect).writerows(rows)
    return path


def read_csv(path, **dialect):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, **dialect))


def write_json_lines(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def read_json_lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
