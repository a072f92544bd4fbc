import shutil
import signal

import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from kouji.errors import FileError, OptionError, TrainingError
from kouji.training import trainer
from kouji.training.loop import train
from kouji.training.run_folder import (
    BEST,
    CHECKPOINT,
    keep_if_best,
    load_tensors,
    load_trained,
    save_tensors,
)
from kouji.training.settings import load_settings


@pytest.fixture
def settings(tiny_swift):
    return lambda changes=None: load_settings("swift", changes=tiny_swift | (changes or {}))


def test_resumed_equals_uninterrupted(prepared, settings, finished_run, tmp_path, monkeypatch):
    assert train(prepared, tmp_path, settings(), minutes=1e-9) == (1, False)
    take_step = trainer.Trainer.take_step

    def interrupted_in_the_fifth(self, *arguments):
        if self.step == 4:
            signal.raise_signal(signal.SIGINT)
        return take_step(self, *arguments)

    monkeypatch.setattr(trainer.Trainer, "take_step", interrupted_in_the_fifth)
    with pytest.raises(KeyboardInterrupt):
        train(prepared, tmp_path, settings())
    assert load_tensors(tmp_path / CHECKPOINT)["step"] == 5
    assert train(prepared, tmp_path, settings()) == (6, True)
    assert train(prepared, tmp_path, settings()) == (6, True)
    resumed, whole = (load_tensors(run / CHECKPOINT) for run in (tmp_path, finished_run))
    torch.testing.assert_close(resumed, whole, atol=0, rtol=0)


def test_held_out_losses_fall_and_reach_tensorboard_with_audio(prepared, settings, tmp_path):
    changes = {"phases.spectral.steps": 60, "phases.adversarial.steps": 0, "checkpoint_every": 15}
    train(prepared, tmp_path, settings(changes | {"optimizer.warmup_steps": 10}))
    events = EventAccumulator(str(tmp_path)).Reload()
    for loss in ("mel", "pitch", "duration"):
        first, *_, last = events.Scalars(f"validation/{loss}")
        assert last.value < 0.9 * first.value, loss
    assert any(tag.endswith("/spoken") for tag in events.Tags()["audio"])


def test_a_loss_that_is_not_finite_never_reaches_the_checkpoint(
    prepared, settings, finished_run, tmp_path, monkeypatch
):
    run = shutil.copytree(finished_run, tmp_path / "run")
    monkeypatch.setattr(trainer, "mel_loss", lambda generated, *_: generated.mean() * torch.nan)
    with pytest.raises(TrainingError, match="not finite"):
        train(prepared, run, settings({"phases.adversarial.steps": 30}))
    with pytest.raises(TrainingError, match="not finite"):
        save_tensors(run / CHECKPOINT, {"weight": torch.tensor([torch.inf])})
    assert (run / CHECKPOINT).read_bytes() == (finished_run / CHECKPOINT).read_bytes()


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-100], lambda data: data[:-9] + bytes([data[-9] ^ 1]) + data[-8:]]
)
def test_a_damaged_checkpoint_is_an_error_and_is_left_alone(
    prepared, settings, finished_run, tmp_path, damage
):
    run = shutil.copytree(finished_run, tmp_path / "run")
    damaged = damage((run / CHECKPOINT).read_bytes())
    (run / CHECKPOINT).write_bytes(damaged)
    with pytest.raises(FileError, match="damaged"):
        train(prepared, run, settings())
    assert (run / CHECKPOINT).read_bytes() == damaged


def test_a_run_resumes_with_a_smaller_batch(prepared, settings, finished_run, tmp_path):
    run = shutil.copytree(finished_run, tmp_path / "run")
    smaller = settings({"batch_clips": 2, "phases.adversarial.steps": 4})
    assert train(prepared, run, smaller, device="cpu") == (7, True)
    with pytest.raises(TrainingError, match="no device 'abacus'"):
        train(prepared, run, smaller, device="abacus")


def test_the_best_checkpoint_is_the_lowest_of_the_latest_phase(settings, tmp_path):
    kept = []
    for step, mel in enumerate([3, 1, 2, 9, 8, 8.5], start=1):
        keep_if_best(tmp_path, {"step": torch.tensor(step)}, settings(), {"mel": mel})
        kept.append(int(load_tensors(tmp_path / BEST)["step"]))
    assert kept == [1, 2, 2, 4, 5, 5]


def test_a_second_ctrl_c_stops_at_once(prepared, settings, tmp_path, monkeypatch):
    def impatient(*_):
        signal.raise_signal(signal.SIGINT)
        signal.raise_signal(signal.SIGINT)
        pytest.fail("the step went on")

    monkeypatch.setattr(trainer.Trainer, "take_step", impatient)
    with pytest.raises(KeyboardInterrupt):
        train(prepared, tmp_path, settings().without("wav2vec"))
    assert load_tensors(tmp_path / CHECKPOINT)["step"] == 0


def test_speakers_who_share_a_manner_keep_it_and_nothing_else(prepared, settings, tmp_path):
    changes = {"shared_manners.low": "high", "phases.adversarial.steps": 0, "batch_window": 64}
    train(prepared, tmp_path, settings(changes))
    model = load_trained(tmp_path, best=True).model
    same = torch.eq(*model.speakers.weight)
    assert same[-model.manner_width :].all()
    assert not same[: -model.manner_width].any()


def test_other_settings_cannot_slip_into_a_run(prepared, settings, finished_run):
    with pytest.raises(TrainingError, match="seed = 1234, not 1"):
        train(prepared, finished_run, settings({"seed": 1}))


def test_a_run_resumes_with_its_own_settings_where_the_preset_differs(
    prepared, finished_run, tmp_path, kouji_command
):
    run = shutil.copytree(finished_run, tmp_path / "run")
    longer = "--set", "phases.adversarial.steps=4"
    assert "Finished at step 7" in kouji_command("train", prepared, "-o", run, *longer)[1]


def test_a_skipped_phase_can_be_taken_up_later(prepared, settings, finished_run, tmp_path):
    train(prepared, tmp_path, settings({"phases.adversarial.steps": 0}))
    train(prepared, tmp_path, settings())
    resumed, whole = (load_tensors(run / CHECKPOINT) for run in (tmp_path, finished_run))
    torch.testing.assert_close(resumed, whole, atol=0, rtol=0)


def test_unknown_settings_are_refused_by_name(settings):
    with pytest.raises(OptionError, match="rtae"):
        settings({"optimizer.rtae": 1})


def test_a_feature_model_that_cannot_be_had_names_the_option(prepared, tmp_path, kouji_command):
    absent = ("--wav2vec-model", tmp_path / "absent")
    status, _, error = kouji_command("train", prepared, "-o", tmp_path / "run", *absent)
    assert (status, error.count("\n")) == (1, 1)
    assert "--wav2vec-model" in error
    assert not (tmp_path / "run" / CHECKPOINT).exists()
