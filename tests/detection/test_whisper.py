"""The detector that stands on Whisper's first layer."""

import huggingface_hub
import numpy as np
import pytest
import torch

from kouji.audio import ANALYSIS_RATE, read_audio
from kouji.detection import load_detector
from kouji.detection.loading import BUNDLED
from kouji.detection.stored import read_stored
from kouji.errors import DetectorError
from kouji.models.detectors.mel import log_mel
from kouji.models.detectors.whisper import WhisperConfig, unit_activity


@pytest.fixture(scope="module")
def config():
    try:
        return read_stored(BUNDLED["kouji-whisper"]).description.network.members[-1]
    except DetectorError as error:
        pytest.skip(str(error))


@pytest.fixture(scope="module")
def speech(spoken_corpus):
    return np.concatenate([read_audio(spoken_corpus[0].with_name(f"{n}.wav")) for n in range(2)])


@torch.inference_mode()
def test_the_spectrum_and_the_layer_are_those_of_transformers(config, speech):
    from transformers import WhisperFeatureExtractor, WhisperModel

    mel = log_mel(torch.from_numpy(speech)[None])[:, :100]
    theirs = WhisperFeatureExtractor()(speech, sampling_rate=ANALYSIS_RATE, return_tensors="pt")
    gaps = (theirs.input_features.mT[:, :100] - mel)[mel > 0.3]  # Far above either's floor.
    assert len(gaps) > 500
    assert gaps.std() < 0.005  # They differ by the level alone.

    encoder = WhisperModel.from_pretrained(
        config.model, revision=config.revision, encoder_layers=1, decoder_layers=0
    ).encoder
    encoder.config.max_source_positions = 50  # It insists on this many frames.
    encoder.embed_positions = torch.nn.Embedding.from_pretrained(
        encoder.embed_positions.weight[:50]
    )
    units = []
    encoder.layers[0].fc2.register_forward_pre_hook(lambda _, inputs: units.extend(inputs))
    encoder(mel.mT)
    torch.testing.assert_close(unit_activity(config, mel), units[0].mean(1), atol=1e-4, rtol=0)


@pytest.mark.usefixtures("config")
def test_it_catches_synthetic_speech_of_any_level_and_length(speech):
    detector = load_detector("kouji-whisper")
    assert detector.score(speech) < detector.threshold
    assert detector.score(speech / 100) == pytest.approx(detector.score(speech), abs=0.01)
    assert detector.score(np.tile(speech, 8)) < detector.threshold  # Past Whisper's own 30 s.


def test_a_failed_download_says_what_to_do(monkeypatch):
    def fail(*_, **__):
        raise FileNotFoundError

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", fail)
    with pytest.raises(DetectorError, match="try again online"):
        WhisperConfig("openai/whisper-base", "never cached").build()
