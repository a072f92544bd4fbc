"""The fields of requests."""

from typing import Annotated, Any, Literal

from pydantic import AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from kouji.audio.encoding import FormatName
from kouji.server.settings import MAX_INSTRUCTIONS
from kouji.synthesis.options import FASTEST, SLOWEST

OPENAI_PCM_RATE = 24_000  # Hz. Raw samples cannot state their rate, and its clients assume this.
_MAX_ENTRIES, _MAX_ENTRY_CHARACTERS = 1000, 100  # of a request's lexicon
_Entry = Annotated[str, Field(max_length=_MAX_ENTRY_CHARACTERS)]
_Format = Annotated[FormatName, BeforeValidator(lambda name: str(name).lower())]

VoiceName = str | Annotated[dict[Literal["id"], str], Field(min_length=1)]


class _Fields(BaseModel):
    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _null_is_the_default(cls, fields: Any) -> Any:
        if not isinstance(fields, dict):
            return fields
        return {name: value for name, value in fields.items() if value is not None}


class _Markup(_Fields):
    ssml: bool = Field(default=True, description="If false, the text is never SSML")
    layout: bool = Field(default=True, description="If false, nor is it Markdown, HTML or LaTeX")


class Voicing(_Markup):
    """How to speak, in any protocol."""

    voice: VoiceName | None = None
    speed: float = Field(default=1.0, ge=SLOWEST, le=FASTEST)
    pitch: float = Field(default=0.0, description="Semitones")
    volume: float = Field(default=0.0, description="Decibels")
    seed: int | None = None
    response_format: _Format = "pcm"
    sample_rate: int | None = None
    timings: bool = Field(default=False, description="Add timings to the events")

    @property
    def voice_name(self) -> str | None:
        return self.voice["id"] if isinstance(self.voice, dict) else self.voice


class TextRequest(_Markup):
    """What to read."""

    input: str = Field(
        validation_alias=AliasChoices("input", "text"),
        description="Plain text, Markdown, HTML, or SSML that opens with <speak>",
    )
    lexicon: dict[_Entry, _Entry] = Field(
        default={},
        max_length=_MAX_ENTRIES,
        description="Words and their readings, over the server's own",
    )


class SpeechRequest(Voicing, TextRequest):
    response_format: _Format = "mp3"
    stream_format: Literal["audio", "sse"] = "audio"
    stream: bool = Field(default=True, description="If false, audio is sent once it is complete")

    # Clients of OpenAI and of its other stand-ins send these.
    model: str | None = Field(default=None, description="Any name; the server has one model")
    instructions: str | None = Field(
        default=None, max_length=MAX_INSTRUCTIONS, description="No effect"
    )
    language: str | None = Field(default=None, description="No effect")
    lang_code: str | None = Field(default=None, description="No effect")
    user: str | None = Field(default=None, description="No effect")
