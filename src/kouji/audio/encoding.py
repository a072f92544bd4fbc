"""Samples to a labelled stream of bytes, in any format and at any rate that it allows."""

import hashlib
import uuid
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np
import soxr

from kouji.audio import codecs
from kouji.audio.labels import synthetic_label
from kouji.audio.samples import Samples
from kouji.errors import AudioError, OptionError

FormatName = Literal["wav", "flac", "mp3", "opus", "aac", "pcm"]

_COMMON_RATES = (8000, 11025, 12000, 16000, 22050, 24000, 32000, 44100, 48000)  # Hz
ANY_RATE = range(8000, 48001)


class AudioFormat(NamedTuple):
    codec: type[codecs.Codec]
    media_type: str
    rates: Sequence[int] = ANY_RATE


FORMATS: dict[str, AudioFormat] = {
    "wav": AudioFormat(codecs.Wav, "audio/wav"),
    "flac": AudioFormat(codecs.Flac, "audio/flac"),
    "mp3": AudioFormat(codecs.Mp3, "audio/mpeg", _COMMON_RATES),
    "opus": AudioFormat(codecs.Opus, "audio/ogg", (8000, 12000, 16000, 24000, 48000)),
    "aac": AudioFormat(codecs.Aac, "audio/aac", _COMMON_RATES),
    "pcm": AudioFormat(codecs.Codec, "audio/pcm"),
}


def check_rate(format_name: str, sample_rate: int) -> None:
    if sample_rate not in (rates := FORMATS[format_name].rates):
        choices = "8000 to 48000" if rates is ANY_RATE else ", ".join(map(str, rates))
        raise OptionError(f"{format_name} takes a rate of {choices} Hz, not {sample_rate}")


class Encoder:
    """Makes one stream: call `encode` for each chunk, then `finish`, and join what they return."""

    def __init__(self, format_name: str, source_rate: int, sample_rate: int | None = None) -> None:
        """Chunks come at `source_rate`, and the stream has `sample_rate`, or else the same."""
        sample_rate = source_rate if sample_rate is None else sample_rate
        if format_name not in FORMATS:
            raise OptionError(f"no format {format_name!r}; choose from {', '.join(FORMATS)}")
        check_rate(format_name, sample_rate)
        codec, self.media_type, _ = FORMATS[format_name]
        self._codec = codec(sample_rate)
        self._resampler = None
        if sample_rate != source_rate:
            self._resampler = soxr.ResampleStream(source_rate, sample_rate, num_channels=1)
        self._digest = hashlib.sha256()
        self._opened = False

    def encode(self, samples: Samples) -> bytes:
        return self._open(self._convert(samples, last=False))

    def finish(self) -> bytes:
        rest = self._convert(np.zeros(0, np.float32), last=True)
        return self._open(rest + self._codec.finish())

    def stream(self, chunks: Iterable[Samples]) -> Iterator[bytes]:
        yield from map(self.encode, chunks)
        yield self.finish()

    def final_opening(self) -> bytes:
        """What to write over the start of a finished stream, where that is possible.

        It states the length. It also names the content by its hash, in place of a random
        identifier, so that the same samples make the same file.
        """
        opening = self._codec.opening(synthetic_label(self._digest.hexdigest()[:32]))
        if opening is None:
            raise AudioError("there is no audio to write")
        return opening

    def _convert(self, samples: Samples, last: bool) -> bytes:
        if self._resampler:
            samples = self._resampler.resample_chunk(samples.astype(np.float32), last=last)
        pcm = np.rint(samples * 32768).clip(-32768, 32767).astype(np.int16)
        self._digest.update(pcm.data)
        return self._codec.encode(pcm) if len(pcm) else b""

    def _open(self, encoded: bytes) -> bytes:
        if self._opened:
            return encoded
        opening = self._codec.opening(synthetic_label(uuid.uuid4().hex))
        self._opened = opening is not None
        return (opening or b"") + encoded
