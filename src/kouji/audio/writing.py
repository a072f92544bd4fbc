"""Samples to audio files that say that they are synthetic."""

import io
import os
import stat
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import IO

from kouji.audio import labels
from kouji.audio.encoding import FORMATS, Encoder
from kouji.audio.samples import Samples
from kouji.audio.spec import USUAL
from kouji.errors import OptionError
from kouji.files import PathLike, atomic
from kouji.outputs import IsOurs, has_mark, is_table, listed_in, wrote

is_labelled = has_mark(labels.KEY.decode())


def format_of(path: PathLike) -> str:
    """The format that a file's extension names."""
    name = Path(path).suffix.lower().removeprefix(".")
    if name not in FORMATS:
        raise OptionError(f"{path} must end in one of .{', .'.join(FORMATS)}")
    return name


def write_audio(
    path: PathLike,
    chunks: Iterable[Samples],
    sample_rate: int | None = None,
    *,
    source_rate: int = USUAL.rate,
) -> None:
    """Write a file a chunk at a time, in the format of its extension. It appears only if whole.

    The chunks are at `source_rate`, by default the bundled model's. The file has `sample_rate`, or
    else the same.
    """
    encoder = Encoder(format_of(path), source_rate, sample_rate)
    with atomic(path) as scratch, scratch.open("wb") as stream:
        write_stream(stream, chunks, encoder)


def indexed_audio(index: Path, header: Sequence[str], names: Iterable[str]) -> dict[str, IsOurs]:
    """What to claim for audio files and the table that lists them, with any that it lists now.

    Labelled audio that the table does not list was made by another command, and is the user's.
    """
    listed = set(listed_in(index, *header))

    def is_ours(path: Path) -> bool:
        return path.name in listed and (path.suffix == ".pcm" or is_labelled(path))

    former = [name for name in listed if wrote(index.with_name(name), is_ours)]
    return {index.name: is_table(*header)} | dict.fromkeys([*former, *names], is_ours)


def write_stream(stream: IO[bytes], chunks: Iterable[Samples], encoder: Encoder) -> None:
    """Write to an open file or pipe, passing each chunk on at once."""
    start = stream.tell() if _is_file(stream) else None
    for encoded in encoder.stream(chunks):
        stream.write(encoded)
        stream.flush()
    if start is not None:
        end = stream.tell()
        stream.seek(start)
        stream.write(encoder.final_opening())
        stream.flush()
        if stream.tell() > end:  # It was opened to append, so that went to the end.
            stream.truncate(end)
        stream.seek(end)


def _is_file(stream: IO[bytes]) -> bool:
    """On Windows a pipe claims to be seekable, and the seek then does nothing."""
    try:
        return stat.S_ISREG(os.fstat(stream.fileno()).st_mode)
    except io.UnsupportedOperation:
        return stream.seekable()
