"""What training computes: the batches of each step, their loss and the update."""

import random
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from .examples import Example, Stage
from .network import Network, Outputs, Tokens, batches_by_length

BATCH_TOKENS = 480
# Each half has a thread. Its batches are of unlike lengths, since length gives away the source.
HALVES, BATCHES_PER_HALF = 2, 3
LAYER_DECAY = 0.92
TARGET_WEIGHT, TRANSLATION_WEIGHT, ALIGNMENT_WEIGHT = 0.25, 0.08, 0.5
SWAP_LOGIT_WEIGHT, SWAP_PROBABILITY_WEIGHT = 0.15, 1.0

Batch = list[tuple[Example, Tokens]]  # an example's twin comes straight after it


def plan(network: Network, stage: Stage, seed: int) -> list[list[Batch]]:
    rng = random.Random(seed)
    examples = rng.sample(stage.examples, len(stage.examples))
    units = [[example, example.twin] if example.twin else [example] for example in examples]
    inputs = [(example.text, example.lang, example.prompt) for unit in units for example in unit]
    tokens = iter(network.tokenise(inputs))
    kinds: dict[tuple[bool, int], list[Batch]] = {}
    for unit in units:
        kind = (unit[0].prejudice is not None, len(unit))
        kinds.setdefault(kind, []).append([(example, next(tokens)) for example in unit])
    batches: list[Batch] = []
    for (_, size), alike in kinds.items():
        lengths = [size * max(len(tokens.ids) for _, tokens in unit) for unit in alike]
        chosen = batches_by_length(lengths, BATCH_TOKENS)
        batches += [[row for index in batch for row in alike[index]] for batch in chosen]
    rng.shuffle(batches)
    size = HALVES * BATCHES_PER_HALF
    return [batches[at : at + size] for at in range(0, len(batches), size)]


def optimizer_for(network: Network) -> torch.optim.Optimizer:
    rate = network.settings.learning_rate
    trained = enumerate(reversed(network.layers[network.settings.frozen_layers :]))
    groups: list[dict[str, Any]] = [
        {"params": network.new_parameters(), "peak": 8 * rate},
        *({"params": layer.parameters(), "peak": rate * LAYER_DECAY**at} for at, layer in trained),
    ]
    return torch.optim.AdamW(groups, betas=(0.9, 0.99), weight_decay=0.01, fused=True)


def share_of_rate(stage: Stage, progress: float) -> float:
    first, last = stage.rates
    return min(1.0, progress / 0.04) * (first + (last - first) * progress)


def take(
    network: Network,
    optimizer: torch.optim.Optimizer,
    step: list[Batch],
    share: float,
    swap_weight: float,
    each: Callable[..., Any],
) -> float:
    """Update the network and return the loss. Whole halves keep two cores busier than layers do."""
    parameters = [parameter for parameter in network.parameters() if parameter.requires_grad]
    network.round_weights(each)

    def gradients(half: list[Batch]) -> tuple[float, Sequence[Tensor | None]]:
        half = sorted(half, key=_is_for_mab_alone)
        to_the_top = len(half) - sum(map(_is_for_mab_alone, half))
        outputs = network([[tokens for _, tokens in batch] for batch in half], to_the_top)
        loss = torch.stack(list(map(partial(_loss, swap_weight), outputs, half))).sum() / 64
        return loss.item(), torch.autograd.grad(loss, parameters, allow_unused=True)

    halves = [step[at::HALVES] for at in range(min(HALVES, len(step)))]
    losses, parts = zip(*each(gradients, halves), strict=True)
    for parameter, *of_halves in zip(parameters, *parts, strict=True):
        first, *others = [part for part in of_halves if part is not None] or [None]
        parameter.grad = None if first is None else sum(others, first).contiguous()
    torch.nn.utils.clip_grad_norm_(parameters, 2.0)
    for group in optimizer.param_groups:
        group["lr"] = share * group["peak"]
    optimizer.step()
    return float(sum(losses))


def _is_for_mab_alone(batch: Batch) -> bool:
    return batch[0][0].prejudice is None


def _loss(swap_weight: float, outputs: Outputs, batch: Batch) -> Tensor:
    examples = [example for example, _ in batch]
    loss = _cross_entropy(outputs.mab[:, 0], examples, "biased", "mab_weight")
    loss = loss + _cross_entropy(outputs.mab[:, 1], examples, "severity", "mab_weight")
    if outputs.prejudice is not None and outputs.targets is not None:
        loss = loss + _cross_entropy(outputs.prejudice, examples, "prejudice", "weight")
        attacked = [example.attacked for example in examples]
        loss = loss + TARGET_WEIGHT * target_loss(outputs.targets, attacked)
    return loss + _twin_loss(outputs, examples, swap_weight) if examples[0].twin else loss


def _cross_entropy(logits: Tensor, examples: list[Example], label: str, weight: str) -> Tensor:
    rows = [(getattr(example, label), getattr(example, weight)) for example in examples]
    known = [(0.0, 0.0) if row[0] is None else row for row in rows]
    targets, weights = torch.tensor(known, dtype=torch.float32).T
    return functional.binary_cross_entropy_with_logits(logits, targets, weights, reduction="sum")


def target_loss(logits: Tensor, attacked: Sequence[tuple[int, ...]]) -> Tensor:
    """Any of a row's groups will do. With none known, all do, which costs nothing."""
    ruled_out = torch.zeros_like(logits)
    for row, groups in zip(ruled_out, attacked, strict=True):
        if groups:
            row[:] = -1e4
            row[list(groups)] = 0
    return (logits.logsumexp(1) - (logits + ruled_out).logsumexp(1)).sum()


def swap_loss(first: Tensor, second: Tensor) -> Tensor:
    """For each pair of logits. A gap costs most near the threshold, where it flips a flag."""
    of_logits = functional.smooth_l1_loss(first, second, reduction="none", beta=0.2)
    of_probabilities = (first.sigmoid() - second.sigmoid()).abs()
    return SWAP_LOGIT_WEIGHT * of_logits + SWAP_PROBABILITY_WEIGHT * of_probabilities


def _twin_loss(outputs: Outputs, examples: list[Example], swap_weight: float) -> Tensor:
    heads = [outputs.mab[:, 0], *([] if outputs.prejudice is None else [outputs.prejudice])]
    first, second = torch.stack(heads).unflatten(1, (-1, 2)).unbind(2)  # type: ignore[no-untyped-call]
    pairs = zip(examples[::2], examples[1::2], strict=True)
    translated = torch.tensor([one.lang != other.lang for one, other in pairs])
    gaps = TRANSLATION_WEIGHT * functional.huber_loss(first, second, "none")
    loss = gaps.where(translated, swap_weight * swap_loss(first, second)).sum()
    if outputs.pooled is None:
        return loss
    # A translation is drawn towards its original, where the labels are better.
    distances = (outputs.pooled[1::2] - outputs.pooled[::2].detach()).square().mean(1)
    return loss + ALIGNMENT_WEIGHT * (distances * translated).sum()
