"""16-bit samples to the bytes of each format, a chunk at a time and in constant memory."""

import io
import os
import struct
import tempfile
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import soundfile
from numpy.typing import NDArray

from kouji.audio import labels
from kouji.errors import AudioError

Pcm = NDArray[np.int16]

_UNKNOWN_SIZE = 0xFFFF_FFFF  # Readers take it to mean "up to the end".


class Codec:
    """Raw little-endian samples, and the steps that the other formats have too.

    A stream is the opening, then all that `encode` and `finish` return.
    """

    def __init__(self, rate: int) -> None:
        self.rate = rate

    def opening(self, label: bytes) -> bytes | None:
        """The first bytes, or None until they are known.

        After `finish` they are as many as before, and state the length where the format can.
        """
        return b""

    def encode(self, pcm: Pcm) -> bytes:
        return pcm.astype("<i2", copy=False).tobytes()

    def finish(self) -> bytes:
        return b""


class Wav(Codec):
    _written = 0  # bytes
    _finished = False

    def opening(self, label: bytes) -> bytes:
        return wav_header(self.rate, label, self._written if self._finished else None)

    def encode(self, pcm: Pcm) -> bytes:
        self._written += pcm.nbytes
        return super().encode(pcm)

    def finish(self) -> bytes:
        self._finished = True
        return b""


def wav_header(rate: int, label: bytes, data_size: int | None) -> bytes:
    """All that precedes `data_size` bytes of samples. Past 4 GiB it is RF64, of the same length."""

    def chunk(name: bytes, content: bytes) -> bytes:
        content += b" " * (len(content) % 2)
        return name + struct.pack("<I", len(content)) + content

    def header(magic: bytes, chunks: bytes, sizes: tuple[int, int] = (_UNKNOWN_SIZE,) * 2) -> bytes:
        riff_size, data_size = (struct.pack("<I", size) for size in sizes)
        return magic + riff_size + b"WAVE" + chunks + b"data" + data_size

    layout = struct.pack("<HHIIHH", 1, 1, rate, 2 * rate, 2, 16)  # PCM, mono, 16 bits
    described = chunk(b"fmt ", layout) + chunk(labels.KEY, label)
    wide_sizes = struct.Struct("<QQQI")
    padded = described + chunk(b"JUNK", bytes(wide_sizes.size))
    if data_size is None:
        return header(b"RIFF", padded)
    riff_size = len(header(b"RIFF", padded)) - 8 + data_size
    if riff_size < _UNKNOWN_SIZE:
        return header(b"RIFF", padded, (riff_size, data_size))
    sizes = chunk(b"ds64", wide_sizes.pack(riff_size, data_size, data_size // 2, 0))
    return header(b"RF64", sizes + described)


@contextmanager
def _scratch_space() -> Iterator[None]:
    try:
        yield
    except (soundfile.LibsndfileError, AssertionError) as error:  # It asserts a whole write.
        raise AudioError(f"cannot encode audio; is {tempfile.gettempdir()} full?") from error


class _Sndfile(Codec):
    """libsndfile, writing to a scratch file of which only the opening is kept.

    With a Python object for a file it would call back into Python, where a Ctrl-C is swallowed.
    """

    _add_label: Callable[[bytes, bytes], bytes]

    def __init__(self, rate: int, **settings: Any) -> None:
        super().__init__(rate)
        self._scratch = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        weakref.finalize(self, self._scratch.close)
        # A descriptor of its own: if the stream is abandoned, it still writes when it is collected.
        descriptor = os.dup(self._scratch.fileno())
        with _scratch_space():
            self._sound = soundfile.SoundFile(descriptor, "w", rate, 1, **settings)
        self._opening = b""

    def opening(self, label: bytes) -> bytes | None:
        return self._add_label(self._opening, label) if self._opening else None

    def encode(self, pcm: Pcm) -> bytes:
        with _scratch_space():
            self._sound.write(pcm)
        return self._take()

    def finish(self) -> bytes:
        with self._scratch, _scratch_space():
            self._sound.close()
            return self._take()

    def _take(self) -> bytes:
        self._scratch.seek(0)
        written = self._scratch.read()
        kept = len(self._opening or written)
        self._opening = written[:kept]
        self._scratch.truncate(self._scratch.seek(kept))
        return written[kept:]


class Flac(_Sndfile):
    _add_label = staticmethod(labels.label_flac)

    def __init__(self, rate: int) -> None:
        super().__init__(rate, format="FLAC", subtype="PCM_16")


class Mp3(_Sndfile):
    _add_label = staticmethod(labels.label_with_id3)

    def __init__(self, rate: int) -> None:
        # Only at a constant bit rate can a player tell the length of a stream from its size.
        super().__init__(rate, format="MP3", bitrate_mode="CONSTANT", compression_level=0.65)


class Opus(_Sndfile):
    _add_label = staticmethod(labels.label_opus)

    def __init__(self, rate: int) -> None:
        super().__init__(rate, format="OGG", subtype="OPUS")


class Aac(Codec):
    """AAC-LC in ADTS frames, by FFmpeg."""

    def __init__(self, rate: int) -> None:
        try:
            import av
        except ImportError:
            raise AudioError("AAC needs the [serve] extra; MP3 and Opus do not") from None

        super().__init__(rate)
        self._frame_from = av.AudioFrame.from_ndarray
        self._written = io.BytesIO()
        self._container = av.open(self._written, "w", format="adts")
        self._stream = self._container.add_stream("aac", rate, {"aac_coder": "fast"}, layout="mono")
        self._stream.cctx.bit_rate = 3 * rate

    def opening(self, label: bytes) -> bytes:
        return labels.label_with_id3(b"", label)

    def encode(self, pcm: Pcm) -> bytes:
        frame = self._frame_from(pcm[None], format="s16", layout="mono")
        frame.sample_rate = self.rate
        self._container.mux(self._stream.encode(frame))
        return self._take()

    def finish(self) -> bytes:
        with self._container:
            self._container.mux(self._stream.encode(None))
        return self._take()

    def _take(self) -> bytes:
        written = self._written.getvalue()
        self._written.truncate(self._written.seek(0))
        return written
