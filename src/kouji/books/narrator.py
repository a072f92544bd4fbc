"""Who reads a long work, and how."""

from collections.abc import Iterator

from kouji.documents.passage import Passage
from kouji.files import Record
from kouji.synthesis import Speech, Synthesizer


class Narrator(Record, frozen=True):
    """The options of `Synthesizer.speak`. The seed is fixed, so that work can be taken up again."""

    voice: str | None = None
    speed: float = 1.0
    pitch: float = 0.0  # semitones
    volume: float = 0.0  # dB
    seed: int = 0

    def stream(self, synthesizer: Synthesizer, passage: Passage) -> Iterator[Speech]:
        return synthesizer.stream(
            passage, self.voice, self.speed, self.seed, pitch=self.pitch, volume=self.volume
        )

    def check(self, synthesizer: Synthesizer) -> None:
        """Refuse now what `stream` would."""
        self.stream(synthesizer, synthesizer.passage("好"))
