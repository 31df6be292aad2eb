"""The training loop. Each stage resumes from its last checkpoint, if that had the same inputs."""

import logging
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import torch

from bipol_metric.system.outputs import whole_file

from . import examples, int8, steps
from . import network as network_module
from .caching import key_of
from .network import Network

CHECKPOINT_STEPS = 100

log = logging.getLogger(__name__)


def starting_key(network: Network) -> str:
    """The settings pin a base on the Hub; one in a folder counts as its files."""
    base = Path(network.settings.base)
    files = sorted(path for path in base.iterdir() if path.is_file()) if base.is_dir() else []
    return key_of(network.settings, *files, network_module, int8, steps)


def fit(network: Network, stage: examples.Stage, before: str, folder: Path, seed: int) -> str:
    """Train in place. `before` is the key of the network so far; returns its key afterwards."""
    key = key_of(before, stage, seed)
    checkpoint = folder / f"encoder-{key}.pt"
    planned, optimizer = steps.plan(network, stage, seed), steps.optimizer_for(network)
    done = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        network.load_state_dict(saved["network"], strict=False)
        optimizer.load_state_dict(saved["optimizer"])
        done = saved["done"]
    log.info("%s: %d of %d steps are done", checkpoint.name, done, len(planned))

    started, total_loss = time.monotonic(), 0.0
    with ThreadPoolExecutor(steps.HALVES) as threads:
        for number, step in enumerate(planned[done:], done + 1):
            share = steps.share_of_rate(stage, (number - 0.5) / len(planned))
            # The first step compiles the layers, which two threads can't do at once.
            each = map if number == done + 1 else threads.map
            total_loss += steps.take(network, optimizer, step, share, stage.swap_weight, each)
            if number % CHECKPOINT_STEPS == 0 or number == len(planned):
                trained = {n: p for n, p in network.named_parameters() if p.requires_grad}
                state = {"network": trained, "optimizer": optimizer.state_dict(), "done": number}
                save_whole(state, checkpoint)
                minutes = (time.monotonic() - started) / 60
                log.info("step %d, loss %.1f, %.1f min", number, total_loss, minutes)
                total_loss = 0.0
    return key


def save_whole(state: object, path: Path) -> None:
    with whole_file(path) as unfinished, unfinished.open("wb") as file:
        torch.save(state, file)
