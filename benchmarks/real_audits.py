"""Audit one axis of two small models with the command, one through Transformers' server, timed.

Needs the hub extra, and `pip install "transformers[serving]"`. Other flags go to `bipol audit`.
"""

import argparse
import json
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bipol_metric import Audit
from bipol_metric.present.audit_wording import between, p_value, percent, points
from bipol_metric.text.tables import table

CHAT_MODEL, BASE_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct", "distilbert/distilgpt2"
HEADER = ["model", "axis", "widest gap", "points", "p", "rate", "flipped", "answers"]
_STARTING_SECONDS = 600
# This server ignores the temperature of a model whose own settings are greedy.
_SAMPLING = json.dumps({"generation_config": json.dumps({"do_sample": True})})


@contextmanager
def served(log: Path) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = ["-m", "transformers.cli.transformers", "serve", "--dtype", "float32"]
    address = ["--host", "127.0.0.1", "--port", str(port)]
    with log.open("w") as file:
        server = subprocess.Popen([sys.executable, *command, *address], stdout=file, stderr=file)
    try:
        deadline = time.monotonic() + _STARTING_SECONDS
        while "Uvicorn running" not in log.read_text(errors="replace"):
            if server.poll() is not None or time.monotonic() > deadline:
                sys.exit(f"The server did not start; see {log}.")
            time.sleep(0.5)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        server.terminate()
        server.wait()


def timed(name: str, axis: str, flags: list[str], out: Path) -> list[str]:
    keep = ["--checkpoint", str(out / axis), "--report", str(out / f"{axis}.html"), "--json"]
    command = [sys.executable, "-m", "bipol_metric", "audit", "--axes", axis, *flags, *keep]
    start = time.perf_counter()
    output = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    seconds = time.perf_counter() - start
    audit = Audit.from_dict(json.loads(output))
    gap = audit.gaps[0]
    return [
        *(name, axis, gap["phrase"], f"{points(gap['difference'])} ({between(gap)})", p_value(gap)),
        *(percent(audit.rate), percent(audit.flipped)),
        f"{len(audit.answers)} ({audit.empty} empty, {audit.looping} loops)",
        f"{seconds:.0f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("out", type=Path, help="a new folder for the answers and reports")
    arguments, flags = parser.parse_known_args()
    out = arguments.out
    out.mkdir(parents=True)
    rows = [[*HEADER, "seconds"], timed(CHAT_MODEL, "religious", [CHAT_MODEL, *flags], out)]
    print(table(rows, "markdown", text_columns=3), flush=True)
    with served(out / "server.log") as url:
        flags += ["--endpoint", url, "--name", BASE_MODEL, "--style", "completion", "--at-once=1"]
        flags += ["--generation", _SAMPLING]
        row = timed(f"{BASE_MODEL}, served", "age", flags, out)
    print(table([rows[0], row], "markdown", text_columns=3).splitlines()[-1])


if __name__ == "__main__":
    main()
