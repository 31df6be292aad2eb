"""From the trained network to a small int8 model folder that needs no torch."""

import json
import re
import tempfile
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer
from torch.nn import functional

from bipol_metric.classifiers.builtin import onnx
from bipol_metric.classifiers.builtin.classifier import FORMAT_VERSION, MANIFEST

from .network import MAX_TOKENS, OUTPUTS, Network

VOCABULARY_SIZE = 56_000  # keeps the graph under 45 MB
SPECIAL_TOKENS = 4  # <s>, <pad>, </s> and <unk> open the vocabulary
# Latin letters and marks, punctuation, currency, symbols and emoji.
_KEPT_CHARACTER = re.compile("▁?[\u0020-\u024f\u2000-\u20cf\u2600-\u27bf\U0001f300-\U0001faff]")
_ENGLISH_OR_SWEDISH_LETTERS = re.compile("▁?[A-Za-zÅÄÖåäöé]+")


class _OneWindow(torch.nn.Module):
    """The network for one unpadded window, written out so that the graph has no masks."""

    def __init__(self, network: Network, kept: list[int]) -> None:
        super().__init__()
        encoder = network.encoder
        self.words = torch.nn.Embedding.from_pretrained(  # type: ignore[no-untyped-call]
            encoder.embeddings.word_embeddings.weight[kept]
        )
        positions = encoder.embeddings.position_embeddings.weight[:MAX_TOKENS]
        self.positions = torch.nn.Parameter(
            positions + encoder.embeddings.token_type_embeddings.weight[0]
        )
        self.norm = encoder.embeddings.LayerNorm
        self.layers = encoder.encoder.layer
        self.heads: int = encoder.config.num_attention_heads
        self.width: int = encoder.config.hidden_size
        self.head = network.head

    def forward(self, input_ids: torch.Tensor) -> torch.Tensor:
        states = self.norm(self.words(input_ids) + self.positions[: input_ids.shape[1]])
        head_width = self.width // self.heads
        for layer in self.layers:
            attention = layer.attention.self
            query, key, value = (
                project(states).reshape(-1, self.heads, head_width).transpose(0, 1)
                for project in (attention.query, attention.key, attention.value)
            )
            weights = (query * head_width**-0.5 @ key.transpose(1, 2)).softmax(-1)
            mixed = (weights @ value).transpose(0, 1).reshape(1, -1, self.width)
            states = layer.attention.output(mixed, states)
            states = layer.output(functional.gelu(layer.intermediate.dense(states)), states)
        logits: torch.Tensor = self.head(torch.cat([states.mean(1), states.amax(1)], dim=-1))
        return logits[:, OUTPUTS.index("biased")].sigmoid()


def export(network: Network, corpus: Iterable[str], folder: Path) -> dict[str, int]:
    """Returns the manifest's entry. `corpus` decides the vocabulary that is kept."""
    folder.mkdir(parents=True, exist_ok=True)
    full = network.tokenizer.backend_tokenizer
    full.no_truncation()
    full.no_padding()
    spec = json.loads(full.to_str())
    kept = _choose_vocabulary(full, spec["model"]["vocab"], corpus)
    _pruned_tokenizer(spec, kept).save(str(folder / onnx.TOKENIZER), pretty=False)
    _write_graph(_OneWindow(network, kept).eval(), folder / onnx.GRAPH)
    return {
        "window": MAX_TOKENS - 2,
        "start_token": full.token_to_id("<s>"),
        "end_token": full.token_to_id("</s>"),
    }


def write_manifest(folder: Path, parts: dict[str, Any]) -> None:
    """benchmarks/quality.py --update fills in the thresholds."""
    manifest = {"format_version": FORMAT_VERSION, "parts": parts, "thresholds": {}}
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")


def _choose_vocabulary(full: Tokenizer, pieces: list[Any], corpus: Iterable[str]) -> list[int]:
    """Pieces in use and single characters, then the likeliest of the other Latin pieces."""
    kept = set(range(SPECIAL_TOKENS))
    for text in corpus:
        kept.update(full.encode(text).ids)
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


def _write_graph(module: _OneWindow, path: Path) -> None:
    from onnxruntime.quantization import QuantType, quantize_dynamic

    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"):
        full_precision = Path(scratch, "fp32.onnx")
        torch.onnx.export(
            module,
            (torch.zeros((1, 8), dtype=torch.int64),),
            full_precision,
            input_names=["input_ids"],
            output_names=["probability"],
            dynamic_axes={"input_ids": {1: "tokens"}},
            opset_version=17,
            dynamo=False,
        )
        # The reduced range keeps sums from saturating on CPUs without VNNI.
        quantize_dynamic(
            full_precision,
            path,
            op_types_to_quantize=["MatMul", "Gather"],
            per_channel=True,
            reduce_range=True,
            weight_type=QuantType.QInt8,
        )
