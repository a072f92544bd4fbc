"""Speech as the bytes of a response: plain audio, or server-sent events."""

import tempfile
from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from kouji.audio.encoding import Encoder
from kouji.errors import KoujiError
from kouji.server.refusals import as_refusal
from kouji.server.schema import SpeechRequest
from kouji.server.service import Service
from kouji.server.streaming import Answer, Body
from kouji.server.wire import json_bytes
from kouji.synthesis import Passage, Speech, Timing
from kouji.synthesis.subtitles import SUBTITLE_FORMATS, Subtitler
from kouji.text import Skipped

SKIPPED_HEADERS = ("X-Kouji-Skipped-Count", "X-Kouji-Skipped")
_MAX_LISTED = 100  # Proxies refuse headers of more than a few kilobytes.
_SHORT_INPUT = 100  # characters
_BLOCK_BYTES = 1 << 20


class _Piece(NamedTuple):
    audio: bytes
    timings: Sequence[Timing] = ()


def speech_answer(service: Service, request: SpeechRequest) -> Answer:
    # All the text is read first: after the first byte, no error or header can be sent.
    options, encoder = service.options(request), service.encoder(request)
    passage = service.passage(request)
    chunks = service.synthesizer.stream(passage, **options)
    skipped = passage.read_ahead()
    headers = _skipped_headers(skipped)
    pieces = _streamed(chunks, encoder)
    if request.stream_format == "sse":
        if request.response_format == "flac":
            pieces = _held_back(pieces, encoder, {})
        headers["Content-Type"] = "text/event-stream; charset=utf-8"
        return Answer(headers, _events(request, pieces, encoder, passage, skipped))
    if _goes_whole(request):
        pieces = _held_back(pieces, encoder, headers)
    headers["Content-Type"] = encoder.media_type
    return Answer(headers, (piece.audio for piece in pieces))


def _skipped_headers(skipped: Sequence[Skipped]) -> dict[str, str]:
    spans = ",".join(f"{item.start}-{item.end}" for item in skipped[:_MAX_LISTED])
    return dict(zip(SKIPPED_HEADERS, (str(len(skipped)), spans), strict=True)) if skipped else {}


def _goes_whole(request: SpeechRequest) -> bool:
    # A stream cannot state its length. Without one libsndfile cannot read FLAC, and some players
    # misjudge WAV; a short WAV is ready so soon that nothing is gained by streaming it.
    short_wav = request.response_format == "wav" and len(request.input) <= _SHORT_INPUT
    return short_wav or request.response_format == "flac" or not request.stream


def _events(
    request: SpeechRequest,
    pieces: Iterable[_Piece],
    encoder: Encoder,
    passage: Passage,
    skipped: Sequence[Skipped],
) -> Body:
    spoken: list[Timing] = []
    try:
        for audio, timings in pieces:
            spoken += timings
            more = {"timings": [timing._asdict() for timing in timings]} if request.timings else {}
            has_news = audio or more.get("timings")
            yield _event("speech.audio.delta", audio, **more) if has_news else b""
    except KoujiError as error:
        yield _event("error", error=as_refusal(error).fields())
        return
    done: dict[str, Any] = {
        "usage": usage(len(request.input), len(spoken)),
        "skipped": skipped,
    }
    if request.timings:
        subtitlers = {name: Subtitler(name) for name in SUBTITLE_FORMATS}
        done["subtitles"] = {
            name: s.add(spoken, passage.runs) + s.finish() for name, s in subtitlers.items()
        }
        done["opening"] = b64encode(encoder.final_opening()).decode()
    yield _event("speech.audio.done", **done)


def usage(characters: int, syllables: int) -> dict[str, int]:
    total = characters + syllables
    return {"input_tokens": characters, "output_tokens": syllables, "total_tokens": total}


def _event(kind: str, audio: bytes | None = None, **fields: object) -> bytes:
    event = {"type": kind, **fields} if audio is None else {"type": kind, "audio": audio, **fields}
    return b"data: %b\n\n" % json_bytes(event)


def _streamed(chunks: Iterable[Speech], encoder: Encoder) -> Iterator[_Piece]:
    for chunk in chunks:
        yield _Piece(encoder.encode(chunk.samples), chunk.timings)
    yield _Piece(encoder.finish())


def _held_back(
    pieces: Iterable[_Piece], encoder: Encoder, headers: dict[str, str]
) -> Iterator[_Piece]:
    with tempfile.SpooledTemporaryFile(4 * _BLOCK_BYTES) as spool:
        for audio, timings in pieces:
            spool.write(audio)
            yield _Piece(b"", timings)
        headers["Content-Length"] = str(spool.tell())
        spool.seek(0)
        spool.write(encoder.final_opening())
        spool.seek(0)
        while block := spool.read(_BLOCK_BYTES):
            yield _Piece(block)
