"""Audio files of any rate, channel count and ordinary format, to samples."""

from collections.abc import Iterator
from itertools import chain, groupby
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
import soundfile
import soxr

from kouji.audio.samples import ANALYSIS_RATE, Samples
from kouji.errors import AudioError
from kouji.files import PathLike

_BLOCK_FRAMES = 1 << 18
# FFmpeg also knows playlists, which would have it open whatever files and addresses they name.
_FFMPEG_CONTAINERS = "mov,aac,matroska,amr,asf,ogg,mp3,wav,flac,caf"


class _Block(NamedTuple):
    mono: Samples
    rate: int  # Hz
    total_seconds: float  # Of the whole file, by its header; 0 where that is not known.


class _SequentialSound(soundfile.SoundFile):
    def seekable(self) -> bool:
        # soundfile seeks after each read where it can, and a seek disturbs the MP3 decoder.
        return False


def _sndfile_blocks(sound: soundfile.SoundFile) -> Iterator[_Block]:
    with sound:
        while len(channels := sound.read(_BLOCK_FRAMES, dtype="float32", always_2d=True)):
            yield _Block(channels.mean(axis=1), sound.samplerate, sound.frames / sound.samplerate)


def _ffmpeg_blocks(stream: BinaryIO, path: PathLike) -> Iterator[_Block]:
    try:
        import av
    except ImportError:
        raise AudioError(
            f"cannot read {path} as audio; M4A, AAC and video files need the [lab] extra"
        ) from None

    options = {"format_whitelist": _FFMPEG_CONTAINERS}
    try:
        with av.open(stream, "r", container_options=options) as container:
            if not container.streams.audio:
                return
            seconds = (container.duration or 0) / av.time_base
            to_float = av.AudioResampler(format="fltp")
            for frame in chain.from_iterable(map(to_float.resample, container.decode(audio=0))):
                mono = frame.to_ndarray().mean(axis=0, dtype=np.float32)
                yield _Block(mono, frame.sample_rate, seconds)
    except (av.FFmpegError, ValueError) as error:
        raise AudioError(f"cannot read {path} as audio: damaged or of unknown format") from error


def _decode(path: PathLike, max_seconds: float) -> Iterator[_Block]:
    seconds = 0.0
    try:
        with Path(path).open("rb") as stream:
            if not stream.peek(1):
                raise AudioError(f"{path} is empty")
            try:
                blocks = _sndfile_blocks(_SequentialSound(stream))
            except soundfile.LibsndfileError:
                stream.seek(0)
                blocks = _ffmpeg_blocks(stream, path)
            for block in blocks:
                seconds += len(block.mono) / block.rate
                if (length := max(seconds, block.total_seconds)) > max_seconds:
                    raise AudioError(
                        f"{path} lasts {length:.0f} s; the limit is {max_seconds:.0f} s"
                    )
                if not np.isfinite(block.mono).all():
                    raise AudioError(f"{path} holds samples that are not finite")
                yield block
    except OSError as error:
        raise AudioError(f"cannot read {path}: {error.strerror}") from error
    except soundfile.LibsndfileError as error:
        raise AudioError(f"cannot read {path} as audio: {error.error_string}") from error
    if not seconds:
        raise AudioError(f"{path} holds no audio")


def stream_audio(
    path: PathLike, max_seconds: float = float("inf"), rate: int = ANALYSIS_RATE
) -> Iterator[Samples]:
    """Yield a file as consecutive blocks of mono samples at `rate`, in constant memory."""
    for own_rate, blocks in groupby(_decode(path, max_seconds), key=lambda block: block.rate):
        if own_rate == rate:
            yield from (block.mono for block in blocks)
        else:
            resampler = soxr.ResampleStream(own_rate, rate, num_channels=1)
            yield from (resampler.resample_chunk(block.mono) for block in blocks)
            yield resampler.resample_chunk(np.zeros(0, np.float32), last=True)


def read_audio(
    path: PathLike, max_seconds: float = float("inf"), rate: int = ANALYSIS_RATE
) -> Samples:
    """A file as mono samples at `rate`. One over `max_seconds` is refused at its first block."""
    samples = np.concatenate(list(stream_audio(path, max_seconds, rate)))
    if not len(samples):
        raise AudioError(f"{path} holds no audio")
    return samples
