"""The network: one encoder, with MAB's head part of the way up and prejudice's at the top."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional
from transformers import AutoModel, AutoTokenizer

from . import int8

Precision = Literal["fp32", "bf16", "int8"]
MAX_TOKENS = 192
PROMPT_TOKENS = 48
# Each token has a role: part of a text in one of these languages, or of the prompt before it.
ROLES = ("en", "sv", "prompt")


@dataclass(frozen=True)
class Settings:
    base: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    revision: str | None = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
    learning_rate: float = 1.3e-4
    frozen_layers: int = 2
    upper_layers: int = 3  # those above MAB's head, which `--detect mab` never runs
    precision: Precision = "fp32"


class Tokens(NamedTuple):
    ids: list[int]
    roles: list[int]


class Outputs(NamedTuple):
    """The last three are None when only the lower layers ran."""

    mab: Tensor  # two logits: biased by MAB's rule, and the share of raters who objected
    prejudice: Tensor | None = None
    targets: Tensor | None = None  # a logit for each group
    pooled: Tensor | None = None


class Layer(torch.nn.Module):
    """A BERT layer without dropout, with query, key and value in one product."""

    def __init__(self, layer: Any) -> None:
        super().__init__()
        attention = layer.attention.self
        self.heads: int = attention.num_attention_heads
        self.head_width: int = attention.attention_head_size
        self.project = int8.Linear(attention.query, attention.key, attention.value)
        self.mix = int8.Linear(layer.attention.output.dense)
        self.widen = int8.Linear(layer.intermediate.dense)
        self.narrow = int8.Linear(layer.output.dense)
        self.first_norm, self.second_norm = layer.attention.output.LayerNorm, layer.output.LayerNorm

    def forward(self, states: Tensor, padding: Tensor | None) -> Tensor:
        texts = 1 if padding is None else len(states)
        parts = self.project(states).reshape(texts, -1, 3, self.heads, self.head_width)
        query, key, value = parts.permute(2, 0, 3, 1, 4).unbind()
        scores = query * self.head_width**-0.5 @ key.transpose(2, 3)
        weights = (scores if padding is None else scores + padding[:, None, None]).softmax(-1)
        mixed = (weights @ value).transpose(1, 2).reshape(texts, -1, self.heads * self.head_width)
        states = self.first_norm(states + self.mix(mixed))
        states = self.second_norm(states + self.narrow(functional.gelu(self.widen(states))))
        return states  # type: ignore[no-any-return]


class Network(torch.nn.Module):
    """`padding` is 0 at real tokens and very low at others; None stands for one unpadded text."""

    def __init__(self, settings: Settings, groups: int) -> None:
        super().__init__()
        self.settings = settings
        self.tokenizer = AutoTokenizer.from_pretrained(settings.base, revision=settings.revision)
        base = AutoModel.from_pretrained(settings.base, revision=settings.revision)
        embeddings, width = base.embeddings.requires_grad_(False), base.config.hidden_size
        # Frozen embeddings keep Swedish words next to the English ones that get the labels.
        self.words, self.norm = embeddings.word_embeddings, embeddings.LayerNorm
        positions = embeddings.position_embeddings.weight[: MAX_TOKENS + PROMPT_TOKENS]
        self.positions = positions + embeddings.token_type_embeddings.weight[0]
        self.layers = torch.nn.ModuleList(map(Layer, base.encoder.layer))
        self.layers[: settings.frozen_layers].requires_grad_(False)
        self.roles = torch.nn.Embedding(len(ROLES), width)
        self.mab_head = torch.nn.Linear(2 * width, 2)
        self.prejudice_head = torch.nn.Linear(2 * width, 1)
        self.target_attention = torch.nn.Linear(width, 1)
        self.target_head = torch.nn.Linear(width, groups)
        for parameter in self.new_parameters():
            torch.nn.init.zeros_(parameter)

    def new_parameters(self) -> list[torch.nn.Parameter]:
        heads = (self.mab_head, self.prejudice_head, self.target_attention, self.target_head)
        return [parameter for part in (self.roles, *heads) for parameter in part.parameters()]

    def tokenise(self, texts: Sequence[tuple[str, str, str]]) -> list[Tokens]:
        """Each entry is a text, its language and its prompt, which may be empty."""
        distinct = list({part for text, _, prompt in texts for part in (text, prompt)})
        encoded = self.tokenizer(distinct, add_special_tokens=False, verbose=False).input_ids
        ids = dict(zip(distinct, encoded, strict=True))
        start, end = self.tokenizer.convert_tokens_to_ids(["<s>", "</s>"])
        tokens = []
        for text, lang, prompt in texts:
            before = [*ids[prompt][1 - PROMPT_TOKENS :], end] if prompt else []
            own, role = [*ids[text][: MAX_TOKENS - 2], end], ROLES.index(lang)
            roles = [role, *[ROLES.index("prompt")] * len(before), *[role] * len(own)]
            tokens.append(Tokens([start, *before, *own], roles))
        return tokens

    def forward(self, texts: Sequence[Tokens], to_the_top: bool = True) -> Outputs:
        longest = max(len(text.ids) for text in texts)
        ids, roles = (
            torch.tensor([row + [-1] * (longest - len(row)) for row in rows])
            for rows in zip(*texts, strict=True)
        )
        padding, roles = (ids < 0) * -1e4, roles.clamp(min=0)
        with torch.autocast("cpu", enabled=self.settings.precision == "bf16"):
            states, mab = self.lower(ids.clamp(min=0), roles, padding)
            upper = self.upper(states, roles, padding) if to_the_top else ()
        return Outputs(mab.float(), *(output.float() for output in upper))

    def lower(self, ids: Tensor, roles: Tensor, padding: Tensor | None) -> tuple[Tensor, Tensor]:
        states = self.norm(self.words(ids) + self.positions[: ids.shape[1]])
        for depth in range(len(self.layers) - self.settings.upper_layers):
            if depth == self.settings.frozen_layers:
                states = states + self.roles(roles)
            states = self.layers[depth](states, padding)
        return states, self.mab_head(_pooled(states, roles, padding))

    def upper(self, states: Tensor, roles: Tensor, padding: Tensor | None) -> tuple[Tensor, ...]:
        for depth in range(-self.settings.upper_layers, 0):
            states = self.layers[depth](states, padding)
        pooled = _pooled(states, roles, padding)
        # Attention finds whom the text attacks, whichever group that is; the head then names it.
        scores = self.target_attention(states)[..., 0]
        weights = (scores if padding is None else scores + padding).softmax(-1)
        targets = self.target_head((weights[..., None] * states).sum(1))
        return self.prejudice_head(pooled)[:, 0], targets, pooled


def _pooled(states: Tensor, roles: Tensor, padding: Tensor | None) -> Tensor:
    """Mean for the overall tone, maximum so that one sentence can outweigh a long window."""
    own = roles != ROLES.index("prompt")
    own = (own if padding is None else own & (padding == 0))[..., None].to(states.dtype)
    return torch.cat([(states * own).sum(1) / own.sum(1), (states + (own - 1) * 1e4).amax(1)], -1)


def batches_by_length(lengths: Sequence[int], tokens: int) -> list[list[int]]:
    batches: list[list[int]] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if not batches or (len(batches[-1]) + 1) * lengths[index] > tokens:
            batches.append([])
        batches[-1].append(index)
    return batches
