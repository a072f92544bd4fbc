"""Perceived quality, as estimated by Distill-MOS (Stahl and Gamper, 2025)."""

from contextlib import redirect_stdout

import torch

from kouji.audio import Samples
from kouji.training.hardware import best_device


class DistillMos:
    def __init__(self) -> None:
        from distillmos import ConvTransformerSQAModel

        self._device = best_device()
        with redirect_stdout(None):  # It announces its weights.
            self._network = ConvTransformerSQAModel().eval().to(self._device)

    @torch.inference_mode()
    def score(self, samples: Samples) -> float:
        """From 1 to 5, for a clip at 16 kHz and any level."""
        return float(self._network(torch.tensor(samples, device=self._device)[None]))
