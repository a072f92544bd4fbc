"""Run a model folder in ONNX Runtime: streaming, timings and subtitles."""

from kouji.documents.passage import Passage
from kouji.synthesis.live import LiveSpeech
from kouji.synthesis.speech import Speech
from kouji.synthesis.synthesizer import Synthesizer
from kouji.synthesis.timings import Timing

__all__ = ["LiveSpeech", "Passage", "Speech", "Synthesizer", "Timing"]
