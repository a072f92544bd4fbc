"""Speech as the bytes of a response: plain audio, or server-sent events."""

import json
import tempfile
from base64 import b64encode
from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

from kouji.audio.encoding import Encoder
from kouji.server.schema import SpeechRequest
from kouji.synthesis import Passage, Speech, Timing
from kouji.synthesis.subtitles import SUBTITLE_FORMATS, Subtitler
from kouji.text import Skipped

SKIPPED_HEADERS = ("X-Kouji-Skipped-Count", "X-Kouji-Skipped")
_MAX_LISTED = 100  # Proxies refuse headers of more than a few kilobytes.
_SHORT_INPUT = 100  # characters
_BLOCK_BYTES = 1 << 16

Body = Generator[bytes]


class _Piece(NamedTuple):
    audio: bytes
    timings: Sequence[Timing] = ()


def skipped_headers(skipped: Sequence[Skipped]) -> dict[str, str]:
    spans = ",".join(f"{item.start}-{item.end}" for item in skipped[:_MAX_LISTED])
    return dict(zip(SKIPPED_HEADERS, (str(len(skipped)), spans), strict=True)) if skipped else {}


def audio_body(request: SpeechRequest, chunks: Iterable[Speech], encoder: Encoder) -> Body:
    for piece in _pieces(request, chunks, encoder):
        yield piece.audio


def event_body(
    request: SpeechRequest,
    chunks: Iterable[Speech],
    encoder: Encoder,
    passage: Passage,
    skipped: Sequence[Skipped],
) -> Body:
    spoken: list[Timing] = []
    for audio, timings in _pieces(request, chunks, encoder):
        spoken += timings
        more = {"timings": [timing._asdict() for timing in timings]} if request.timings else {}
        has_news = audio or more.get("timings")
        yield _event("delta", audio=b64encode(audio).decode(), **more) if has_news else b""
    read, said = len(request.input), len(spoken)
    done: dict[str, Any] = {
        "usage": {"input_tokens": read, "output_tokens": said, "total_tokens": read + said},
        "skipped": [asdict(item) for item in skipped],
    }
    if request.timings:
        subtitlers = {name: Subtitler(name) for name in SUBTITLE_FORMATS}
        done["subtitles"] = {
            name: s.add(spoken, passage.runs) + s.finish() for name, s in subtitlers.items()
        }
        done["opening"] = b64encode(encoder.final_opening()).decode()
    yield _event("done", **done)


def _event(name: str, **fields: object) -> bytes:
    return f"data: {json.dumps({'type': f'speech.audio.{name}', **fields})}\n\n".encode()


def _pieces(request: SpeechRequest, chunks: Iterable[Speech], encoder: Encoder) -> Iterator[_Piece]:
    # A stream cannot state its length. Without one libsndfile cannot read FLAC, and some players
    # misjudge WAV; a short WAV is ready so soon that nothing is gained by streaming it.
    short = len(request.input) <= _SHORT_INPUT and request.stream_format == "audio"
    whole = request.response_format == "flac" or (request.response_format == "wav" and short)
    return _held_back(_streamed(chunks, encoder), encoder) if whole else _streamed(chunks, encoder)


def _streamed(chunks: Iterable[Speech], encoder: Encoder) -> Iterator[_Piece]:
    for chunk in chunks:
        yield _Piece(encoder.encode(chunk.samples), chunk.timings)
    yield _Piece(encoder.finish())


def _held_back(pieces: Iterable[_Piece], encoder: Encoder) -> Iterator[_Piece]:
    with tempfile.SpooledTemporaryFile(16 * _BLOCK_BYTES) as spool:
        for audio, timings in pieces:
            spool.write(audio)
            yield _Piece(b"", timings)  # Even an empty step is a chance to stop.
        spool.seek(0)
        spool.write(encoder.final_opening())
        spool.seek(0)
        while block := spool.read(_BLOCK_BYTES):
            yield _Piece(block)
