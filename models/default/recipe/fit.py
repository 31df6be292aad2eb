"""The training loop, which resumes from its last checkpoint."""

import logging
import random
import time
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import torch
from torch.nn import functional
from transformers import get_linear_schedule_with_warmup

from bipol_metric.system.outputs import whole_file

from .examples import Example
from .mixture import Stage
from .network import OUTPUTS, Network, Settings, batches_by_length

BATCH_TOKENS = 520
BATCHES_PER_STEP = 3  # of unlike lengths, since length gives away a row's source
LAYER_DECAY = 0.9
CHECKPOINT_STEPS = 100
ALIGNMENT_WEIGHT = 0.3
HINT_WEIGHT = 0.5

log = logging.getLogger(__name__)
Row = TypeVar("Row")
Loss = Callable[[], torch.Tensor]


def fit(
    stages: list[Stage],
    settings: Settings,
    checkpoint: Path,
    seed: int,
    start: Network | None = None,
) -> Network:
    torch.manual_seed(seed)
    network = Network(settings).train()
    if start is not None:
        network.load_state_dict(start.state_dict())
    steps = _plan_steps(network, stages, random.Random(seed))
    optimizer = torch.optim.AdamW(_parameter_groups(network), weight_decay=0.01, fused=True)
    schedule = get_linear_schedule_with_warmup(optimizer, len(steps) // 20, len(steps))
    parts = {"network": network, "optimizer": optimizer, "schedule": schedule}
    plan = {**asdict(settings), "seed": seed, "steps": len(steps)}

    done = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        if saved["plan"] != plan:
            raise ValueError(f"{checkpoint} is from other data or settings; use a new folder.")
        for name, part in parts.items():
            part.load_state_dict(saved[name])
        done = saved["done"]

    started, total_loss = time.monotonic(), 0.0
    for number, step in enumerate(steps[done:], done + 1):
        for compute_loss in step:
            loss = compute_loss() / 32
            loss.backward()  # type: ignore[no-untyped-call]
            total_loss += loss.item()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        if number % CHECKPOINT_STEPS == 0 or number == len(steps):
            state = {name: part.state_dict() for name, part in parts.items()}
            save_whole({**state, "plan": plan, "done": number}, checkpoint)
            minutes = (time.monotonic() - started) / 60
            log.info("step %d/%d, loss %.1f, %.1f min", number, len(steps), total_loss, minutes)
            total_loss = 0.0
    return network.eval()


def save_whole(state: object, path: Path) -> None:
    with whole_file(path) as unfinished, unfinished.open("wb") as file:
        torch.save(state, file)


def _parameter_groups(network: Network) -> list[dict[str, Any]]:
    rate = network.settings.learning_rate
    layers = enumerate(reversed(network.encoder.encoder.layer))
    return [
        {"params": [*network.head.parameters(), *network.hint.parameters()], "lr": 5 * rate},
        *({"params": layer.parameters(), "lr": rate * LAYER_DECAY**at} for at, layer in layers),
    ]


def _plan_steps(network: Network, stages: list[Stage], rng: random.Random) -> list[list[Loss]]:
    def batched(rows: list[Row], text: Callable[[Row], str]) -> list[list[Row]]:
        rows = rng.sample(rows, len(rows))
        lengths = network.lengths([text(row) for row in rows]) if rows else []
        return [[rows[at] for at in batch] for batch in batches_by_length(lengths, BATCH_TOKENS)]

    losses: list[Loss] = []
    for stage in stages:
        examples = batched(stage.examples, lambda example: example.text)
        pairs = batched(stage.pairs, lambda pair: pair[1])
        batches: list[Loss] = [partial(_label_loss, network, batch) for batch in examples]
        batches += [partial(_alignment_loss, network, batch) for batch in pairs]
        rng.shuffle(batches)
        losses += batches
    return [losses[at : at + BATCHES_PER_STEP] for at in range(0, len(losses), BATCHES_PER_STEP)]


def _label_loss(network: Network, batch: list[Example]) -> torch.Tensor:
    pooled = network([example.text for example in batch])
    values = [[getattr(example, output) for output in OUTPUTS] for example in batch]
    known = torch.tensor([[value is not None for value in row] for row in values])
    targets = torch.tensor([[value or 0.0 for value in row] for row in values])
    weights = known * torch.tensor([[example.weight] for example in batch])
    loss = functional.binary_cross_entropy_with_logits(
        network.head(pooled), targets, weights, reduction="sum"
    )
    if hinted := [at for at, example in enumerate(batch) if example.hint]:
        errors = network.hint(pooled[hinted]) - torch.tensor([batch[at].hint for at in hinted])
        loss = loss + HINT_WEIGHT * errors.square().mean(-1).sum()
    return loss


def _alignment_loss(network: Network, batch: list[tuple[str, str]]) -> torch.Tensor:
    with torch.no_grad():
        english = network([pair[0] for pair in batch])
        targets = network.head(english).sigmoid()
    swedish = network([pair[1] for pair in batch])
    flags = functional.binary_cross_entropy_with_logits(
        network.head(swedish), targets, reduction="sum"
    )
    distance: torch.Tensor = (swedish - english).square().mean(-1).sum()
    return ALIGNMENT_WEIGHT * (flags + 2 * distance)
