"""A linear layer that can train in 8-bit integers, which CPUs with VNNI multiply far sooner."""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional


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
            self.rounded = _fused_by_row(self.weight.detach())

    def forward(self, states: Tensor) -> Tensor:
        if self.rounded is None:
            return functional.linear(states, self.weight, self.bias)
        product: Tensor = _Product.apply(states.squeeze(0), self.weight, self.bias, *self.rounded)  # type: ignore[no-untyped-call]
        return product[None]


class _Product(torch.autograd.Function):
    """Unless its caller is compiled, the passes over memory cost most of what integers save."""

    @staticmethod
    def forward(
        context: Any, rows: Tensor, _weight: Tensor, bias: Tensor, weight: Tensor, scales: Tensor
    ) -> Tensor:
        context.save_for_backward(rows, weight, scales)
        rounded, row_scales = _rounded(rows, 1)
        return torch._int_mm(rounded, weight.T) * row_scales * scales.T + bias

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        rows, weight, scales = context.saved_tensors
        # A scale along the summed dimension has to move into the other factor before rounding.
        rounded, row_scales = _rounded(gradient * scales.T, 1)
        scaled_rows, column_scales = _rounded(rows * row_scales, 0)
        of_rows = torch._int_mm(rounded, weight) * row_scales
        of_weight = torch._int_mm(rounded.T, scaled_rows) * (1 / scales) * column_scales
        return of_rows, of_weight, gradient.sum(0), None, None


def _rounded(values: Tensor, along: int = 1) -> tuple[Tensor, Tensor]:
    scales = values.abs().amax(along, keepdim=True).clamp(min=1e-20) / 127
    return (values * (1 / scales)).round().to(torch.int8), scales


_fused_by_row = torch.compile(_rounded, dynamic=True)
