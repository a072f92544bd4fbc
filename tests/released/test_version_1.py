"""What the first release stored still opens whole. The fixtures were written by that release."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import kouji
from kouji.audio.spec import AudioSpec
from kouji.corpus.prepared import PreparedData
from kouji.export.folder import export
from kouji.models.critics import phone_recogniser
from kouji.models.layers.convnext import ConvNeXtConfig
from kouji.text.phones import MANDARIN_PHONES
from kouji.training import run_folder

STORED = Path(__file__).with_name("version-1")
SPOKEN = np.load(STORED / "spoken.npy")


def speak(model):
    return kouji.Synthesizer(model).speak("你好吗？", seed=0)


def test_a_model_speaks_as_it_did():
    speech = speak(STORED / "model")
    assert speech.sample_rate == 16_000
    np.testing.assert_allclose(speech.samples, SPOKEN, atol=1e-3)
    assert kouji.Synthesizer(STORED / "model").description.phones == MANDARIN_PHONES


def test_a_run_exports_to_the_model_that_it_did(tmp_path):
    export(STORED / "run", tmp_path)
    np.testing.assert_allclose(speak(tmp_path).samples, SPOKEN, atol=1e-3)


@pytest.mark.parametrize("rate", [16_000, 24_000])
def test_prepared_data_is_read_at_a_models_rate(rate):
    data = PreparedData(STORED / "data", AudioSpec.at(rate))
    assert sorted(clip.text for clip in data.clips) == sorted(["你好。", "再见。", "谢谢。"])
    example = data[0]
    assert len(example.samples) == example.durations.sum() * data.audio.hop
    assert example.bandwidth == 8000


def test_a_run_resumes_with_every_tensor(tmp_path, kouji_command, monkeypatch):
    # The fixture's recogniser was shrunk in the same way, to keep its file small.
    monkeypatch.setattr(phone_recogniser, "_NETWORK", ConvNeXtConfig(width=8, blocks=1, kernel=3))
    run = shutil.copytree(STORED / "run", tmp_path / "run")
    before = run_folder.load_tensors(run / run_folder.CHECKPOINT)
    longer = "--set", "phases.adversarial.steps=3"
    status, out, err = kouji_command("train", STORED / "data", "-o", run, *longer)
    assert (status, out[:18]) == (0, "Finished at step 5"), err
    after = run_folder.load_tensors(run / run_folder.CHECKPOINT)
    assert before.keys() <= after.keys()
    counter = "phone_recogniser_optimizer.network.input.weight/step"
    assert after[counter] == before[counter] + 1
    assert run_folder.read_description(run).settings.phases["adversarial"].prior_clips == 4


def test_trainable_weights_are_fine_tuned(tmp_path, kouji_command):
    steps = "--set", "phases.spectral.steps=1", "--set", "phases.adversarial.steps=0"
    arguments = STORED / "data", "-o", tmp_path, "--init", STORED / "model", *steps
    assert kouji_command("train", *arguments)[0] == 0
    assert run_folder.read_description(tmp_path).settings.model.audio.rate == 16_000
