"""The learned aligner of "One TTS Alignment To Rule Them All" (Badlani et al., 2021)."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from kouji.files import Record
from kouji.models.interface import Mean, masked, masked_mean
from kouji.models.layers.alignment import lengths
from kouji.models.layers.convolution import Conv
from kouji.models.layers.frames import token_of_frame
from kouji.models.limits import Amount, Count
from kouji.models.precision import full_precision

_IMPOSSIBLE = -1e4  # a log probability; minus infinity would make gradients undefined
_UNLIKELY = -18.4  # The prior's floor, 1e-8, leaves the evidence a way to overrule it.
_BLANK = -1.0  # the log score of a frame's belonging to no token


class AlignerConfig(Record, frozen=True):
    width: Count  # of the space in which tokens and frames are compared
    sharpness: Amount  # multiplies their squared distance


class Aligner(nn.Module):
    def __init__(self, config: AlignerConfig, mel_bands: int, token_width: int) -> None:
        super().__init__()
        self._sharpness = config.sharpness
        self.tokens = nn.Sequential(
            Conv(token_width, 2 * token_width, kernel=3),
            nn.ReLU(),
            nn.Linear(2 * token_width, config.width),
        )
        self.frames = nn.Sequential(
            Conv(mel_bands, 2 * mel_bands, kernel=3),
            nn.ReLU(),
            nn.Linear(2 * mel_bands, mel_bands),
            nn.ReLU(),
            nn.Linear(mel_bands, config.width),
        )

    def forward(
        self, embedded: Tensor, mel: Tensor, token_mask: Tensor, frame_mask: Tensor
    ) -> Tensor:
        """Log scores [batch, frames, tokens]: each token's probability times its prior.

        They are left summing to less than one. The blank of the forward sum then takes the
        doubtful frames; without that outlet, a few tokens learn to take nearly all of them.
        """
        keys = self.tokens(masked(embedded, token_mask)).float()
        queries = self.frames(masked(mel, frame_mask)).float()
        with full_precision(mel):
            # The squared distance, less the frame's own length, which the softmax would cancel.
            distance = keys.square().sum(-1).unsqueeze(1) - 2 * queries @ keys.transpose(1, 2)
            logits = (-self._sharpness * distance).masked_fill(token_mask.mT == 0, _IMPOSSIBLE)
            return logits.log_softmax(-1) + log_prior(token_mask, frame_mask).clamp(min=_UNLIKELY)


def log_prior(token_mask: Tensor, frame_mask: Tensor) -> Tensor:
    """A beta-binomial over tokens for each frame, which favours the diagonal."""
    last = token_mask.sum(1, keepdim=True) - 1
    frames = frame_mask.sum(1, keepdim=True)
    token = torch.arange(token_mask.shape[1], device=last.device).minimum(last)
    alpha = frame_mask.cumsum(1)
    beta = frames + 1 - alpha
    ways = (last + 1).lgamma() - (token + 1).lgamma() - (last - token + 1).lgamma()
    drawn = (token + alpha).lgamma() + (last - token + beta).lgamma() - (last + frames + 1).lgamma()
    prior = ways + drawn - (alpha.lgamma() + beta.lgamma() - (frames + 1).lgamma())
    return prior.masked_fill(token_mask.transpose(1, 2) == 0, _IMPOSSIBLE)


def forward_sum_loss(soft: Tensor, token_mask: Tensor, frame_mask: Tensor) -> Mean:
    """The negative log probability of all monotonic paths together, in nats a token."""
    with_blank = functional.pad(soft, (1, 0), value=_BLANK).log_softmax(-1).transpose(0, 1)
    in_order = torch.arange(1, soft.shape[2] + 1, device=soft.device).expand(len(soft), -1)
    loss = functional.ctc_loss(with_blank, in_order, lengths(frame_mask), lengths(token_mask))
    return Mean(loss, len(soft))


def binarisation_loss(soft: Tensor, durations: Tensor, frame_mask: Tensor) -> Mean:
    """How far the soft alignment is from the hard one that `durations` gives, in nats a frame."""
    token = token_of_frame(durations, soft.shape[1]).unsqueeze(-1)
    return masked_mean(-soft.log_softmax(-1).gather(-1, token), frame_mask)
