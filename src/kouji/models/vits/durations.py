"""VITS's stochastic duration predictor: a normalising flow over dequantised log durations."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from kouji.files import Record
from kouji.models.interface import Mask, Mean, masked, masked_mean
from kouji.models.layers.convnext import DepthwiseConv
from kouji.models.limits import Count, Share
from kouji.models.precision import full_precision
from kouji.models.vits.spline import BINS, Spline


class DurationConfig(Record, frozen=True):
    width: Count
    layers: Count
    couplings: Count
    dropout: Share


class _DilatedStack(nn.Module):
    """Residual depthwise-separable convolutions of kernel 3, at dilations 1, 3, 9 and so on."""

    def __init__(self, config: DurationConfig, dropout: float = 0.0) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            nn.Sequential(
                DepthwiseConv(config.width, kernel=3, dilation=3**depth),
                nn.LayerNorm(config.width),
                nn.GELU(),
                nn.Linear(config.width, config.width),
                nn.LayerNorm(config.width),
                nn.GELU(),
                nn.Dropout(dropout),
            )
            for depth in range(config.layers)
        )

    def forward(self, sequence: Tensor, mask: Mask) -> Tensor:
        for layer in self.layers:
            sequence = sequence + layer(masked(sequence, mask))
        return sequence


class _Encoder(nn.Module):
    def __init__(self, config: DurationConfig, inputs: int) -> None:
        super().__init__()
        self.input = nn.Linear(inputs, config.width)
        self.stack = _DilatedStack(config, config.dropout)
        self.output = nn.Linear(config.width, config.width)

    def forward(self, sequence: Tensor, mask: Mask, offset: Tensor | float = 0.0) -> Tensor:
        return self.output(self.stack(self.input(sequence) + offset, mask))


class _SplineCoupling(nn.Module):
    """Predicts, from one channel and a condition, the spline that bends the other channel."""

    def __init__(self, config: DurationConfig) -> None:
        super().__init__()
        self.input = nn.Linear(1, config.width)
        self.stack = _DilatedStack(config)
        self.output = nn.Linear(config.width, 3 * BINS - 1)
        nn.init.zeros_(self.output.weight)
        nn.init.zeros_(self.output.bias)

    def forward(self, kept: Tensor, condition: Tensor, mask: Mask) -> Spline:
        logits = self.output(self.stack(self.input(kept) + condition, mask))
        sizes = logits[..., : 2 * BINS] / math.sqrt(self.output.in_features)
        return Spline(torch.stack(sizes.split(BINS, -1), dim=-2), logits[..., 2 * BINS :])


class DurationFlow(nn.Module):
    """An invertible map of [batch, tokens, 2]: an affine, then couplings that swap channels."""

    def __init__(self, config: DurationConfig) -> None:
        super().__init__()
        self.shift = nn.Parameter(torch.zeros(2))
        self.log_scale = nn.Parameter(torch.zeros(2))
        self.couplings = nn.ModuleList(_SplineCoupling(config) for _ in range(config.couplings))

    def forward(self, pair: Tensor, condition: Tensor, mask: Mask) -> tuple[Tensor, Tensor]:
        """The mapped pair, and each token's log determinant [batch, tokens, 1]."""
        kept, bent = (self.shift + self.log_scale.exp() * pair).split(1, dim=-1)
        log_determinant = self.log_scale.sum()
        for coupling in self.couplings:
            bent, log_slope = coupling(kept, condition, mask).forward(bent)
            kept, bent = bent, kept
            log_determinant = log_determinant + log_slope
        return torch.cat([kept, bent], dim=-1), log_determinant

    def invert_first_channel(self, pair: Tensor, condition: Tensor) -> Tensor:
        """The first channel [batch, tokens, 1] of the pair that `forward` maps to this one."""
        bent, kept = pair.split(1, dim=-1)
        # The first coupling bends only the second channel, so it need not be undone.
        for coupling in reversed(self.couplings[1:]):
            kept, bent = coupling(kept, condition, None).inverse(bent), kept
        return (kept - self.shift[0]) * (-self.log_scale[0]).exp()


class StochasticDurations(nn.Module):
    def __init__(self, config: DurationConfig, inputs: int, voice_width: int) -> None:
        super().__init__()
        self.voice = nn.Linear(voice_width, config.width)
        self.text_encoder = _Encoder(config, inputs)
        self.flow = DurationFlow(config)
        self.duration_encoder = _Encoder(config, inputs=1)
        self.posterior_flow = DurationFlow(config)

    def loss(self, states: Tensor, durations: Tensor, mask: Tensor, voice: Tensor) -> Mean:
        """The variational bound on the durations' negative log likelihood, in nats a token."""
        with full_precision(states):
            # Detached, as published: durations must not reshape what the other parts rely on.
            condition = self.text_encoder(states.detach(), mask, self.voice(voice))
            frames = durations.unsqueeze(-1).float()

            # Whole numbers have no density, so a learnt fraction of a frame is taken off each.
            noise = torch.randn_like(frames.expand(-1, -1, 2))
            informed = condition + self.duration_encoder(frames, mask)
            drawn, posterior_determinant = self.posterior_flow(noise, informed, mask)
            logit, spare = drawn.split(1, dim=-1)
            sigmoid_slope = functional.logsigmoid(logit) + functional.logsigmoid(-logit)
            log_posterior = _log_normal(noise) - posterior_determinant - sigmoid_slope

            log_frames = (frames - logit.sigmoid()).clamp(min=1e-5).log()
            latent, determinant = self.flow(torch.cat([log_frames, spare], -1), condition, mask)
            log_likelihood = _log_normal(latent) + determinant - log_frames
            return masked_mean(log_posterior - log_likelihood, mask)

    def sample(self, states: Tensor, voice: Tensor, noise: Tensor) -> Tensor:
        """Whole frames [batch, tokens], from scaled normal noise [batch, tokens, 2]."""
        condition = self.text_encoder(states, None, self.voice(voice))
        return self.flow.invert_first_channel(noise, condition).exp().ceil().squeeze(-1).long()


def _log_normal(pair: Tensor) -> Tensor:
    """Up to a constant, which cancels in the bound."""
    return -0.5 * pair.square().sum(-1, keepdim=True)
