"""Anti-spoofing networks: waveforms [batch, samples] in, logits [batch, 2] out."""

from kouji.models.detectors.aasist import AasistConfig
from kouji.models.detectors.encoder import INPUT_SAMPLES
from kouji.models.detectors.ensemble import Ensemble, EnsembleConfig
from kouji.models.detectors.frozen import freeze
from kouji.models.detectors.harmonic import HarmonicConfig, HarmonicNet
from kouji.models.detectors.rawgat import RawGatConfig
from kouji.models.detectors.spectral import SpectralConfig, SpectralNet

FAKE, GENUINE = 0, 1  # The order of the two logits.

NetworkConfig = EnsembleConfig | HarmonicConfig | SpectralConfig | RawGatConfig | AasistConfig

__all__ = [
    "FAKE",
    "GENUINE",
    "INPUT_SAMPLES",
    "AasistConfig",
    "Ensemble",
    "EnsembleConfig",
    "HarmonicConfig",
    "HarmonicNet",
    "NetworkConfig",
    "RawGatConfig",
    "SpectralConfig",
    "SpectralNet",
    "freeze",
]
