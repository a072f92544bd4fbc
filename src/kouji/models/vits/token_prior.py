"""VITS's own prior: one Gaussian for each token or blank, aligned by monotonic search."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from kouji.files import Record
from kouji.models.interface import Batch, Encoding
from kouji.models.layers.alignment import search_durations
from kouji.models.layers.frames import take, token_of_frame
from kouji.models.precision import full_precision
from kouji.models.vits.gaussian import Gaussian
from kouji.models.vits.prior import AlignedPrior, Expectation, Prior, Voice

_SLOTS = 3  # that a token stands for: the blank before it, itself, and the blank after it


class TokenPriorConfig(Record, frozen=True, tag="token", tag_field="kind"):
    def build(
        self, text_width: int, latent_width: int, timbre_width: int, manner_width: int
    ) -> TokenPrior:
        return TokenPrior(text_width, latent_width)

    def fewest_frames(self, tokens: int) -> int:
        return 2 * tokens + 1


class TokenPrior(Prior):
    states_per_token = _SLOTS

    def __init__(self, text_width: int, latent_width: int) -> None:
        super().__init__()
        self.output = nn.Linear(text_width, 2 * latent_width)

    def script(self, tokens: Tensor) -> Tensor:
        """A blank, which is token zero, goes between all tokens and at both ends."""
        return functional.pad(_interleave(tokens, torch.zeros_like(tokens)), (0, 0, 1, 0))

    def script_mask(self, token_mask: Tensor) -> Tensor:
        return functional.pad(_interleave(token_mask, token_mask), (0, 0, 1, 0), value=1)

    def script_noise(self, noise: Tensor) -> Tensor:
        before, own, after = noise.split(2, dim=-1)
        return torch.cat([before[:, :1], _interleave(own, after)], dim=1)

    def forward(
        self, states: Tensor, flowed: Tensor, batch: Batch, voice: Voice, guided: bool
    ) -> AlignedPrior:
        with full_precision(states):
            statistics = self.output(states)
            if guided:
                scores = _closeness(batch.durations, flowed.shape[1])
            else:
                scores = _log_likelihood(Gaussian.from_channels(statistics.detach()), flowed)
        durations = search_durations(scores, batch.frame_mask, self.script_mask(batch.token_mask))
        spread = take(statistics, token_of_frame(durations, flowed.shape[1]))
        return AlignedPrior(Gaussian.from_channels(spread), durations, {})

    def encoding(self, tokens: Tensor, states: Tensor, durations: Tensor) -> Encoding:
        """Fold the blanks into the tokens, so that callers need not know of them.

        A token's state holds each of its slots' statistics and frames. Only the first token's
        leading blank has any frames, since the others' belong to the token before.
        """
        slots = torch.cat([self.output(states), durations.clamp(min=1).unsqueeze(-1)], dim=-1)
        own, after = slots[:, 1::2], slots[:, 2::2]
        before = torch.cat([slots[:, :1], torch.zeros_like(own[:, 1:])], dim=1)
        frames = before[..., -1] + own[..., -1] + after[..., -1]
        return Encoding(torch.cat([before, own, after], dim=-1), frames.long())

    def predict(
        self, states: Tensor, durations: Tensor, length: int, voice: Voice, pitch_ratio: Tensor
    ) -> Expectation:
        slots = states.reshape(1, -1, _SLOTS, self.output.out_features + 1)
        # If a token's duration was changed, its slots share the new one as they did the old.
        ends = slots[..., -1].cumsum(-1)
        ends = (ends / ends[..., -1:] * durations.unsqueeze(-1)).round().long()
        frames = ends - functional.pad(ends[..., :-1], (1, 0))
        spread = take(slots[..., :-1].flatten(1, 2), token_of_frame(frames.flatten(1), length))
        return Expectation(Gaussian.from_channels(spread), pitch=None)


def _interleave(first: Tensor, second: Tensor) -> Tensor:
    return torch.stack([first, second], dim=2).flatten(1, 2)


@torch.no_grad()
def _log_likelihood(prior: Gaussian, flowed: Tensor) -> Tensor:
    """Of each frame under each state, [batch, frames, states], up to a constant."""
    precision = (-2 * prior.log_deviation).exp()
    constant = (prior.log_deviation + 0.5 * prior.mean.square() * precision).sum(-1).unsqueeze(1)
    weights = torch.cat([prior.mean * precision, -0.5 * precision], dim=-1)
    return torch.cat([flowed, flowed.square()], dim=-1) @ weights.transpose(1, 2) - constant


def _closeness(durations: Tensor, frames: int) -> Tensor:
    """Scores whose best path is the prepared alignment, with a frame spared for each blank."""
    own_state = 2 * token_of_frame(durations, frames).unsqueeze(-1) + 1
    states = torch.arange(2 * durations.shape[1] + 1, device=durations.device)
    return -(states - own_state).square().float()
