"""Anti-spoofing networks: waveforms [batch, samples] in, logits [batch, 2] out."""

from kouji.models.detectors.aasist import Aasist, AasistConfig
from kouji.models.detectors.encoder import INPUT_SAMPLES
from kouji.models.detectors.frozen import freeze
from kouji.models.detectors.rawgat import RawGatSt
from kouji.models.detectors.spectral import SpectralNet

FAKE, GENUINE = 0, 1  # The order of the two logits.

__all__ = [
    "FAKE",
    "GENUINE",
    "INPUT_SAMPLES",
    "Aasist",
    "AasistConfig",
    "RawGatSt",
    "SpectralNet",
    "freeze",
]
