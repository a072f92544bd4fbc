"""What every protocol shares: the voices, the limits and the worker threads."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

from kouji.audio.encoding import Encoder
from kouji.errors import TextError
from kouji.server.refusals import Refusal
from kouji.server.schema import OPENAI_PCM_RATE, TextRequest, Voicing
from kouji.server.settings import Settings
from kouji.server.stock_voices import stock_voices
from kouji.synthesis import Passage, Synthesizer
from kouji.text import Lexicon


class Service:
    def __init__(self, synthesizer: Synthesizer, settings: Settings) -> None:
        self.synthesizer, self.settings = synthesizer, settings
        self.sample_rate = settings.sample_rate or synthesizer.sample_rate
        self.stock_voices = stock_voices(synthesizer.description.voices)
        self._voices = self.stock_voices | {name: name for name in synthesizer.voices}
        self._caseless_voices = {name.casefold(): own for name, own in self._voices.items()}
        self._workers = ThreadPoolExecutor(synthesizer.threads, "kouji-server")
        self._speaking = 0

    def work[*Arguments, Result](
        self, step: Callable[[*Arguments], Result], *arguments: *Arguments
    ) -> Awaitable[Result]:
        """Run a short step on a worker. Steps go in order, so a long request holds up no other."""
        return asyncio.get_running_loop().run_in_executor(self._workers, step, *arguments)

    @contextmanager
    def place(self) -> Iterator[None]:
        """One of the `max_requests` places. Use it on the event loop only."""
        if self._speaking >= self.settings.max_requests:
            message = f"the server is speaking {self._speaking} requests, its limit; try again"
            raise Refusal(429, message, code="rate_limit_exceeded", headers={"Retry-After": "1"})
        self._speaking += 1
        try:
            yield
        finally:
            self._speaking -= 1

    def check_length(self, characters: int) -> None:
        if characters > (limit := self.settings.max_characters):
            message = f"input has {characters} characters; the limit is {limit}"
            raise Refusal(400, message, "input", "string_above_max_length")

    def passage(self, request: TextRequest) -> Passage:
        self.check_length(len(request.input))
        try:
            lexicon = Lexicon(request.lexicon)
        except TextError as error:
            raise Refusal(400, str(error), "lexicon", "invalid_lexicon") from error
        try:
            return self.synthesizer.passage(
                request.input, request.ssml, layout=request.layout, lexicon=lexicon
            )
        except TextError as error:
            raise Refusal(400, str(error), "input", "invalid_ssml") from error

    def voice(self, name: str | None) -> str:
        """The model's voice for one of its own names or of OpenAI's, in any letter case."""
        if name is None:
            return self.synthesizer.voices[0]
        if own := self._voices.get(name) or self._caseless_voices.get(name.casefold()):
            return own
        choices = ", ".join([*self.synthesizer.voices, *self.stock_voices])
        raise Refusal(400, f"no voice {name!r}; choose from {choices}", "voice", "invalid_option")

    def options(self, voicing: Voicing) -> dict[str, Any]:
        """For `stream` and `live`. All speech is made with these, so all of it is bounded."""
        return {
            "voice": self.voice(voicing.voice_name),
            "speed": voicing.speed,
            "seed": voicing.seed,
            "pitch": voicing.pitch,
            "volume": voicing.volume,
            "ssml": voicing.ssml,
            "layout": voicing.layout,
            "max_seconds": self.settings.seconds_limit,
        }

    def check(self, voicing: Voicing) -> None:
        """Refuse now what would otherwise be refused with the first text."""
        self.synthesizer.live(**self.options(voicing))
        self.encoder(voicing)

    def encoder(self, voicing: Voicing) -> Encoder:
        return Encoder(voicing.response_format, self.synthesizer.sample_rate, self.rate(voicing))

    def rate(self, voicing: Voicing) -> int:
        if voicing.sample_rate is not None:
            return voicing.sample_rate
        return OPENAI_PCM_RATE if voicing.response_format == "pcm" else self.sample_rate
