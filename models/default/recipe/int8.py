"""A linear layer that can train in 8-bit integers, which CPUs with VNNI multiply far sooner."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import torch
from torch import Tensor
from torch.nn import functional

Function = TypeVar("Function", bound=Callable[..., Any])


class Linear(torch.nn.Module):
    """The weights stay in full precision. After `round_weights`, the products do not."""

    def __init__(self, *parts: torch.nn.Linear) -> None:
        super().__init__()
        self.weight = torch.nn.Parameter(torch.cat([part.weight.detach() for part in parts]))
        self.bias = torch.nn.Parameter(torch.cat([part.bias.detach() for part in parts]))
        self.rounded: tuple[Tensor, Tensor] | None = None

    @torch.no_grad()
    def round_weights(self) -> None:
        if self.rounded is None or self.weight.requires_grad:
            self.rounded = _by_row(self.weight.detach(), torch.ones(self.weight.shape[1]))

    def forward(self, states: Tensor) -> Tensor:
        if self.rounded is None:
            return functional.linear(states, self.weight, self.bias)
        rows = states.reshape(-1, states.shape[-1])
        product: Tensor = _Product.apply(rows, self.weight, self.bias, *self.rounded)  # type: ignore[no-untyped-call]
        return product.view(*states.shape[:-1], -1)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, rows: Tensor, _weight: Tensor, bias: Tensor, weight: Tensor, scales: Tensor
    ) -> Tensor:
        rows, ones = rows.detach(), torch.ones(rows.shape[1])
        context.save_for_backward(rows, weight, scales)
        rounded, row_scales = _by_row(rows, ones)
        return _scaled(torch._int_mm(rounded, weight.T), row_scales, scales, bias.detach())

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        rows, weight, scales = context.saved_tensors
        zeros = torch.zeros(rows.shape[1])
        # A scale along the summed dimension has to move into the other factor before rounding.
        rounded, row_scales = _by_row(gradient.contiguous(), scales)
        scaled_rows, column_scales = _by_column(rows, row_scales)
        of_rows = _scaled(torch._int_mm(rounded, weight), row_scales, zeros + 1, zeros)
        of_weight = _scaled(torch._int_mm(rounded.T, scaled_rows), 1 / scales, column_scales, zeros)
        return of_rows, of_weight, gradient.sum(0), None, None


def _fused(function: Function) -> Function:
    """Uncompiled, these passes over memory would cost most of what the integers save."""
    return cast(Function, torch.compile(function, dynamic=True))


@_fused
def _by_row(values: Tensor, column_factors: Tensor) -> tuple[Tensor, Tensor]:
    values = values * column_factors
    scales = values.abs().amax(1).clamp(min=1e-20) / 127
    return (values * (1 / scales[:, None])).round().to(torch.int8), scales


@_fused
def _by_column(values: Tensor, row_factors: Tensor) -> tuple[Tensor, Tensor]:
    values = values * row_factors[:, None]
    scales = values.abs().amax(0).clamp(min=1e-20) / 127
    return (values * (1 / scales)).round().to(torch.int8), scales


@_fused
def _scaled(product: Tensor, row_scales: Tensor, column_scales: Tensor, bias: Tensor) -> Tensor:
    return product * row_scales[:, None] * column_scales + bias
