"""What telephone networks, messengers and recorders do to speech: code it, and decode it again."""

import io
from typing import NamedTuple

import numpy as np
import soundfile

from kouji.audio.samples import Samples, resample


class SpeechCodec(NamedTuple):
    name: str
    encoder: str  # FFmpeg's name for it, or libsndfile's in capitals.
    container: str
    rate: int  # Hz
    bit_rate: int  # bit/s


GSM = SpeechCodec("GSM", "GSM610", "WAV", 8000, 13_000)
# The nearest relative of mobile networks' AMR that needs no further library.
G723 = SpeechCodec("G.723.1", "g723_1", "g723_1", 8000, 6300)
G726 = SpeechCodec("G.726 at 24 kbit/s", "g726", "wav", 8000, 24_000)
G722 = SpeechCodec("G.722", "g722", "g722", 16_000, 64_000)


def opus(kilobits: int, rate: int = 16_000) -> SpeechCodec:
    return SpeechCodec(f"Opus at {kilobits} kbit/s", "libopus", "ogg", rate, 1000 * kilobits)


def mp3(kilobits: int, rate: int = 16_000) -> SpeechCodec:
    return SpeechCodec(f"MP3 at {kilobits} kbit/s", "libmp3lame", "mp3", rate, 1000 * kilobits)


def aac(kilobits: int, rate: int = 16_000) -> SpeechCodec:
    return SpeechCodec(f"AAC at {kilobits} kbit/s", "aac", "mp4", rate, 1000 * kilobits)


# Hardening draws from these alike, so those that do the most harm are here the most.
COMMON_CODECS = (
    *(GSM, GSM, G723, G723, G726, G722),
    *(opus(6, 8000), opus(8), opus(12), opus(16), opus(24)),
    *(mp3(16), mp3(32), aac(16), aac(32)),
)


def _through_sndfile(line: Samples, codec: SpeechCodec) -> tuple[Samples, int]:
    coded = io.BytesIO()
    soundfile.write(coded, line, codec.rate, codec.encoder, format=codec.container)
    return soundfile.read(io.BytesIO(coded.getvalue()), len(line), dtype="float32")


def _through_ffmpeg(line: Samples, codec: SpeechCodec) -> tuple[Samples, int]:
    import av

    coded = io.BytesIO()
    with av.open(coded, "w", format=codec.container) as container:
        stream = container.add_stream(codec.encoder, codec.rate, layout="mono")
        assert isinstance(stream, av.AudioStream)
        stream.cctx.bit_rate = codec.bit_rate
        frame = av.AudioFrame.from_ndarray(line[None], format="flt", layout="mono")
        frame.sample_rate = codec.rate
        container.mux([*stream.encode(frame), *stream.encode(None)])
    with av.open(io.BytesIO(coded.getvalue()), "r", format=codec.container) as container:
        to_float = av.AudioResampler(format="flt")
        frames = [part for frame in container.decode(audio=0) for part in to_float.resample(frame)]
        return np.concatenate([frame.to_ndarray()[0] for frame in frames]), frames[0].sample_rate


def transmit(samples: Samples, rate: int, codec: SpeechCodec) -> Samples:
    """As many samples at the same rate, after `codec`."""
    # The silence flushes the codec's delay, and gives even the shortest clip a whole frame.
    line = np.pad(resample(samples, rate, codec.rate).clip(-1, 1), (0, codec.rate // 10))
    through = _through_sndfile if codec.encoder.isupper() else _through_ffmpeg
    return resample(*through(line, codec), rate)[: len(samples)]
