"""Run a model folder in ONNX Runtime: streaming, timings and subtitles."""

from kouji.synthesis.speech import Speech, Timing
from kouji.synthesis.synthesizer import Synthesizer

__all__ = ["Speech", "Synthesizer", "Timing"]
