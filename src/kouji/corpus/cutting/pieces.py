"""Stretches of a recording as files of their own."""

import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import soundfile

from kouji.audio.reading import file_rate, stream_audio
from kouji.corpus.contents import CUTS, MAX_SECONDS
from kouji.corpus.cutting.pauses import Span
from kouji.errors import AudioError
from kouji.files import atomic

IS_PIECE = re.compile(r".*_\d+\.\d\d-(\d+\.\d\d|inf)\.flac").fullmatch


def piece_path(audio: Path, digest: str, span: Span) -> Path:
    """Within the output folder. The name tells the user where in the recording it is."""
    name = re.sub(r"[^\w-]", "_", audio.stem)[:40]
    return Path(CUTS, f"{name}-{digest[:8]}", f"{name}_{span[0]:08.2f}-{span[1]:08.2f}.flac")


def write_pieces(audio: Path, pieces: Iterable[tuple[Span, Path]]) -> None:
    """Write those that are not yet there, at the recording's own rate, in one pass over it."""
    if not (missing := sorted(piece for piece in pieces if not piece[1].exists())):
        return
    rate = file_rate(audio)
    blocks = stream_audio(audio, rate=rate)
    held, held_from = np.zeros(0, np.float32), 0
    for (start, end), path in missing:
        # One that is too long is written far enough to be refused.
        first, last = round(start * rate), round(min(end, start + MAX_SECONDS + 1) * rate)
        while held_from + len(held) < last and (block := next(blocks, None)) is not None:
            passed = min(len(held), max(0, first - held_from))
            held, held_from = np.concatenate([held[passed:], block]), held_from + passed
        if not len(samples := held[first - held_from : last - held_from]) or first < 0:
            raise AudioError(f"{audio} has no audio from {start} to {end} s")
        with atomic(path) as scratch, scratch.open("wb") as stream:
            soundfile.write(stream, samples / max(1, np.abs(samples).max()), rate, format="FLAC")
