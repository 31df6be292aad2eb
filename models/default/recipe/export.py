"""From a trained network to int8 graphs and a tokenizer that need no torch."""

import copy
import json
import re
import tempfile
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor

from bipol_metric.classifiers.builtin import encoder, onnx

from .examples import Stage
from .folder import DataFolder
from .network import MAX_TOKENS, PROMPT_TOKENS, ROLES, Network

VOCABULARY_SIZE = 56_000  # keeps the lower graph under 45 MB
SPECIAL_TOKENS = 4  # <s>, <pad>, </s> and <unk> open the vocabulary
# Latin letters and marks, punctuation, currency and symbols. Emoji are read by their names.
_KEPT_CHARACTER = re.compile("▁?[\u0020-\u024f\u2000-\u20cf]")
_ENGLISH_OR_SWEDISH_LETTERS = re.compile("▁?[a-zåäöé]+")


class _Lower(torch.nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, ids: Tensor, roles: Tensor) -> tuple[Tensor, Tensor]:
        states = self.network.lower(self.network.embed(ids), roles, None)
        return self.network.mab(states, roles, None)[:, 0], states


class _Upper(_Lower):
    def forward(self, states: Tensor, roles: Tensor) -> tuple[Tensor, Tensor]:
        logit, targets, _ = self.network.prejudice(self.network.upper(states, None), roles, None)
        return logit, targets


def corpus(data: DataFolder, stages: list[Stage]) -> Iterator[str]:
    """What the network was trained on, and more Swedish than that."""
    for example in (example for stage in stages for example in stage.examples):
        yield from (example.text, example.twin.text if example.twin else "")
    for name in ("swedish/parallel", "swedish/dictionary"):
        yield from map(str.lower, data.texts(name, "sv"))


def export(trained: Network, corpus: Iterable[str], folder: Path) -> dict[str, Any]:
    """Returns the manifest's entry. `corpus` decides the vocabulary that is kept."""
    folder.mkdir(parents=True, exist_ok=True)
    full = trained.tokenizer.backend_tokenizer
    full.no_truncation()
    full.no_padding()
    spec = json.loads(full.to_str())
    kept = _choose_vocabulary(full, spec["model"]["vocab"], corpus)
    _pruned_tokenizer(spec, kept).save(str(folder / onnx.TOKENIZER), pretty=False)

    network = copy.deepcopy(trained)
    network.words.weight = torch.nn.Parameter(network.words.weight[kept])
    for linear in network.linear_parts():
        linear.rounded = None
    ids = torch.zeros((1, 8), dtype=torch.int64)
    states = network.words(ids)
    lower, upper = folder / encoder.LOWER, folder / encoder.UPPER
    _write_graph(_Lower(network), {"ids": ids, "roles": ids.clone()}, ["logit", "states"], lower)
    _write_graph(_Upper(network), {"states": states, "roles": ids}, ["logit", "targets"], upper)
    return {
        "window": MAX_TOKENS - 2,
        "prompt_window": PROMPT_TOKENS - 1,
        "start_token": full.token_to_id("<s>"),
        "end_token": full.token_to_id("</s>"),
        "roles": list(ROLES),
    }


def _choose_vocabulary(full: Tokenizer, pieces: list[Any], corpus: Iterable[str]) -> list[int]:
    """Pieces in use and single characters, then the likeliest of the other Latin pieces."""
    kept = set(range(SPECIAL_TOKENS))
    kept.update(full.encode(" ".join({word for text in corpus for word in text.split()})).ids)
    kept.update(
        index for index, (piece, _) in enumerate(pieces) if _KEPT_CHARACTER.fullmatch(piece)
    )
    spare = [
        index
        for index, (piece, _) in enumerate(pieces)
        if index not in kept and _ENGLISH_OR_SWEDISH_LETTERS.fullmatch(piece)
    ]
    spare.sort(key=lambda index: -pieces[index][1])
    return sorted([*kept, *spare[: max(0, VOCABULARY_SIZE - len(kept))]])


def _pruned_tokenizer(spec: dict[str, Any], kept: list[int]) -> Tokenizer:
    pieces = [spec["model"]["vocab"][index] for index in kept]
    # No word holds a space, so a text's literal "</s>" can never become the control token.
    pieces[:SPECIAL_TOKENS] = [[f" {piece}", score] for piece, score in pieces[:SPECIAL_TOKENS]]
    model = {**spec["model"], "vocab": pieces}
    return Tokenizer.from_str(
        json.dumps({**spec, "model": model, "added_tokens": [], "post_processor": None})
    )


def _write_graph(
    module: torch.nn.Module, inputs: dict[str, Tensor], outputs: list[str], path: Path
) -> None:
    import onnx as graphs
    from onnxruntime.quantization import QuantType, quantize_dynamic

    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"):
        full_precision = Path(scratch, "fp32.onnx")
        torch.onnx.export(
            module.eval(),
            tuple(inputs.values()),
            full_precision,
            input_names=list(inputs),
            output_names=outputs,
            dynamic_axes={name: {1: "tokens"} for name in inputs},
            opset_version=17,
            dynamo=False,
        )
        # The small parts cost no time, and rounding them would only add noise.
        nodes = graphs.load(full_precision).graph.node
        small = [node.name for node in nodes if re.search("/(roles|target_attention)/", node.name)]
        # The reduced range keeps sums from saturating on CPUs without VNNI.
        quantize_dynamic(
            full_precision,
            path,
            op_types_to_quantize=["MatMul", "Gather"],
            nodes_to_exclude=small,
            per_channel=True,
            reduce_range=True,
            weight_type=QuantType.QInt8,
        )
