"""The network: one encoder, with MAB's head part of the way up and prejudice's at the top."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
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
# One for each batch, 0 at real tokens and very low at others. None stands for one unpadded text.
Paddings = Sequence[Tensor] | None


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

    def forward(self, states: Tensor, paddings: Paddings) -> Tensor:
        before, after = (Layer.before_attention, Layer.after_attention)
        if self.project.rounded is not None:
            before, after = _compiled(before), _compiled(after)
        parts = before(self, states)
        if paddings is None:
            return after(self, states, self.attend(parts, None))
        mixed = map(self.attend, _unpacked(parts, paddings), paddings)
        return after(self, states, _packed(list(mixed)))

    def before_attention(self, states: Tensor) -> Tensor:
        return self.project(states)  # type: ignore[no-any-return]

    def attend(self, parts: Tensor, padding: Tensor | None) -> Tensor:
        texts = 1 if padding is None else len(parts)
        parts = parts.reshape(texts, -1, 3, self.heads, self.head_width)
        query, key, value = parts.permute(2, 0, 3, 1, 4).unbind()
        scores = query * self.head_width**-0.5 @ key.transpose(2, 3)
        weights = (scores if padding is None else scores + padding[:, None, None]).softmax(-1)
        return (weights @ value).transpose(1, 2).reshape(texts, -1, self.heads * self.head_width)  # type: ignore[no-any-return]

    def after_attention(self, states: Tensor, mixed: Tensor) -> Tensor:
        states = self.first_norm(states + self.mix(mixed))
        states = self.second_norm(states + self.narrow(functional.gelu(self.widen(states))))
        return states  # type: ignore[no-any-return]


class Network(torch.nn.Module):
    """Batches go through the layers end to end, as one row, since large products run sooner."""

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

    def linear_parts(self) -> list[int8.Linear]:
        return [module for module in self.modules() if isinstance(module, int8.Linear)]

    def round_weights(self, each: Callable[..., Any] = map) -> None:
        """Call it whenever the weights have changed."""
        if self.settings.precision == "int8":
            list(each(int8.Linear.round_weights, self.linear_parts()))

    def forward(self, batches: Sequence[Sequence[Tokens]], to_the_top: int) -> list[Outputs]:
        """Only the first `to_the_top` batches go through the upper layers."""
        ids, roles, paddings = zip(*map(_padded, batches), strict=True)
        with torch.autocast("cpu", enabled=self.settings.precision == "bf16"):
            states = self.lower(_packed(list(map(self.embed, ids))), _packed(roles), paddings)
            lower = _unpacked(states, paddings)
            outputs = [[self.mab(*batch)] for batch in zip(lower, roles, paddings, strict=True)]
            if paddings := paddings[:to_the_top]:
                states = self.upper(_packed(lower[:to_the_top]), paddings)
                for at, upper in enumerate(_unpacked(states, paddings)):
                    outputs[at] += self.prejudice(upper, roles[at], paddings[at])
        return [Outputs(*(output.float() for output in batch)) for batch in outputs]

    def embed(self, ids: Tensor) -> Tensor:
        return self.norm(self.words(ids) + self.positions[: ids.shape[1]])  # type: ignore[no-any-return]

    def lower(self, states: Tensor, roles: Tensor, paddings: Paddings) -> Tensor:
        for depth in range(len(self.layers) - self.settings.upper_layers):
            if depth == self.settings.frozen_layers:
                states = states + self.roles(roles)
            states = self.layers[depth](states, paddings)
        return states

    def upper(self, states: Tensor, paddings: Paddings) -> Tensor:
        for depth in range(-self.settings.upper_layers, 0):
            states = self.layers[depth](states, paddings)
        return states

    def mab(self, states: Tensor, roles: Tensor, padding: Tensor | None) -> Tensor:
        return self.mab_head(_pooled(states, roles, padding))  # type: ignore[no-any-return]

    def prejudice(self, states: Tensor, roles: Tensor, padding: Tensor | None) -> list[Tensor]:
        pooled = _pooled(states, roles, padding)
        # Attention finds whom the text attacks, whichever group that is; the head then names it.
        scores = self.target_attention(states)[..., 0]
        weights = (scores if padding is None else scores + padding).softmax(-1)
        targets = self.target_head((weights[..., None] * states).sum(1))
        return [self.prejudice_head(pooled)[:, 0], targets, pooled]


@cache
def _compiled(method: Callable[..., Tensor]) -> Callable[..., Tensor]:
    return torch.compile(method, dynamic=True)


def _padded(texts: Sequence[Tokens]) -> tuple[Tensor, Tensor, Tensor]:
    longest = max(len(text.ids) for text in texts)
    ids, roles = (
        torch.tensor([row + [-1] * (longest - len(row)) for row in rows])
        for rows in zip(*texts, strict=True)
    )
    return ids.clamp(min=0), roles.clamp(min=0), (ids < 0) * -1e4


def _packed(batches: Sequence[Tensor]) -> Tensor:
    return torch.cat([batch.flatten(0, 1) for batch in batches])[None]


def _unpacked(row: Tensor, paddings: Sequence[Tensor]) -> list[Tensor]:
    parts = row.squeeze(0).split([padding.numel() for padding in paddings])  # type: ignore[no-untyped-call]
    return [part.unflatten(0, each.shape) for part, each in zip(parts, paddings, strict=True)]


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
