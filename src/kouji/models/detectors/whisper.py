"""A linear classifier on what the first layer of Whisper's encoder makes of speech.

That layer knows the sound. Later ones know words and voices, and a classifier on them does worse
on generators that it has not heard. The layer is fetched from the Hugging Face hub and never
trained, so the network's own tensors are the classifier's alone.
"""

import math
from functools import cache
from typing import Literal

import safetensors
import torch
from torch import Tensor, nn
from torch.nn import functional

from kouji.errors import DetectorError
from kouji.files import Record
from kouji.models.detectors.mel import log_mel

_PIECE = 200  # frames, which are 2 s. Attention spans no more, whatever the clip's length.
_HEAD_WIDTH = 64
_LAYER = "layers.0."


class WhisperConfig(Record, frozen=True, tag="whisper", tag_field="kind"):
    model: Literal["openai/whisper-base"]  # Its name on the hub.
    revision: str  # The commit, so that a copy in the cache needs no network.

    def build(self) -> WhisperNet:
        return WhisperNet(self)


@cache
def _tensors(config: WhisperConfig, device: torch.device) -> dict[str, Tensor]:
    """Of the encoder, up to its first layer. Importing transformers would take seconds."""
    from huggingface_hub import hf_hub_download

    try:
        path = hf_hub_download(config.model, "model.safetensors", revision=config.revision)
    except (OSError, ValueError) as error:
        raise DetectorError(
            f"cannot get {config.model} from the Hugging Face hub; try again online, or choose "
            "another detector"
        ) from error
    with safetensors.safe_open(path, "pt") as file:
        names = {key.removeprefix("model.encoder."): key for key in file.keys()}  # noqa: SIM118
        wanted = (name for name in names if name.startswith(("conv", "embed_positions", _LAYER)))
        return {
            name.removeprefix(_LAYER): file.get_tensor(names[name]).to(device, torch.float32)
            for name in wanted
        }


def _feed_forward_units(tensors: dict[str, Tensor], mel: Tensor) -> Tensor:
    """[batch, frames, bands] to [batch, frames / 2, units]."""

    def weights(name: str) -> tuple[Tensor, Tensor | None]:
        return tensors[f"{name}.weight"], tensors.get(f"{name}.bias")

    def normed(frames: Tensor, name: str) -> Tensor:
        return functional.layer_norm(frames, frames.shape[2:], *weights(name))

    frames = functional.gelu(functional.conv1d(mel.mT, *weights("conv1"), padding=1))
    frames = functional.gelu(functional.conv1d(frames, *weights("conv2"), stride=2, padding=1)).mT
    frames = frames + tensors["embed_positions.weight"][: frames.shape[1]]
    heard = normed(frames, "self_attn_layer_norm")
    query, key, value = (
        functional.linear(heard, *weights(f"self_attn.{name}_proj"))
        .unflatten(2, (-1, _HEAD_WIDTH))
        .transpose(1, 2)
        for name in "qkv"
    )
    attended = functional.scaled_dot_product_attention(query, key, value).transpose(1, 2)
    frames = frames + functional.linear(attended.flatten(2), *weights("self_attn.out_proj"))
    return functional.gelu(functional.linear(normed(frames, "final_layer_norm"), *weights("fc1")))


def unit_activity(config: WhisperConfig, mel: Tensor) -> Tensor:
    """The mean of each unit in the layer's feed-forward block, [batch, units]."""
    tensors = _tensors(config, mel.device)
    pieces = mel.tensor_split(math.ceil(mel.shape[1] / _PIECE), dim=1)
    return torch.stack([_feed_forward_units(tensors, piece).mean(1) for piece in pieces]).mean(0)


class WhisperNet(nn.Module):
    """Waveforms [batch, samples] of any length to logits [batch, 2]."""

    def __init__(self, config: WhisperConfig) -> None:
        super().__init__()
        self._config = config
        self.output = nn.Linear(len(_tensors(config, torch.device("cpu"))["fc1.bias"]), 2)

    def forward(self, waveforms: Tensor) -> Tensor:
        return self.output(unit_activity(self._config, log_mel(waveforms)))
