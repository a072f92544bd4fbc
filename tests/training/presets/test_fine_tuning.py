import pytest
import torch
from msgspec.structs import replace

from kouji.files import write_record
from kouji.synthesis.model_folder import BUNDLED, TRAINABLE
from kouji.training.loop import train
from kouji.training.run_folder import (
    CHECKPOINT,
    DESCRIPTION,
    load_tensors,
    load_trained,
    read_description,
)

# With no steps to take, a run holds exactly what it started from.
NO_STEPS = "--set", "phases.joint.steps=0", "--no-wav2vec"
SMALL_JUDGE = "--set", 'discriminators=[{kind="waveform"}]'


@pytest.fixture(scope="module")
def source(prepared, tiny, tmp_path_factory):
    """A run whose speakers are "low" and "other", where the data has "high" and "low"."""
    run = tmp_path_factory.mktemp("source")
    train(prepared, run, tiny("paper", {"phases.joint.steps": 1}))
    write_record(run / DESCRIPTION, replace(read_description(run), speakers=["low", "other"]))
    return run


def test_weights_and_known_speakers_carry_over(prepared, source, tmp_path, kouji_command):
    command = "train", prepared, "-o", tmp_path, "--init", source, *NO_STEPS, *SMALL_JUDGE
    assert kouji_command(*command)[0] == 0
    before, after = (load_tensors(run / CHECKPOINT) for run in (source, tmp_path))
    low, other = before["average.speakers.weight"]
    before["average.speakers.weight"] = torch.stack([(low + other) / 2, low])
    assert after.pop("step") == 0
    for name, weight in after.items():
        torch.testing.assert_close(weight, before[name.replace("model.", "average.", 1)])


def test_the_bundled_model_is_tuned_and_the_command_resumes(prepared, tmp_path, kouji_command):
    command = "train", prepared, "-o", tmp_path, "--init", "bundled", "--no-wav2vec"
    command += "--minutes", 1e-9, "--set", "batch_clips=2"
    assert "at step 1 of" in kouji_command(*command)[1]
    assert "at step 2 of" in kouji_command(*command)[1]
    bundled, tuned = load_trained(BUNDLED / TRAINABLE), load_trained(tmp_path)
    assert tuned.speakers == ["high", "low"]
    weights = [trained.model.decoder.network.input.weight for trained in (bundled, tuned)]
    assert 0 < (weights[0] - weights[1]).abs().max() < 0.01
    # The data has no English, so what reads it is held still.
    torch.testing.assert_close(
        *(trained.model.prior.state_dict() for trained in (bundled, tuned)), atol=0, rtol=0
    )


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--preset", "swift"], "cannot be fine-tuned as swift"),
        (["--set", "model.latent_width=8"], "cannot change the model settings"),
    ],
)
def test_the_model_is_the_sources(prepared, source, tmp_path, kouji_command, options, said):
    status, _, error = kouji_command("train", prepared, "-o", tmp_path, "--init", source, *options)
    assert status == 1 and said in error


def test_a_source_without_weights_is_refused(prepared, tmp_path, kouji_command):
    status, _, error = kouji_command("train", prepared, "-o", tmp_path, "--init", prepared)
    assert status == 1 and "--trainable" in error


def test_a_run_is_not_taken_over_by_another_source(prepared, source, kouji_command):
    command = "train", prepared, "-o", source, "--init", source, *NO_STEPS, *SMALL_JUDGE
    status, _, error = kouji_command(*command)
    assert status == 1 and "started from random weights" in error
