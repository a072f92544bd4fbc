"""AdamW, with Muon for the matrices that it suits, stepped and stored as one."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from kouji.models.convnext import ConvNeXtBlock
from kouji.training.settings import OptimizerSettings


class Optimizer:
    def __init__(self, network: nn.Module, settings: OptimizerSettings, rate: float) -> None:
        self._parameters = dict(network.named_parameters())
        self._clip_norm = settings.clip_norm or float("inf")
        blocks = [module for module in network.modules() if isinstance(module, ConvNeXtBlock)]
        matrices = [p for block in blocks for p in block.parameters() if p.ndim == 2]
        matrices = matrices if settings.muon_rate else []
        others = [p for p in network.parameters() if not any(p is matrix for matrix in matrices)]
        decay = settings.weight_decay
        self._parts: list[torch.optim.Optimizer] = [
            torch.optim.AdamW(others, rate, settings.betas, 1e-9, decay, fused=True)
        ]
        if matrices:
            self._parts.append(
                torch.optim.Muon(
                    matrices, settings.muon_rate, decay, adjust_lr_fn="match_rms_adamw"
                )
            )

    def descend(self, loss: Tensor, rate_factor: float) -> bool:
        """Take one step, unless the loss or its gradient is not finite. Say whether it did."""
        parameters = list(self._parameters.values())
        loss.backward(inputs=parameters)
        norm = nn.utils.clip_grad_norm_(parameters, self._clip_norm)
        finite = bool((loss + norm).isfinite())
        for part in self._parts:
            if finite:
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
