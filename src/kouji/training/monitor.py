"""What a person sees of a run: TensorBoard's curves and audio, and a line at each checkpoint."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from statistics import fmean

import torch
from torch.utils.tensorboard import SummaryWriter

from kouji.training.batches import collate, plan_epoch
from kouji.training.mixture import Mixture
from kouji.training.trainer import Trainer

_STEPS_A_POINT = 25
_SPOKEN_CLIPS = 3
_log = logging.getLogger(__name__)


class Monitor:
    def __init__(self, run: Path, trainer: Trainer, data: Mixture) -> None:
        self._trainer, self._data = trainer, data
        # Points logged after the checkpoint by a run that was killed are about to be made again.
        self._writer = SummaryWriter(run, purge_step=trainer.step + 1)
        self._recent: list[Mapping[str, float]] = []

    def record(self, losses: Mapping[str, float] | None) -> None:
        if losses is None:
            _log.warning("Step %d is skipped: its loss is not finite", self._trainer.step)
            return
        self._recent.append(losses)
        if self._trainer.step % _STEPS_A_POINT == 0:
            self._plot("train", _means(self._recent[-_STEPS_A_POINT:]))

    def validate(self, seconds_left: float) -> dict[str, float]:
        """Plot and print the held-out losses, and return them."""
        trainer, data = self._trainer, self._data
        held_out = _means(
            trainer.validation_losses(collate([data[clip] for clip in clips], trainer.device))
            for clips in plan_epoch(data, "validation", trainer.settings, epoch=0)
        )
        self._plot("validation", held_out)
        for clip in data.split("validation")[:_SPOKEN_CLIPS]:
            self._speak(clip)
        self._writer.flush()
        figures = [
            f"{name} {value:.3f}" + (f" ({held_out[name]:.3f})" if name in held_out else "")
            for name, value in _means(self._recent).items()
        ]
        self._recent.clear()
        where = f"Step {trainer.step} of {trainer.settings.total_steps}"
        _log.info("%s, %.0f min left: %s", where, seconds_left / 60, ", ".join(figures))
        return held_out

    def close(self) -> None:
        self._writer.close()

    def _plot(self, split: str, losses: Mapping[str, float]) -> None:
        for name, value in losses.items():
            self._writer.add_scalar(f"{split}/{name}", value, self._trainer.step)

    @torch.no_grad()
    def _speak(self, clip: int) -> None:
        example, model, device = self._data[clip], self._trainer.average, self._trainer.device
        speaking = self._trainer.settings.speaking
        tokens = torch.from_numpy(example.tokens).long().unsqueeze(0).to(device)
        voice = model.speakers.weight[example.speaker].view(1, 1, -1)
        noise = torch.randn(*tokens.shape[:2], model.duration_noise_width, device=device)
        states, durations = model.encode(tokens, voice, noise * speaking.duration_noise)
        # An untrained predictor can ask for hours.
        durations = durations.clamp(1, int(example.durations.max()))
        noise = torch.randn(1, int(durations.sum()), model.noise_width, device=device)
        noise_scale, pitch_ratio = torch.tensor([speaking.noise_scale, 1.0], device=device)
        spoken = model.decode(states, durations, voice, noise, noise_scale, pitch_ratio)
        for kind, samples in (("spoken", spoken.clamp(-1, 1)), ("recorded", example.samples)):
            tag = f"{self._data.clips[clip].name}/{kind}"
            self._writer.add_audio(
                tag, samples, self._trainer.step, self._trainer.settings.model.audio.rate
            )


def _means(rows: Iterable[Mapping[str, float]]) -> dict[str, float]:
    columns = defaultdict(list)
    for row in rows:
        for name, value in row.items():
            columns[name].append(value)
    return {name: fmean(values) for name, values in columns.items()}
