"""A model folder: what `kouji export` writes and `kouji say` loads, whatever the preset.

model.json    the form of its audio, its phones, its voices and the default noise scales
encoder.onnx  tokens to states and durations
decoder.onnx  states and durations to samples
trainable/    optional: weights to fine-tune from, stored as a run is
"""

from pathlib import Path

from kouji import migrations
from kouji.audio.spec import AudioSpec
from kouji.errors import FileError
from kouji.files import Record, read_record

FORMAT_VERSION = 2
DESCRIPTION, ENCODER, DECODER, TRAINABLE = "model.json", "encoder.onnx", "decoder.onnx", "trainable"
BUNDLED = Path(__file__).with_name("bundled")


class Speaking(Record, frozen=True):
    noise_scale: float  # multiplies the prior's deviation
    duration_noise: float  # deviation of the duration predictor's noise


class Voice(Record, frozen=True):
    name: str
    speakers: dict[str, float]  # each one's share
    pitch_hz: float  # its median on a fixed sentence
    embedding: list[float]


class ModelDescription(Record, frozen=True):
    format_version: int
    preset: str
    steps: int
    audio: AudioSpec
    phones: tuple[str, ...]  # by id
    noise_width: int
    speaking: Speaking
    voices: list[Voice]  # the default comes first


def files_of(folder: Path | None) -> list[Path]:
    """What speaking reads from a model folder, or from the bundled one."""
    return [(folder or BUNDLED) / name for name in (DESCRIPTION, ENCODER, DECODER)]


def read_description(folder: Path) -> ModelDescription:
    if not (folder / DESCRIPTION).exists():
        raise FileError(f"{folder} is not a model folder; make one with `kouji export`")
    return read_record(folder / DESCRIPTION, ModelDescription, FORMAT_VERSION, migrations.MODEL)
