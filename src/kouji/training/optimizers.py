"""AdamW, with Muon for the matrices that it suits, stepped and stored as one."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from kouji.models.decoders.hifigan import HifiGanStage
from kouji.models.interface import SpeechModel
from kouji.models.layers.convnext import ConvNeXtBlock
from kouji.models.layers.transformer import TransformerLayer
from kouji.training.muon import Muon
from kouji.training.process_group import ProcessGroup
from kouji.training.settings import OptimizerSettings, Phase

_MUON_BLOCKS = ConvNeXtBlock, TransformerLayer, HifiGanStage


class Optimizer:
    def __init__(
        self,
        network: nn.Module,
        settings: OptimizerSettings,
        rate: float,
        group: ProcessGroup,
        matrices: Sequence[Tensor] | None = None,
    ) -> None:
        """Muon takes `matrices`, or by default those inside a speech model's residual blocks."""
        self._group = group
        self._parameters = dict(network.named_parameters())
        self._clip_norm = settings.clip_norm or float("inf")
        if matrices is None:
            blocks = [module for module in network.modules() if isinstance(module, _MUON_BLOCKS)]
            matrices = [m.weight for b in blocks for m in b.modules() if isinstance(m, nn.Linear)]
        matrices = matrices if settings.muon_rate else []
        voices = [network.speakers.weight] if isinstance(network, SpeechModel) else []
        voices = voices if settings.speaker_rate else []
        apart = {id(parameter) for parameter in [*matrices, *voices]}
        others = [p for p in network.parameters() if id(p) not in apart]
        adam = partial(
            torch.optim.AdamW,
            betas=settings.betas,
            eps=1e-9,
            fused=True,
            capturable=group.device.type == "cuda",
        )
        self._parts: list[Any] = [adam(others, rate, weight_decay=settings.weight_decay)]
        if voices:
            self._parts.append(adam(voices, settings.speaker_rate, weight_decay=0.0))
        if matrices:
            self._parts.append(Muon(matrices, settings.muon_rate, settings.weight_decay))

    def enter(self, phase: Phase) -> None:
        """Take on the phase's betas and weight decay, or the run's where it has none."""
        for part in self._parts:
            for name, own in (("betas", phase.betas), ("weight_decay", phase.weight_decay)):
                part.param_groups[0][name] = part.defaults.get(name) if own is None else own

    def descend(self, loss: Tensor, rate_factor: Tensor | float) -> Tensor:
        """Take one step, unless the loss or its gradient is not finite. Say whether it did.

        `loss` is this process's part of the group's. Nothing here waits for a GPU.
        """
        parameters = [p for p in self._parameters.values() if p.requires_grad]
        loss.backward(inputs=parameters)
        self._group.sum_gradients(parameters)
        norm = nn.utils.clip_grad_norm_(parameters, self._clip_norm)
        finite = (self._group.total(loss) + norm).isfinite()
        for part in self._parts:
            part.found_inf = (~finite).float()
            part.param_groups[0]["lr"] = part.defaults["lr"] * rate_factor
            part.step()
            part.zero_grad()
        return finite

    def state_dict(self) -> dict[str, Tensor]:
        return {
            f"{name}/{moment}": value
            for name, parameter in self._parameters.items()
            for part in self._parts
            for moment, value in part.state.get(parameter, {}).items()
        }

    def load_state_dict(self, state: Mapping[str, Tensor]) -> None:
        owners = {p: part for part in self._parts for p in part.param_groups[0]["params"]}
        for key, value in state.items():
            name, moment = key.split("/")
            parameter = self._parameters[name]
            owners[parameter].state[parameter][moment] = value.to(parameter.device)
