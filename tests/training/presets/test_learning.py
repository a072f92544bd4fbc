"""The published presets, shrunk, from prepared data to speech."""

import numpy as np
import pytest
import torch
from msgspec.structs import replace
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import kouji
from kouji.audio.spec import ANALYSIS
from kouji.errors import TrainingError
from kouji.export.folder import export
from kouji.synthesis.graphs import Graphs
from kouji.training import loop
from kouji.training.batches import training_order
from kouji.training.mixture import Mixture
from kouji.training.run_folder import CHECKPOINT, load_tensors, load_trained

QUICKLY = {"optimizer.rate": 5e-3, "optimizer.warmup_steps": 0, "checkpoint_every": 10}
SCHEDULES = {
    "paper": {"phases.joint.steps": 120, "phases.joint.guided_steps": 60, "optimizer.rate": 2e-3},
    "fastspeech2": {
        "phases.acoustic.steps": 40,
        "phases.acoustic.ramps.binarisation": 200,
        "phases.vocoder.steps": 20,
    },
}


@pytest.fixture(scope="module")
def runs(prepared, tiny, traced_once, tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    for preset, schedule in SCHEDULES.items():
        loop.train(prepared, folder / preset, tiny(preset, QUICKLY | schedule))
    return folder


@pytest.mark.parametrize(
    ("preset", "losses"),
    [
        ("paper", ["mel", "kl"]),
        ("fastspeech2", ["spectrogram", "pitch", "energy", "mel"]),
    ],
)
def test_held_out_losses_fall(runs, preset, losses):
    events = EventAccumulator(str(runs / preset)).Reload()
    for loss in losses:
        first, *_, last = events.Scalars(f"validation/{loss}")
        assert last.value < 0.97 * first.value, loss


@pytest.mark.parametrize("preset", SCHEDULES)
@torch.no_grad()
def test_exported_graphs_equal_torch_and_speak(runs, preset, tmp_path):
    export(runs / preset, tmp_path / "float")
    export(runs / preset, tmp_path / "int8", int8=True)
    exact, rounded = Graphs(tmp_path / "float"), Graphs(tmp_path / "int8")
    model = load_trained(runs / preset).model
    voice = model.speakers.weight[1].view(1, 1, -1).clone()
    torch.manual_seed(0)
    for length in (3, 40):
        noise = 0.3 * torch.randn(1, length, model.duration_noise_width)
        reading = torch.randint(1, 5, (1, length, 3)), voice, noise
        states, durations = model.encode(*reading)
        found = exact.encode(*(tensor.numpy() for tensor in reading))
        np.testing.assert_allclose(found[0], states, atol=1e-4)
        np.testing.assert_array_equal(found[1], durations)

        speaking = states, durations + 1, voice
        speaking += (torch.randn(1, durations.sum() + length, model.noise_width),)
        expected = model.decode(*speaking, torch.tensor(0.5), torch.tensor(1.1)).numpy()
        arrays = [tensor.numpy() for tensor in speaking]
        np.testing.assert_allclose(exact.decode(*arrays, 0.5, 1.1), expected, atol=1e-4)
        error = np.std(rounded.decode(*arrays, 0.5, 1.1) - expected) / np.std(expected)
        assert 1e-4 < error < 0.05
    assert len(kouji.Synthesizer(tmp_path / "int8").speak("你好", speed=1.3).timings) == 2


def test_each_half_of_fastspeech2_rests_while_the_other_trains(prepared, tiny, tmp_path):
    settings = tiny("fastspeech2", {"phases.acoustic.steps": 2, "phases.vocoder.steps": 1})
    states = []
    for _ in range(3):
        loop.train(prepared, tmp_path, settings, minutes=1e-9)
        states.append(load_tensors(tmp_path / CHECKPOINT))

    def moved(before, after):
        names = [name for name in before if name.startswith("model.")]
        return {name.split(".")[1] for name in names if not before[name].equal(after[name])}

    assert {"encoder", "aligner", "decoder"} <= moved(*states[:2])
    assert "vocoder" not in moved(*states[:2])
    assert moved(*states[1:]) == {"vocoder"}


def test_clips_too_hurried_for_blanks_are_named(prepared, tiny, tmp_path, monkeypatch, caplog):
    data, settings = Mixture(prepared, ANALYSIS), tiny("paper", {"phases.joint.steps": 12})
    monkeypatch.setattr(loop, "Mixture", lambda *_: data)
    hurried = data.split("train")[0]
    data.clips[hurried] = replace(data.clips[hurried], name="hurried", tokens=999)
    loop.train(prepared, tmp_path, settings, minutes=1e-9)
    assert "too few frames for their tokens and blanks: hurried" in caplog.text
    used = {clip for planned in training_order(data, settings) for clip in planned.clips}
    assert set(data.split("train")) - used == {hurried}

    data.clips[:] = [replace(clip, tokens=999) for clip in data.clips]
    with pytest.raises(TrainingError, match="no training clip"):
        loop.train(prepared, tmp_path, settings)
