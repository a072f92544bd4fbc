"""One step of training, and everything that must be stored to take the next."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from kouji.audio.spec import AudioSpec
from kouji.errors import OptionError
from kouji.models.critics.phone_recogniser import PhoneRecogniser
from kouji.models.interface import EVERYTHING, Batch, Labelled, Mean, Reconstruction
from kouji.models.layers.frames import tokens_by_frame
from kouji.models.signal.spectrogram import log_mel_spectrogram
from kouji.training.hardware import has_fast_bfloat16
from kouji.training.objectives import adversarial_losses, discriminator_loss, mel_loss, stft_loss
from kouji.training.optimizers import Optimizer
from kouji.training.process_group import ProcessGroup
from kouji.training.replay import Replay
from kouji.training.run_folder import under
from kouji.training.settings import Settings
from kouji.training.wav2vec import Wav2VecLoss

_RECOGNISER_LOSSES = {"phones", "tones"}


class Trainer:
    def __init__(self, settings: Settings, speaker_count: int, group: ProcessGroup) -> None:
        self.settings, self.group, self.step = settings, group, 0
        self.device = device = group.device
        # Loaded first: a model that cannot be had should stop the run now, not at its phase.
        self._wav2vec = (
            Wav2VecLoss(settings.wav2vec, settings.model.audio.rate).to(device)
            if settings.uses("wav2vec")
            else None
        )
        torch.manual_seed(settings.seed)
        self.model = settings.model.build(speaker_count).to(device)
        self.average = copy.deepcopy(self.model).eval().requires_grad_(False)
        self.discriminators = nn.ModuleList(c.build() for c in settings.discriminators).to(device)
        rates = settings.optimizer
        self._optimizer = Optimizer(self.model, rates, rates.rate, group)
        self._discriminator_optimizer = Optimizer(
            self.discriminators, rates, rates.discriminator_rate, group
        )
        # Even for a phase of no steps, which a resumed run may lengthen.
        phases = settings.phases.values()
        recognises = any(phase.weights.get(loss) for phase in phases for loss in _RECOGNISER_LOSSES)
        self.phone_recogniser = PhoneRecogniser(settings.model).to(device) if recognises else None
        if self.phone_recogniser:
            self._phone_recogniser_optimizer = Optimizer(
                self.phone_recogniser, rates, rates.discriminator_rate, group
            )
        self._focus = EVERYTHING
        self._bfloat16 = has_fast_bfloat16(device)
        repeats = settings.batch_window and self.model.is_replayable and group.size == 1
        self._replay = (
            Replay[tuple[list[str], Tensor]]() if repeats and device.type == "cuda" else None
        )

    def take_step(
        self, batch: Batch, epoch: int = 0, idle: bool = False
    ) -> dict[str, float] | None:
        """Learn from a batch and return the group's losses, or None if they were not finite.

        An `idle` process has no clips of its own. It goes through the motions on a batch that
        counts for nothing, because the others wait for it.
        """
        name, phase_step = self.settings.phase_at(self.step)
        phase = self.settings.phases[name]
        weights = phase.weights_at(phase_step)
        warmup = min(1, (self.step + 1) / (self.settings.optimizer.warmup_steps + 1))
        rate = phase.rate_at(phase_step, epoch) * warmup
        self._focus = phase.focus_at(phase_step)
        self._optimizer.enter(phase)
        self._discriminator_optimizer.enter(phase)
        # Each step has its own seeds, so resuming needs no stored random state.
        seeds = np.random.SeedSequence([self.settings.seed, self.step])
        torch.manual_seed(seeds.generate_state(self.group.size)[self.group.rank])
        self.step += 1

        def learn(inputs: Sequence[Tensor]) -> tuple[list[str], Tensor]:
            rate, *own_weights = inputs[0].unbind()
            weighted = dict(zip(weights, own_weights, strict=True))
            return self._learn(Batch(*inputs[1:]), name, weighted, rate, idle)

        # What changes from step to step goes in as a tensor, which a replayed step reads afresh.
        inputs = [torch.tensor([rate, *weights.values()], device=self.device), *batch]
        names, figures = (
            self._replay(learn, inputs, (name, self._focus)) if self._replay else learn(inputs)
        )
        *losses, finite = figures.tolist()
        if not finite:
            return None
        self._update_average()
        return dict(zip(names, losses, strict=True))

    def _learn(
        self, batch: Batch, phase: str, weights: Mapping[str, Tensor], rate: Tensor, idle: bool
    ) -> tuple[list[str], Tensor]:
        """The losses' names; and their values, followed by whether the step was taken."""
        with self._mixed_precision():
            output = self.model(batch, self._focus)
            means = _reconstruction_losses(output, self.settings.model.audio)
        if output.generated is not None and output.recorded is not None:
            if self._wav2vec and "wav2vec" in weights:
                with self._mixed_precision():
                    loss = self._wav2vec(output.generated, output.recorded)
                means["wav2vec"] = Mean(loss, len(output.generated[: self.settings.wav2vec.clips]))
            if weights.keys() & {"adversarial", "features", "prior_adversarial"}:
                unpaired = output.from_prior if "prior_adversarial" in weights else None
                means |= self._adversarial_step(
                    output.generated, output.recorded, unpaired, rate, idle
                )
        if self.phone_recogniser and output.spoken and weights.keys() & _RECOGNISER_LOSSES:
            means |= self._recogniser_step(self.phone_recogniser, batch, output.spoken, rate, idle)
        if unknown := sorted(weights.keys() - means.keys()):
            raise OptionError(f"phases.{phase}.weights: this model has no loss {unknown[0]!r}")

        losses = {loss: self._own_part(mean, idle) for loss, mean in means.items()}
        total = torch.stack([weight * losses[loss] for loss, weight in weights.items()]).sum()
        finite = self._optimizer.descend(total, rate)
        pooled = self.group.total(torch.stack(list(losses.values())))
        return list(losses), torch.cat([pooled, finite[None]])

    def _own_part(self, mean: Mean, idle: bool) -> Tensor:
        """Weighted so that the processes' parts add up to the mean over their joined batch."""
        size = mean.value.new_zeros((), dtype=torch.float32) + (0 if idle else mean.size)
        return mean.value * (size / self.group.total(size))

    def _adversarial_step(
        self,
        generated: Tensor,
        recorded: Tensor,
        from_prior: Tensor | None,
        rate: Tensor,
        idle: bool,
    ) -> dict[str, Mean]:
        """Improve the discriminators, then let them judge the generator."""
        clips = min(len(generated), self.settings.discriminator_clips)
        fakes = (
            generated[:clips] if from_prior is None else torch.cat([generated[:clips], from_prior])
        )
        judged = self.discriminators, fakes, recorded[:clips]
        with self._mixed_precision():
            loss = discriminator_loss(*judged)
        self._discriminator_optimizer.descend(self._own_part(Mean(loss, clips), idle), rate)
        with self._mixed_precision():
            losses = {"discriminator": loss.detach(), **adversarial_losses(*judged)}
        if from_prior is not None and self._focus.prior_clips:
            # A batch of one clip has none to spare for the prior.
            losses.setdefault("prior_adversarial", loss.new_zeros(()))
        return {name: Mean(value, clips) for name, value in losses.items()}

    def _recogniser_step(
        self,
        phone_recogniser: PhoneRecogniser,
        batch: Batch,
        spoken: Labelled,
        rate: Tensor,
        idle: bool,
    ) -> dict[str, Mean]:
        """Teach the phone recogniser on recordings, then let it judge the generator's articulation.

        It never learns from generated speech, or the two would agree on sounds of their own.
        """
        whole = batch.samples, tokens_by_frame(batch), batch.frame_mask
        lesson = Labelled(*(part[: self.settings.discriminator_clips] for part in whole))
        with self._mixed_precision():
            heard = phone_recogniser.train()(lesson)
        loss = Mean(heard["phones"].value + 0.3 * heard["tones"].value, heard["phones"].size)
        self._phone_recogniser_optimizer.descend(self._own_part(loss, idle), rate)
        with self._mixed_precision():
            return {
                "phone_recogniser": Mean(loss.value.detach(), loss.size),
                **phone_recogniser.eval()(spoken),
            }

    @torch.no_grad()
    def _update_average(self) -> None:
        # A short memory at first, or the random start would linger in the average.
        share = 1 / min(self.settings.average_over, 1 + self.step / 10)
        torch._foreach_lerp_([*self.average.parameters()], [*self.model.parameters()], share)

    @torch.no_grad()
    def validation_losses(self, batch: Batch) -> dict[str, float]:
        """The averaged model's losses, on the same segments and noise each time."""
        torch.manual_seed(self.settings.seed)
        with self._mixed_precision():
            means = _reconstruction_losses(
                self.average(batch, self._focus), self.settings.model.audio
            )
        return {loss: mean.value.item() for loss, mean in means.items()}

    def _mixed_precision(self) -> torch.autocast:
        return torch.autocast(
            self.device.type, torch.bfloat16, enabled=self._bfloat16, cache_enabled=not self._replay
        )

    def _stateful(self) -> dict[str, Any]:
        parts: dict[str, Any] = {
            "model": self.model,
            "average": self.average,
            "optimizer": self._optimizer,
            "discriminators": self.discriminators,
            "discriminator_optimizer": self._discriminator_optimizer,
        }
        if self.phone_recogniser:
            parts |= {
                "phone_recogniser": self.phone_recogniser,
                "phone_recogniser_optimizer": self._phone_recogniser_optimizer,
            }
        return parts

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


def _reconstruction_losses(output: Reconstruction, audio: AudioSpec) -> dict[str, Mean]:
    means, generated, recorded, mel, *_ = output
    if generated is None or recorded is None:
        return dict(means)
    mel = log_mel_spectrogram(recorded, audio) if mel is None else mel
    return means | {
        "mel": Mean(mel_loss(generated, mel, audio), generated.numel()),
        "stft": Mean(stft_loss(generated, recorded, audio), generated.numel()),
    }
