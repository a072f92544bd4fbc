"""Subtitles and timings, written beside a stream of speech as it passes, in constant memory."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from kouji.errors import OptionError
from kouji.files import PathLike, atomic
from kouji.synthesis.speech import Speech
from kouji.synthesis.subtitles import SUBTITLE_FORMATS, Subtitler


def with_subtitles(chunks: Iterable[Speech], path: PathLike) -> Iterator[Speech]:
    """Yield `chunks`. When they end, `path` is an SRT or WebVTT file, by its extension."""
    subtitler = Subtitler(_extension(path, SUBTITLE_FORMATS))
    with _text_file(path) as stream:
        for chunk in chunks:
            stream.write(subtitler.add(chunk.timings, chunk.runs))
            yield chunk
        stream.write(subtitler.finish())


def with_timings(chunks: Iterable[Speech], path: PathLike) -> Iterator[Speech]:
    """Yield `chunks`. When they end, `path` is a JSON array with an object for each Timing."""
    _extension(path, ["json"])
    with _text_file(path) as stream:
        stream.write("[")
        separator = "\n"
        for chunk in chunks:
            for timing in chunk.timings:
                stream.write(separator + json.dumps(timing._asdict(), ensure_ascii=False))
                separator = ",\n"
            yield chunk
        stream.write("\n]\n")


def _extension(path: PathLike, allowed: Iterable[str]) -> str:
    extension = Path(path).suffix.lower().removeprefix(".")
    if extension not in allowed:
        raise OptionError(f"{path} must end in .{' or .'.join(allowed)}")
    return extension


@contextmanager
def _text_file(path: PathLike) -> Iterator[TextIO]:
    with atomic(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as stream:
        yield stream
