import pytest
import torch
from transformers import Wav2Vec2Config, Wav2Vec2FeatureExtractor, Wav2Vec2Model

from kouji.training.loop import train
from kouji.training.settings import load_settings

NETWORKS = [
    "text_encoder",
    "prior.network",
    "prior.pitch",
    "posterior.network",
    "flow.network",
    "decoder.network",
]


@pytest.fixture(scope="session")
def wav2vec_folder(tmp_path_factory):
    """A very small wav2vec 2.0 with random weights, saved as the hub's models are."""
    folder = tmp_path_factory.mktemp("wav2vec")
    torch.manual_seed(0)
    config = Wav2Vec2Config(
        hidden_size=32, num_hidden_layers=3, num_attention_heads=2, conv_dim=[16] * 7
    )
    Wav2Vec2Model(config).save_pretrained(folder)
    Wav2Vec2FeatureExtractor(do_normalize=True).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def tiny_swift(wav2vec_folder):
    """Changes that make `swift` take three quick steps in each phase."""
    return {
        **{f"model.{network}.width": 32 for network in NETWORKS},
        **{f"model.{network}.blocks": 1 for network in NETWORKS},
        "model.segment_frames": 16,
        "batch_clips": 3,
        "phases.spectral.steps": 3,
        "phases.adversarial.steps": 3,
        "wav2vec.model": str(wav2vec_folder),
    }


@pytest.fixture(scope="session")
def finished_run(prepared, tiny_swift, tmp_path_factory):
    """Read only."""
    run = tmp_path_factory.mktemp("run")
    train(prepared, run, load_settings("swift", changes=tiny_swift))
    return run
