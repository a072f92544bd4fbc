import pytest

from kouji.audio.spec import ANALYSIS
from kouji.errors import OptionError
from kouji.training.batches import training_order
from kouji.training.mixture import Mixture
from kouji.training.settings import load_settings, preset_names


@pytest.mark.parametrize("preset", preset_names())
def test_fine_tuning_keeps_the_sources_model_and_is_shorter(preset):
    source = load_settings(preset, changes={"model.segment_frames": 20})
    tuned = load_settings(preset, source=source)
    assert tuned.model == source.model
    assert 0 < tuned.total_steps < source.total_steps / 4


def test_the_published_rates():
    joint = load_settings("paper").phases["joint"]
    assert joint.rate_at(1, epoch=8000) == joint.rate_at(700_000, epoch=8000)
    assert joint.rate_at(1, epoch=8000) == pytest.approx(0.368, abs=1e-3)  # 1 / e
    settings = load_settings("fastspeech2")
    for step in (4000, 100_000):
        rate = settings.optimizer.rate * settings.phases["acoustic"].rate_at(step)
        assert rate == pytest.approx((256 * step) ** -0.5, rel=0.02)


def test_each_epoch_has_every_clip_once_and_the_vocoder_has_its_own(prepared, tiny):
    steps = {"phases.acoustic.steps": 25, "phases.vocoder.steps": 5}
    data, settings = Mixture(prepared, ANALYSIS), tiny("fastspeech2", steps)
    order = list(
        training_order(data, tiny("fastspeech2", steps | {"phases.vocoder.batch_clips": 9}))
    )
    assert len(order) == settings.total_steps
    for phase, size, epoch in [(order[:25], 4, 1), (order[25:], 9, 0)]:
        batches = [planned.clips for planned in phase if planned.epoch == epoch]
        assert sorted(clip for clips in batches for clip in clips) == data.split("train")
        assert max(map(len, batches)) == size


@pytest.mark.parametrize(
    ("preset", "key", "value", "named"),
    [
        ("paper", "model.decoder.widht", 64, "widht"),
        ("paper", "model.decoder.rates", [8, 8], "multiply to 256"),
        ("paper", "model.text_encoder.heads", 5, "heads"),
        ("paper", "model.flow.network.kernel", 4, "odd"),
        ("paper", "model.latent_width", 0, "latent_width"),
        ("paper", "phases.joint.part", "vocoder", "whole"),
        ("swift", "model.prior", {"kind": "token"}, "pitch"),
        ("fastspeech2", "model.decoder.width", 64, "same width"),
        ("fastspeech2", "phases.vocoder.weights", {}, "some loss"),
    ],
)
def test_settings_that_cannot_work_are_refused_by_name(preset, key, value, named):
    with pytest.raises(OptionError, match=named):
        load_settings(preset, changes={key: value})
