"""The form of a model's audio, which is stored with prepared data, runs and model folders."""

from typing import Annotated, Self

from msgspec import Meta

from kouji.audio.samples import ANALYSIS_RATE
from kouji.errors import OptionError
from kouji.files import Record

_FRAME_MILLISECONDS = 16
_MEL_BANDS = {16_000: 80, 24_000: 100, 32_000: 112, 48_000: 128}  # by rate


class AudioSpec(Record, frozen=True):
    rate: Annotated[int, Meta(ge=8000)]  # Hz
    hop: Annotated[int, Meta(ge=32, multiple_of=32)]  # samples in a frame
    mel_bands: Annotated[int, Meta(ge=1)]

    @classmethod
    def at(cls, rate: int) -> Self:
        """The usual one for a rate. These share a frame rate, so alignments suit them all."""
        if rate not in _MEL_BANDS:
            raise OptionError(f"the rate is one of {', '.join(map(str, _MEL_BANDS))}, not {rate}")
        return cls(rate, rate * _FRAME_MILLISECONDS // 1000, _MEL_BANDS[rate])

    @property
    def frame_rate(self) -> float:
        """Frames a second."""
        return self.rate / self.hop


ANALYSIS = AudioSpec.at(ANALYSIS_RATE)
# Of the bundled model, and of prepared data unless another is asked for.
USUAL = AudioSpec.at(24_000)
