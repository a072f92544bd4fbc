"""A speech model's two steps as ONNX graphs."""

import warnings
from collections.abc import Callable, Mapping
from pathlib import Path

import torch
from torch import Tensor, nn

from kouji.models.interface import SpeechModel
from kouji.synthesis.model_folder import DECODER, ENCODER

# The axis that varies, for each input and output that has one.
_LENGTHS = {
    "tokens": "tokens",
    "duration_noise": "tokens",
    "states": "tokens",
    "durations": "tokens",
    "noise": "frames",
    "samples": "samples",
}


class _Method(nn.Module):
    """Presents one method of a model as a module, which is all that the exporter takes."""

    def __init__(self, model: nn.Module, method: Callable[..., object]) -> None:
        super().__init__()
        self.model, self.forward = model, method


def trace(module: nn.Module, inputs: Mapping[str, Tensor], outputs: list[str], path: Path) -> None:
    axes = {name: {1: _LENGTHS[name]} for name in [*inputs, *outputs] if name in _LENGTHS}
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            module.eval(),
            tuple(inputs.values()),
            path,
            input_names=list(inputs),
            output_names=outputs,
            dynamic_axes=axes,
            opset_version=20,
            dynamo=False,  # Tracing takes a second, where the newer exporter takes a minute.
        )


@torch.no_grad()
def write_graphs(model: SpeechModel, folder: Path) -> None:
    tokens, frames_each = torch.ones(1, 23, 3, dtype=torch.long), 3
    voice = model.speakers.weight[:1].unsqueeze(1).clone()
    duration_noise = torch.zeros(1, 23, model.duration_noise_width)
    reading = {"tokens": tokens, "voice": voice, "duration_noise": duration_noise}
    trace(_Method(model, model.encode), reading, ["states", "durations"], folder / ENCODER)
    speaking = {
        "states": model.encode(**reading).states,
        "durations": tokens[..., 0] * frames_each,
        "voice": voice,
        "noise": torch.zeros(1, 23 * frames_each, model.noise_width),
        "noise_scale": torch.tensor(1.0),
        "pitch_ratio": torch.tensor(1.0),
    }
    trace(_Method(model, model.decode), speaking, ["samples"], folder / DECODER)
