"""One step of training, and everything that must be stored to take the next."""

import copy
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from kouji.errors import OptionError
from kouji.models.interface import Batch, Reconstruction
from kouji.training.hardware import has_fast_bfloat16
from kouji.training.objectives import adversarial_losses, discriminator_loss, mel_loss, stft_loss
from kouji.training.optimizers import Optimizer
from kouji.training.run_folder import under
from kouji.training.settings import Settings
from kouji.training.wav2vec import Wav2VecLoss


class Trainer:
    def __init__(self, settings: Settings, speaker_count: int, device: torch.device) -> None:
        self.settings, self.device, self.step = settings, device, 0
        # Loaded first: a model that cannot be had should stop the run now, not at its phase.
        self._wav2vec = (
            Wav2VecLoss(settings.wav2vec).to(device) if settings.uses("wav2vec") else None
        )
        torch.manual_seed(settings.seed)
        self.model = settings.model.build(speaker_count).to(device)
        self.average = copy.deepcopy(self.model).eval().requires_grad_(False)
        self.discriminators = nn.ModuleList(c.build() for c in settings.discriminators).to(device)
        rates = settings.optimizer
        self._optimizer = Optimizer(self.model, rates, rates.rate)
        self._discriminator_optimizer = Optimizer(
            self.discriminators, rates, rates.discriminator_rate
        )
        self._bfloat16 = has_fast_bfloat16(device)

    def take_step(self, batch: Batch) -> dict[str, float] | None:
        """Learn from a batch and return its losses, or None if they were not finite."""
        name, phase_step = self.settings.phase_at(self.step)
        phase = self.settings.phases[name]
        weights = phase.weights_at(phase_step)
        warmup = min(1, (self.step + 1) / (self.settings.optimizer.warmup_steps + 1))
        rate = phase.rate_at(phase_step) * warmup
        # Each step has its own seed, so resuming needs no stored random state.
        torch.manual_seed(
            np.random.SeedSequence([self.settings.seed, self.step]).generate_state(1)[0]
        )
        self.step += 1

        with self._mixed_precision():
            output = self.model(batch)
            losses = _reconstruction_losses(output)
            if self._wav2vec and "wav2vec" in weights:
                losses["wav2vec"] = self._wav2vec(output.generated, output.recorded)
        if weights.keys() & {"adversarial", "features"}:
            losses |= self._contest(output, rate)
        if unknown := sorted(weights.keys() - losses.keys()):
            raise OptionError(f"phases.{name}.weights: this model has no loss {unknown[0]!r}")

        total = torch.stack([weight * losses[loss] for loss, weight in weights.items()]).sum()
        if not self._optimizer.descend(total, rate):
            return None
        self._update_average()
        return {loss: value.item() for loss, value in losses.items()}

    def _contest(self, output: Reconstruction, rate: float) -> dict[str, Tensor]:
        """Improve the discriminators, then let them judge the generator."""
        clips = slice(self.settings.discriminator_clips)
        judged = self.discriminators, output.generated[clips], output.recorded[clips]
        with self._mixed_precision():
            loss = discriminator_loss(*judged)
        self._discriminator_optimizer.descend(loss, rate)
        with self._mixed_precision():
            return {"discriminator": loss.detach(), **adversarial_losses(*judged)}

    @torch.no_grad()
    def _update_average(self) -> None:
        # A short memory at first, or the random start would linger in the average.
        share = 1 / min(self.settings.average_over, 1 + self.step / 10)
        for average, current in zip(
            self.average.parameters(), self.model.parameters(), strict=True
        ):
            average.lerp_(current, share)

    @torch.no_grad()
    def validation_losses(self, batch: Batch) -> dict[str, float]:
        """The averaged model's losses, on the same segments and noise each time."""
        torch.manual_seed(self.settings.seed)
        with self._mixed_precision():
            losses = _reconstruction_losses(self.average(batch))
        return {loss: value.item() for loss, value in losses.items()}

    def _mixed_precision(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self._bfloat16)

    def _stateful(self) -> dict[str, Any]:
        return {
            "model": self.model,
            "average": self.average,
            "optimizer": self._optimizer,
            "discriminators": self.discriminators,
            "discriminator_optimizer": self._discriminator_optimizer,
        }

    def state_dict(self) -> dict[str, Tensor]:
        return {"step": torch.tensor(self.step)} | {
            f"{part}.{key}": value
            for part, owner in self._stateful().items()
            for key, value in owner.state_dict().items()
        }

    def load_state_dict(self, state: Mapping[str, Tensor]) -> None:
        self.step = int(state["step"])
        for part, owner in self._stateful().items():
            owner.load_state_dict(under(part, state))


def _reconstruction_losses(output: Reconstruction) -> dict[str, Tensor]:
    segments = output.generated, output.recorded
    return output.losses | {"mel": mel_loss(*segments), "stft": stft_loss(*segments)}
