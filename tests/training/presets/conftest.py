import pytest

from kouji.training.settings import load_settings

VOCODER = {"width": 32, "rates": [16, 16], "kernels": [3], "dilations": [1, 3]}
TRANSFORMER = {"width": 32, "layers": 1, "inner_width": 32, "dropout": 0}
SHARED = {
    "batch_clips": 4,
    "model.segment_frames": 8,
    "discriminators": [{"kind": "waveform"}],
}
TINY = {
    "paper": {
        **{f"model.text_encoder.{key}": value for key, value in TRANSFORMER.items()},
        **{f"model.decoder.{key}": value for key, value in VOCODER.items()},
        **{f"model.{part}.network.width": 32 for part in ("posterior", "flow")},
        **{f"model.{part}.network.layers": 2 for part in ("posterior", "flow")},
        "model.latent_width": 16,
        "model.voice_width": 8,
        "model.flow.couplings": 2,
        "model.durations": {"width": 16, "layers": 1, "couplings": 2, "dropout": 0},
        "phases.joint.weights.wav2vec": 0,
    },
    "fastspeech2": {
        **{f"model.encoder.{key}": value for key, value in TRANSFORMER.items()},
        **{f"model.decoder.{key}": value for key, value in TRANSFORMER.items()},
        **{f"model.vocoder.{key}": value for key, value in VOCODER.items()},
        "model.predictors": {"width": 16, "kernel": 3, "dropout": 0},
        "model.postnet": {"width": 16, "layers": 3, "kernel": 5, "dropout": 0},
        "phases.vocoder.batch_clips": 4,
    },
}


@pytest.fixture(scope="session")
def tiny_changes():
    """For each published preset, the changes that shrink it to a toy without dropout."""
    return {preset: SHARED | changes for preset, changes in TINY.items()}


@pytest.fixture(scope="session")
def tiny(tiny_changes):
    """The settings of a shrunken preset, with further changes."""
    return lambda preset, changes=None: load_settings(
        preset, changes=tiny_changes[preset] | (changes or {})
    )
