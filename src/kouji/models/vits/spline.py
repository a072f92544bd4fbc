"""Monotonic rational-quadratic splines (Durkan et al., 2019), the identity outside ±5."""

import math

import torch
from torch import Tensor
from torch.nn import functional

BINS, BOUND = 10, 5.0
_MINIMUM = 1e-3  # of a bin's width and height as a share of the whole, and of a knot's slope
_UNIT_SLOPE = math.log(math.expm1(1 - _MINIMUM))  # the logit that gives slope 1


class Spline:
    """One spline for each element, from logits: sizes [..., 2, BINS] and slopes [..., BINS - 1].

    Values are [..., 1]. No step depends on the data for its shape, so a traced graph is general.
    """

    def __init__(self, size_logits: Tensor, slope_logits: Tensor) -> None:
        shares = _MINIMUM + (1 - _MINIMUM * BINS) * size_logits.softmax(-1)
        corners = functional.pad(shares.cumsum(-1), (1, 0)) * (2 * BOUND) - BOUND
        slopes = functional.softplus(functional.pad(slope_logits, (1, 1), value=_UNIT_SLOPE))
        self._knots = torch.cat([corners, slopes.unsqueeze(-2) + _MINIMUM], dim=-2)  # x, y, slope

    def _bin(self, value: Tensor, axis: int) -> tuple[Tensor, ...]:
        """x, y, width, height and end slopes of the bin that holds `value` along x (0) or y (1)."""
        index = (value >= self._knots[..., axis, 1:BINS]).sum(-1, keepdim=True)
        index = torch.stack([index] * 3, dim=-2)
        x, y, slope = self._knots.gather(-1, index).unbind(-2)
        next_x, next_y, next_slope = self._knots.gather(-1, index + 1).unbind(-2)
        return x, y, next_x - x, next_y - y, slope, next_slope

    def forward(self, value: Tensor) -> tuple[Tensor, Tensor]:
        """The spline's value and the logarithm of its derivative."""
        inside = value.clamp(-BOUND, BOUND)
        x, y, width, height, slope, next_slope = self._bin(inside, axis=0)
        secant, along = height / width, (inside - x) / width
        bulge = along * (1 - along)
        denominator = secant + (slope + next_slope - 2 * secant) * bulge
        result = y + height * (secant * along.square() + slope * bulge) / denominator
        numerator = next_slope * along.square() + 2 * secant * bulge + slope * (1 - along).square()
        log_slope = numerator.log() + 2 * (secant / denominator).log()
        return result + (value - inside), log_slope * (value == inside)

    def inverse(self, value: Tensor) -> Tensor:
        inside = value.clamp(-BOUND, BOUND)
        x, y, width, height, slope, next_slope = self._bin(inside, axis=1)
        secant, rise = height / width, inside - y
        curvature = rise * (slope + next_slope - 2 * secant)
        a, b, c = height * (secant - slope) + curvature, height * slope - curvature, -secant * rise
        # Rounding can push a discriminant of zero just below it.
        along = 2 * c / (-b - (b.square() - 4 * a * c).clamp(min=0).sqrt())
        return x + along * width + (value - inside)
