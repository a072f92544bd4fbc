"""The training loop: step until done or out of time, and resume exactly from there."""

import logging
import time
from pathlib import Path
from statistics import fmean

import torch
from torch import Tensor, nn
from torch.nn import functional

from kouji.errors import TrainingError
from kouji.hardening.batches import Pairs
from kouji.hardening.settings import Settings
from kouji.models.detectors import FAKE, GENUINE
from kouji.progress import track
from kouji.training.hardware import best_device, has_fast_bfloat16
from kouji.training.run_folder import load_tensors, save_tensors, under

logger = logging.getLogger(__name__)

_CHECKPOINT_SECONDS = 30
_WARM_UP = 0.03  # Of the steps. The rate then falls in a straight line to nothing.
_WEIGHT_DECAY = 0.1
_LABEL_SMOOTHING = 0.02  # Keeps one sure stretch of a clip from outvoting the rest.


def _as_matrix(kernel: Tensor) -> Tensor:
    """Muon takes only matrices. This one shares the memory of a channels-last `kernel`."""
    return kernel.permute(0, 2, 3, 1).view(len(kernel), -1)


class Fitter:
    """A network in training. Muon steps the convolutions' kernels, and AdamW the rest."""

    def __init__(self, network: nn.Module, rate: float) -> None:
        self.step = 0
        self._device = best_device()
        self._network = network.to(self._device).train()
        nn.utils.convert_conv2d_weight_memory_format(network, torch.channels_last)
        self._rate = rate
        self._kernels = {p: _as_matrix(p.detach()) for p in network.parameters() if p.ndim == 4}
        others = [p for p in network.parameters() if p.ndim != 4]
        self._optimizers = [
            torch.optim.AdamW(others, rate, weight_decay=0, fused=True),
            torch.optim.Muon(
                self._kernels.values(), rate, _WEIGHT_DECAY, adjust_lr_fn="match_rms_adamw"
            ),
        ]

    def take_step(self, pairs: Tensor, steps: int) -> float:
        """Learn from genuine and fake samples [2, clips, length], and return the loss."""
        labels = torch.tensor([GENUINE, FAKE]).repeat_interleave(pairs.shape[1]).to(self._device)
        with torch.autocast(self._device.type, torch.bfloat16, has_fast_bfloat16(self._device)):
            logits = self._network(pairs.flatten(0, 1).to(self._device))
        loss = functional.cross_entropy(logits.float(), labels, label_smoothing=_LABEL_SMOOTHING)
        self._network.zero_grad()
        loss.backward()
        if not nn.utils.clip_grad_norm_(self._network.parameters(), 5).isfinite():
            raise TrainingError(f"step {self.step + 1} diverged; start again with a lower --rate")
        for kernel, matrix in self._kernels.items():
            matrix.grad = None if kernel.grad is None else _as_matrix(kernel.grad)
        factor = min((self.step + 1) / (_WARM_UP * steps), 1 - self.step / steps)
        for optimizer in self._optimizers:
            optimizer.param_groups[0]["lr"] = self._rate * factor
            optimizer.step()
        self.step += 1
        return loss.item()

    def save(self, path: Path) -> None:
        state = {f"network.{name}": value for name, value in self._network.state_dict().items()}
        for number, optimizer in enumerate(self._optimizers):
            for index, moments in optimizer.state_dict()["state"].items():
                state |= {f"{number}.{index}.{name}": value for name, value in moments.items()}
        save_tensors(path, state | {"step": torch.tensor(self.step)})

    def load(self, path: Path) -> None:
        state = load_tensors(path)
        self._network.load_state_dict(under("network", state))
        for number, optimizer in enumerate(self._optimizers):
            groups = optimizer.state_dict()["param_groups"]
            moments = {index: under(f"{number}.{index}", state) for index in groups[0]["params"]}
            optimizer.load_state_dict({"state": moments, "param_groups": groups})
        self.step = int(state["step"])


def fit(
    network: nn.Module, pairs: Pairs, settings: Settings, checkpoint: Path, deadline: float
) -> int:
    """Train `network` in place, from `checkpoint` if there is one, and return the step reached.

    `deadline` is a time on the monotonic clock.
    """
    assert settings.rate and settings.batch_clips
    fitter = Fitter(network, settings.rate)
    if checkpoint.exists():
        fitter.load(checkpoint)
        logger.info("Resuming at step %d", fitter.step)
    losses, saved = [], time.monotonic()
    for step in track(range(fitter.step, settings.steps), "Training"):
        torch.manual_seed(hash((settings.seed, step)))  # For dropout.
        batch = pairs.draw(settings.batch_clips // 2, [settings.seed, step])
        losses.append(fitter.take_step(torch.from_numpy(batch), settings.steps))
        now = time.monotonic()
        stopping = fitter.step == settings.steps or now >= deadline
        if stopping or now >= saved + _CHECKPOINT_SECONDS:
            fitter.save(checkpoint)
            logger.info("Step %d of %d: loss %.3f", fitter.step, settings.steps, fmean(losses))
            losses, saved = [], now
        if stopping:
            break
    return fitter.step
