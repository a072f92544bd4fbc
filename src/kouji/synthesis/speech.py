"""Spoken audio, with the time at which each character is said."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from kouji.audio import SAMPLE_RATE, Samples
from kouji.audio.writing import write_audio
from kouji.files import PathLike


class Timing(NamedTuple):
    character: str  # as spoken: "二" for a 2
    pinyin: str
    start: int  # span in the caller's text, in characters
    end: int
    start_seconds: float  # from the start of the audio
    end_seconds: float


@dataclass(frozen=True, eq=False)
class Speech:
    samples: Samples
    timings: list[Timing]
    sample_rate: int = SAMPLE_RATE

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.sample_rate

    @classmethod
    def join(cls, chunks: Iterable[Self]) -> Self:
        """The chunks of one stream as a whole."""
        parts = list(chunks)
        timings = [timing for part in parts for timing in part.timings]
        return cls(np.concatenate([part.samples for part in parts]), timings)

    def save(self, path: PathLike) -> None:
        """Write an audio file, labelled as synthetic."""
        write_audio(path, [self.samples])
