"""Spoken audio, with the time at which each character is said."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from kouji.audio import Samples
from kouji.audio.writing import write_audio
from kouji.files import PathLike
from kouji.synthesis.subtitles import Subtitler
from kouji.synthesis.timings import Timing
from kouji.text import Skipped
from kouji.text.layout import Run


@dataclass(frozen=True, eq=False)
class Speech:
    samples: Samples
    timings: list[Timing]
    sample_rate: int  # Hz
    skipped: list[Skipped] = field(default_factory=list)  # what could not be spoken
    runs: list[Run] = field(default_factory=list, repr=False)  # its text, for subtitles

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.sample_rate

    @classmethod
    def join(cls, chunks: Iterable[Self]) -> Self:
        """The chunks of one stream as a whole."""
        parts = list(chunks)
        return cls(
            np.concatenate([part.samples for part in parts]),
            [timing for part in parts for timing in part.timings],
            parts[0].sample_rate,
            skipped=[skipped for part in parts for skipped in part.skipped],
            runs=[run for part in parts for run in part.runs],
        )

    def save(self, path: PathLike, sample_rate: int | None = None) -> None:
        """Write an audio file in the format of its extension, labelled as synthetic."""
        write_audio(path, [self.samples], sample_rate, source_rate=self.sample_rate)

    def subtitles(self, format_name: str = "srt") -> str:
        """The content of an "srt" or "vtt" file for the speech of a whole text."""
        subtitler = Subtitler(format_name)
        return subtitler.add(self.timings, self.runs) + subtitler.finish()
