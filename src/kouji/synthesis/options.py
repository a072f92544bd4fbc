"""What a caller can choose about one stream of speech."""

from dataclasses import dataclass
from typing import TypedDict

from kouji.text import LexiconLike

SLOWEST, FASTEST = 0.25, 4


class Options(TypedDict, total=False):
    """What `speak`, `stream`, `astream` and `live` take by keyword."""

    pitch: float  # semitones
    volume: float  # dB
    noise_scale: float | None  # how much the sound varies; None takes the model's own
    duration_noise: float | None  # how much the rhythm varies; likewise
    sample_rate: int | None  # Hz; likewise
    max_seconds: float | None  # Longer speech raises TooLongError instead of being made.
    ssml: bool  # whether text that opens with <speak> is SSML
    layout: bool  # whether Markdown, HTML and LaTeX are taken for what they are
    lexicon: LexiconLike  # added to the synthesizer's own, for this text alone


@dataclass(frozen=True)
class Settings:
    """All the choices, with the defaults filled in."""

    voice: str | None
    speed: float
    seed: int | None
    pitch: float = 0.0
    volume: float = 0.0
    noise_scale: float | None = None
    duration_noise: float | None = None
    sample_rate: int | None = None
    max_seconds: float | None = None
    ssml: bool = True
    layout: bool = True
    lexicon: LexiconLike = None
