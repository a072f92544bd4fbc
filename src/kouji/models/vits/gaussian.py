"""The diagonal Gaussians of VITS's posterior and prior."""

from typing import NamedTuple

from torch import Tensor


class Gaussian(NamedTuple):
    mean: Tensor  # [batch, time, width]
    log_deviation: Tensor

    @classmethod
    def from_channels(cls, both: Tensor) -> Gaussian:
        return cls(*both.split(both.shape[-1] // 2, dim=-1))

    def sample(self, noise: Tensor) -> Tensor:
        return self.mean + noise * self.log_deviation.exp()


def divergence(posterior: Gaussian, prior: Gaussian, flowed_sample: Tensor) -> Tensor:
    """VITS's one-sample estimate of the KL divergence, for each element."""
    surprise = 0.5 * (flowed_sample - prior.mean).square() * (-2 * prior.log_deviation).exp()
    return prior.log_deviation - posterior.log_deviation - 0.5 + surprise
