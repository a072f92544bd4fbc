"""Audio files of any rate, channel count and ordinary format, to samples."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, groupby
from operator import itemgetter
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray

from kouji.audio.samples import ANALYSIS_RATE, Samples
from kouji.errors import AudioError
from kouji.files import PathLike

_BLOCK_FRAMES = 1 << 18
# FFmpeg also knows playlists, which would have it open whatever files and addresses they name.
_FFMPEG_CONTAINERS = (
    "aac,ac3,aiff,amr,ape,asf,au,avi,caf,dts,eac3,flac,flv,matroska,mov,mp3,mpeg,mpegts,mxf,ogg,"
    "rm,w64,wav,wv"
)
_LARGEST = 2.0**32  # Some programs store floats at an integer's scale, but none above this.
_INVERTED = -0.5  # A channel that correlates with the loudest by less is upside down.
_ALIKE = 0.9  # Channels that correlate by more hold one sound.


class _Block(NamedTuple):
    channels: Samples  # [frames, channels]
    rate: int  # Hz
    total_seconds: float  # Of the whole file, by its header; 0 where that is not known.


class _SequentialSound(soundfile.SoundFile):
    def seekable(self) -> bool:
        # soundfile seeks after each read where it can, and a seek disturbs the MP3 decoder.
        return False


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
            if (codec := container.streams.audio[0].codec_context).name == "flac":
                codec.options = {"err_detect": "crccheck+explode"}
            seconds = (container.duration or 0) / av.time_base
            to_float = av.AudioResampler(format="fltp")
            for frame in chain.from_iterable(map(to_float.resample, container.decode(audio=0))):
                yield _Block(
                    np.asarray(frame.to_ndarray().T, np.float32), frame.sample_rate, seconds
                )
    except (av.FFmpegError, ValueError) as error:
        raise AudioError(f"cannot read {path} as audio: damaged or of unknown format") from error


def _blocks(stream: BinaryIO, path: PathLike) -> Iterator[_Block]:
    """FFmpeg goes on where libsndfile stops, as it does in many of ASVspoof 2021's files."""
    promised = given = decoded = 0  # frames
    with suppress(soundfile.LibsndfileError), _SequentialSound(stream) as sound:
        promised = sound.frames
        while len(channels := sound.read(_BLOCK_FRAMES, dtype="float32", always_2d=True)):
            given += len(channels)
            yield _Block(channels, sound.samplerate, promised / sound.samplerate)
        return
    stream.seek(0)
    for block in _ffmpeg_blocks(stream, path):
        if len(rest := block.channels[max(given - decoded, 0) :]):
            yield block._replace(channels=rest)
        decoded += len(block.channels)
    if decoded < promised:
        raise AudioError(f"cannot read {path} as audio: damaged or cut short")


def _decode(path: PathLike, max_seconds: float) -> Iterator[_Block]:
    seconds = 0.0
    try:
        with Path(path).open("rb") as stream:
            if not stream.peek(1):
                raise AudioError(f"{path} is empty")
            for block in _blocks(stream, path):
                seconds += len(block.channels) / block.rate
                if (length := max(seconds, block.total_seconds)) > max_seconds:
                    raise AudioError(
                        f"{path} lasts {length:.0f} s; the limit is {max_seconds:.0f} s"
                    )
                if not (np.abs(block.channels) <= _LARGEST).all():
                    raise AudioError(f"{path} holds samples that are not finite, or far too large")
                yield block
    except OSError as error:
        raise AudioError(f"cannot read {path}: {error.strerror}") from error
    if not seconds:
        raise AudioError(f"{path} holds no audio")


class _Likeness:
    """How alike a recording's channels have been so far."""

    def __init__(self) -> None:
        self._products = np.zeros((0, 0))

    def add(self, channels: Samples) -> None:
        products = np.matmul(channels.T, channels, dtype=np.float64)
        # A broadcast may change its number of channels part of the way through.
        same_layout = products.shape == self._products.shape
        self._products = products + self._products if same_layout else products

    def to_loudest(self) -> NDArray[np.float64]:
        """Each channel's correlation with the loudest, or 1 if it is silent."""
        energies = self._products.diagonal()
        scale = np.sqrt(energies * energies.max())
        products = self._products[energies.argmax()]
        return np.divide(products, scale, out=np.ones_like(scale), where=scale > 0)


def _mono(blocks: Iterable[_Block], channel: int | None) -> Iterator[tuple[int, Samples]]:
    """Each block's rate, and one of its channels or else their mean."""
    likeness = _Likeness()
    for channels, rate, _ in blocks:
        if channel is not None or channels.shape[1] == 1:
            yield rate, np.ascontiguousarray(channels[:, (channel or 0) % channels.shape[1]])
        else:
            # A miswired cable inverts one channel, which would then cancel the other.
            likeness.add(channels)
            signs = np.where(likeness.to_loudest() < _INVERTED, -1, 1)
            yield rate, channels @ (signs / len(signs)).astype(np.float32)


def distinct_channels(path: PathLike) -> range:
    """The file's channels, from 0, if they hold different sounds as a call's do; or else none."""
    likeness = _Likeness()
    for block in _decode(path, float("inf")):
        if block.channels.shape[1] == 1:
            return range(0)
        likeness.add(block.channels)
    correlations = np.abs(likeness.to_loudest())
    return range(len(correlations) if correlations.min() < _ALIKE else 0)


def file_rate(path: PathLike) -> int:
    """The rate, in Hz, at which a file's audio begins."""
    return next(_decode(path, float("inf"))).rate


def stream_audio(
    path: PathLike,
    max_seconds: float = float("inf"),
    rate: int = ANALYSIS_RATE,
    channel: int | None = None,
) -> Iterator[Samples]:
    """Yield a file, or one channel, as blocks of mono samples at `rate`, in constant memory."""
    for own_rate, run in groupby(_mono(_decode(path, max_seconds), channel), key=itemgetter(0)):
        blocks = map(itemgetter(1), run)
        if own_rate == rate:
            yield from blocks
        else:
            resampler = soxr.ResampleStream(own_rate, rate, num_channels=1)
            yield from map(resampler.resample_chunk, blocks)
            yield resampler.resample_chunk(np.zeros(0, np.float32), last=True)


def read_audio(
    path: PathLike, max_seconds: float = float("inf"), rate: int = ANALYSIS_RATE
) -> Samples:
    """A file as mono samples at `rate`. One over `max_seconds` is refused at its first block."""
    samples = np.concatenate(list(stream_audio(path, max_seconds, rate)))
    if not len(samples):
        raise AudioError(f"{path} holds no audio")
    return samples
