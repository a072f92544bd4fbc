"""What VITS asks of a decoder."""

from typing import Protocol

from torch import Tensor

from kouji.models.interface import Mask, Mean


class Decoder(Protocol):
    """Latents [batch, frames, width] to samples [batch, frames * hop].

    Pitch is [batch, frames, 1] in Hz, and the voice [batch, 1, width].
    """

    noise_width: int  # standard normal values that it takes for each frame
    edge_frames: int  # at each end of a segment, which it cannot be judged by

    def __call__(
        self, latent: Tensor, pitch: Tensor | None, noise: Tensor, mask: Mask, voice: Tensor
    ) -> Tensor: ...

    def reconstruct(
        self, latent: Tensor, pitch: Tensor, voiced: Tensor, mask: Tensor, voice: Tensor
    ) -> tuple[Tensor, dict[str, Mean]]:
        """For training: with fresh noise, and with any losses of the decoder's own."""
        ...
