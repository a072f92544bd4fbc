"""`kouji export`: a run to a model folder."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import torch
from msgspec.structs import replace
from torch import Tensor

from kouji.corpus.pitch import track_pitch
from kouji.errors import AudioError
from kouji.export.quantising import quantise
from kouji.export.tracing import write_graphs
from kouji.export.voices import Blend, voice_embeddings
from kouji.files import PathLike, write_record
from kouji.outputs import IsOurs, is_record, replacing, vouched_by, wrote
from kouji.synthesis import Synthesizer, model_folder
from kouji.synthesis.model_folder import ModelDescription, Voice
from kouji.training import run_folder
from kouji.training.run_folder import RunDescription, Trained, load_trained

_PITCH_SENTENCE = "春天来了，山上的花都开了，我们去看看吧。"


def export(
    run: PathLike,
    output: PathLike,
    voices: Mapping[str, Blend] | None = None,
    trainable: bool = False,
    int8: bool = False,
    manners: Mapping[str, Blend] | None = None,
    best: bool = False,
) -> ModelDescription:
    """Write a run's averaged weights as a model folder with `voices`, or with every speaker.

    A voice in `manners` takes its rhythm and tune from those speakers. With `best`, the weights are
    those of the lowest held-out loss, not the last.

    The folder holds no embedding but those of its own voices.
    """
    trained = load_trained(run, best)
    voices = voices or {speaker: {speaker: 1.0} for speaker in trained.speakers}
    embeddings = voice_embeddings(trained, voices, manners or {})
    description = ModelDescription(
        format_version=model_folder.FORMAT_VERSION,
        preset=trained.settings.preset,
        steps=trained.steps,
        audio=trained.settings.model.audio,
        phones=trained.settings.model.phones,
        noise_width=trained.model.noise_width,
        speaking=trained.settings.speaking,
        voices=[
            Voice(name, blend, 0.0, embedding.tolist())
            for (name, blend), embedding in zip(voices.items(), embeddings, strict=True)
        ],
    )
    inputs = [Path(run, run_folder.CHECKPOINT)]
    with replacing(output, _model_files(Path(output), trainable), inputs) as folder:
        write_graphs(trained.model, folder)
        if int8:
            quantise(trained.model, folder)
        write_record(folder / model_folder.DESCRIPTION, description)
        description = _with_measured_pitch(Synthesizer(folder))
        write_record(folder / model_folder.DESCRIPTION, description)
        if trainable:
            _write_trainable(trained, list(voices), embeddings, folder / model_folder.TRAINABLE)
    return description


def _model_files(folder: Path, trainable: bool) -> dict[str, IsOurs]:
    is_model = is_record("noise_width", "voices")
    is_graph = vouched_by(folder / model_folder.DESCRIPTION, is_model)
    graphs = {model_folder.ENCODER: is_graph, model_folder.DECODER: is_graph}
    files = {model_folder.DESCRIPTION: is_model} | graphs

    def is_exported(path: Path) -> bool:
        """A run that was trained in this place is the user's: it names its data."""
        is_run = is_record("settings", "data_fingerprint")(path)
        return is_run and not run_folder.read_description(path.parent).data_fingerprint

    description = f"{model_folder.TRAINABLE}/{run_folder.DESCRIPTION}"
    if trainable or wrote(folder / description, is_exported):
        weights = f"{model_folder.TRAINABLE}/{run_folder.CHECKPOINT}"
        files |= {description: is_exported, weights: vouched_by(folder / description, is_exported)}
    return files


def _with_measured_pitch(synthesizer: Synthesizer) -> ModelDescription:
    def median_pitch(voice: str) -> float:
        try:
            pitch = track_pitch(
                synthesizer.speak(_PITCH_SENTENCE, voice, seed=0).samples,
                synthesizer.description.audio,
            )
        except AudioError:  # Early in training a model only hisses.
            return 0.0
        return float(np.median(pitch.hertz[pitch.voiced]).round())

    voices = [replace(v, pitch_hz=median_pitch(v.name)) for v in synthesizer.description.voices]
    return replace(synthesizer.description, voices=voices)


def _write_trainable(trained: Trained, names: list[str], embeddings: Tensor, folder: Path) -> None:
    weights = trained.model.state_dict() | {"speakers.weight": embeddings}
    halved = {f"average.{name}": weight.half() for name, weight in weights.items()}
    state = halved | {"step": torch.tensor(trained.steps)}
    run_folder.save_tensors(folder / run_folder.CHECKPOINT, state)
    description = RunDescription(run_folder.FORMAT_VERSION, trained.settings, names, "")
    write_record(folder / run_folder.DESCRIPTION, description)
