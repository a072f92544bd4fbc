"""A run: what `kouji train` writes, resumes from, and `kouji export` reads.

run.json                the settings, the speakers, and which data they belong to
checkpoint.safetensors  weights, their moving average and the optimizers, with a checksum
best.safetensors        the averaged weights whose held-out loss was lowest in the latest phase
events.*                TensorBoard's logs
"""

import math
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import safetensors.torch
import torch
from torch import Tensor

from kouji import migrations
from kouji.errors import FileError, TrainingError
from kouji.files import PathLike, Record, atomic, read_bytes, read_record
from kouji.models.interface import SpeechModel
from kouji.training.settings import Settings

FORMAT_VERSION = 2
DESCRIPTION, CHECKPOINT = "run.json", "checkpoint.safetensors"
BEST = "best.safetensors"


class RunDescription(Record, frozen=True):
    format_version: int
    settings: Settings
    speakers: list[str]
    data_fingerprint: str
    source: str = ""  # of the weights that a fine-tuned run started from


class Trained(NamedTuple):
    model: SpeechModel
    settings: Settings
    speakers: list[str]
    steps: int


def read_description(run: Path) -> RunDescription:
    return read_record(run / DESCRIPTION, RunDescription, FORMAT_VERSION, migrations.RUN)


def save_tensors(path: Path, tensors: Mapping[str, Tensor]) -> None:
    stored = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    if broken := [name for name, tensor in stored.items() if not tensor.isfinite().all()]:
        raise TrainingError(f"{broken[0]} is not finite, so {path} is left as it was")
    with atomic(path) as scratch:
        scratch.write_bytes(safetensors.torch.save(stored | {"checksum": _checksum(stored)}))


def load_tensors(path: Path) -> dict[str, Tensor]:
    try:
        tensors = safetensors.torch.load(read_bytes(path))
    except safetensors.SafetensorError as error:
        raise FileError(f"{path} is damaged: {error}") from error
    if tensors.pop("checksum", None) != _checksum(tensors):
        raise FileError(f"{path} is damaged: its checksum does not match")
    return {migrations.tensor_name(name): tensor for name, tensor in tensors.items()}


def _checksum(tensors: Mapping[str, Tensor]) -> Tensor:
    total = 0
    for name in sorted(tensors):
        total = zlib.crc32(tensors[name].numpy().tobytes(), zlib.crc32(name.encode(), total))
    return torch.tensor(total)


def under(part: str, state: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """The entries named "part.key", by key."""
    prefix = f"{part}."
    return {key.removeprefix(prefix): state[key] for key in state if key.startswith(prefix)}


def keep_if_best(
    run: Path, state: Mapping[str, Tensor], settings: Settings, held_out: Mapping[str, float]
) -> None:
    """Phases weigh their losses differently, so each is compared only with itself."""
    phase, taken = settings.phase_at(int(state["step"]) - 1)
    weights = settings.phases[phase].weights
    loss = sum(weights.get(name, 0) * value for name, value in held_out.items())
    if (run / BEST).exists():
        best = load_tensors(run / BEST)
        if best["step"] >= state["step"] - taken and not loss <= best["loss"]:
            return
    if math.isfinite(loss):
        averaged = {name: state[name] for name in state if name.startswith(("average.", "step"))}
        save_tensors(run / BEST, averaged | {"loss": torch.tensor(loss)})


def load_trained(folder: PathLike, best: bool = False) -> Trained:
    """The averaged model of a run, or of the trainable weights in a model folder."""
    run = Path(folder)
    if not (run / DESCRIPTION).exists():
        raise FileError(f"{run} is neither a run nor a model with trainable weights")
    description = read_description(run)
    state = load_tensors(run / (BEST if best else CHECKPOINT))
    model = description.settings.model.build(len(description.speakers))
    model.load_state_dict(under("average", state))
    return Trained(model.eval(), description.settings, description.speakers, int(state["step"]))
