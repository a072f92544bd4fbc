"""The body of POST /v1/audio/speech."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from kouji.audio.encoding import FormatName
from kouji.server.settings import MAX_INSTRUCTIONS
from kouji.synthesis.options import FASTEST, SLOWEST

_PCM_RATE = 24_000  # Hz. Raw samples cannot state their rate, and OpenAI's clients assume this.


class VoiceId(BaseModel):
    id: str


class SpeechRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    input: str = Field(description="Plain text, or SSML that opens with <speak>")
    model: str | None = Field(None, description="Any name; the server has one model")
    voice: str | VoiceId | None = None
    instructions: str | None = Field(None, max_length=MAX_INSTRUCTIONS, description="No effect")
    response_format: FormatName = "mp3"
    speed: float = Field(1.0, ge=SLOWEST, le=FASTEST)
    stream_format: Literal["audio", "sse"] = "audio"

    # Beyond OpenAI's.
    pitch: float = Field(0.0, description="Semitones")
    volume: float = Field(0.0, description="Decibels")
    seed: int | None = None
    sample_rate: int | None = None
    ssml: bool = Field(True, description="If false, the input is always plain text")
    timings: bool = Field(False, description="Add timings and subtitles to the events of sse")

    @property
    def voice_name(self) -> str | None:
        return self.voice.id if isinstance(self.voice, VoiceId) else self.voice

    @property
    def rate(self) -> int | None:
        """None is the model's own."""
        if self.sample_rate is not None:
            return self.sample_rate
        return _PCM_RATE if self.response_format == "pcm" else None
