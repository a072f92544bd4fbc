"""The web page's files, and the routes that it alone needs."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fastapi import APIRouter, Response

from kouji.server.refusals import Refusal
from kouji.server.schema import TextRequest, Voicing
from kouji.server.service import Service
from kouji.server.wire import json_bytes
from kouji.synthesis.options import FASTEST
from kouji.synthesis.subtitles import unspoken
from kouji.text import Boundary
from kouji.text.layout import SourceMap
from kouji.text.pinyin import parse_pinyin

# `mimetypes` would ask the Windows registry, where other programs often make .js text/plain.
# A browser refuses to run such a module.
_MEDIA_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}


@dataclass
class _Token:
    """A span of the text that is read as one: a character, a number or an English word."""

    text: str
    start: int
    end: int
    pinyin: list[str] = field(default_factory=list)
    citation: list[str] = field(default_factory=list)
    ends_word: bool = True
    after: str = ""  # the punctuation up to the next token


def page_routes(service: Service) -> APIRouter:
    routes = APIRouter()
    folder = Path(__file__).with_name("page")
    files = {path.name: path for path in folder.iterdir() if path.suffix in _MEDIA_TYPES}

    @routes.api_route("/page/{name}", methods=["GET", "HEAD"], include_in_schema=False)
    async def page_file(name: str) -> Response:
        if not (path := files.get(name)):
            raise Refusal(404, f"the page has no file {name!r}")
        # The modules of two releases must never meet in a cache.
        headers = {"Cache-Control": "no-cache"}
        return Response(path.read_bytes(), headers=headers, media_type=_MEDIA_TYPES[path.suffix])

    @routes.get("/", include_in_schema=False)
    async def page() -> Response:
        return await page_file("index.html")

    @routes.post("/v1/reading")
    async def reading(request: TextRequest) -> Response:
        """How a text is read. Its syllables are those that the speech's timings will have."""
        with service.place():
            described = await service.work(_reading, service, request)
        return Response(json_bytes(described), media_type="application/json")

    @routes.get("/v1/pinyin")
    def pinyin(of: str) -> dict[str, list[str]]:
        """The readings that a character has, or Kouji's spelling of one typed syllable."""
        import pypinyin  # Its tables are large, and only a correction on the page needs them.

        style, ignore = pypinyin.Style.TONE3, "ignore"
        listed = pypinyin.pinyin(of[:1], style, True, ignore, neutral_tone_with_five=True)
        parsed = map(parse_pinyin, listed[0] if listed else [of])
        return {"pinyin": [found[0] for found in parsed if found and len(found) == 1]}

    return routes


def _reading(service: Service, request: TextRequest) -> dict[str, Any]:
    passage = service.passage(request)
    # No audio is made, but text that is too long to speak at any speed is refused.
    service.synthesizer.stream(passage, **service.options(Voicing(speed=FASTEST)))
    skipped, source = passage.read_ahead(), SourceMap(passage.runs)
    tokens: list[_Token] = []
    for utterance in passage.utterances():
        for syllable in utterance.syllables:
            start, end = syllable.start, syllable.end
            if not tokens or start >= tokens[-1].end:
                tokens.append(_Token(source.shown(start, end), start, end))
            tokens[-1].pinyin.append(syllable.pinyin)
            tokens[-1].citation.append(syllable.citation)
            tokens[-1].ends_word = syllable.boundary > Boundary.NONE
    starts = [*(token.start for token in tokens), len(passage.text)]
    for token, following in zip(tokens, starts[1:], strict=True):
        token.after = unspoken(source, token.end, following)
    return {
        "opening": unspoken(source, 0, starts[0]),
        "tokens": tokens,
        "skipped": skipped,
    }
