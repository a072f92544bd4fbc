"""A detector's network as a learner, for the training loop to step."""

import logging
from pathlib import Path
from statistics import fmean

import torch
from torch import nn
from torch.nn import functional

from kouji.hardening.batches import Pairs
from kouji.hardening.settings import Settings
from kouji.models.detectors import FAKE, GENUINE
from kouji.training.hardware import best_device, has_fast_bfloat16
from kouji.training.optimizers import Optimizer
from kouji.training.process_group import ProcessGroup
from kouji.training.run_folder import load_tensors, save_tensors, under
from kouji.training.settings import OptimizerSettings
from kouji.training.stepping import take_steps

logger = logging.getLogger(__name__)

_CHECKPOINT_STEPS = 100
_WARM_UP = 0.03  # Of the steps. The rate then falls in a straight line to nothing.
_LABEL_SMOOTHING = 0.02  # Keeps one sure stretch of a clip from outvoting the rest.


class _Learner:
    """Muon steps the convolutions' kernels, if there are any, and AdamW the rest."""

    def __init__(self, network: nn.Module, pairs: Pairs, settings: Settings) -> None:
        assert settings.rate and settings.batch_clips
        self.step, self.group = 0, ProcessGroup(best_device())
        self._network = network.to(self.group.device).train()
        nn.utils.convert_conv2d_weight_memory_format(network, torch.channels_last)
        self._pairs, self._settings, self._count = pairs, settings, settings.batch_clips // 2
        rate, kernels = settings.rate, [p for p in network.parameters() if p.ndim == 4]
        optimizer = OptimizerSettings(rate, 0, (0.9, 0.999), 0.1, muon_rate=rate, clip_norm=5)
        self._optimizer = Optimizer(network, optimizer, rate, self.group, kernels)
        self._losses: list[float] = []

    def learn(self, step: int) -> bool:
        device, seed, steps = self.group.device, self._settings.seed, self._settings.steps
        torch.manual_seed(hash((seed, step)))  # For dropout.
        clips = torch.from_numpy(self._pairs.draw(self._count, [seed, step])).flatten(0, 1)
        labels = torch.tensor([GENUINE, FAKE]).repeat_interleave(self._count).to(device)
        with torch.autocast(device.type, torch.bfloat16, has_fast_bfloat16(device)):
            logits = self._network(clips.to(device))
        loss = functional.cross_entropy(logits.float(), labels, label_smoothing=_LABEL_SMOOTHING)
        self._losses.append(loss.item())
        self.step = step + 1
        factor = min(self.step / (_WARM_UP * steps), 1 - step / steps)
        return bool(self._optimizer.descend(loss, factor))

    def save(self, path: Path) -> None:
        parts = {"network": self._network.state_dict(), "optimizer": self._optimizer.state_dict()}
        state = {f"{part}.{key}": value for part in parts for key, value in parts[part].items()}
        save_tensors(path, state | {"step": torch.tensor(self.step)})
        logger.info(
            "Step %d of %d: loss %.3f", self.step, self._settings.steps, fmean(self._losses)
        )
        self._losses.clear()

    def load(self, path: Path) -> None:
        state = load_tensors(path)
        self._network.load_state_dict(under("network", state))
        self._optimizer.load_state_dict(under("optimizer", state))
        self.step = int(state["step"])
        logger.info("Resuming at step %d", self.step)


def fit(
    network: nn.Module, pairs: Pairs, settings: Settings, checkpoint: Path, deadline: float
) -> int:
    """Train `network` in place, from `checkpoint` if there is one, and return the step reached.

    `deadline` is a time on the monotonic clock.
    """
    learner = _Learner(network, pairs, settings)
    if checkpoint.exists():
        learner.load(checkpoint)
    take_steps(
        learner,
        range(learner.step, settings.steps),
        learner.learn,
        lambda _seconds_left: learner.save(checkpoint),
        total=settings.steps,
        save_every=_CHECKPOINT_STEPS,
        deadline=deadline,
    )
    return learner.step
