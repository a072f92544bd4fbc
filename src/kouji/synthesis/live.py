"""Speech for text that is still arriving, such as a chat model's answer."""

import re
import threading
from collections import deque
from collections.abc import AsyncGenerator, AsyncIterable, Callable, Generator, Iterable, Iterator
from itertools import takewhile

from kouji.documents.arriving import ArrivingText
from kouji.errors import TextError
from kouji.synthesis.performance import Performance
from kouji.synthesis.speech import Speech

# Only a mark, or the character or two after an ASCII one, can let more be said.
_MARK, _ASCII_MARK = re.compile(r"[\W_]"), re.compile(r"[!-/:-@\[-`{-~\r\n】］]")
_LONGEST_UNSEEN = 24  # characters


class LiveSpeech:
    """Feed it text, and iterate it for the speech, with `for` or `async for`.

    However the text is cut into fragments, it is read as it would be whole. `feed`, `flush`,
    `close` and `cancel` return at once and may be called from any thread: the work is done by
    whoever takes the chunks, and only a few chunks ahead of them.
    """

    def __init__(self, text: ArrivingText, performance: Performance) -> None:
        self._text, self._performance = text, performance
        self._chunks = performance.chunks([])  # of the text that was last taken
        self._working = threading.Lock()  # guards the three above
        self._changed = threading.Condition()  # guards those below
        self._flushed: deque[str] = deque()
        self._fragments: list[str] = []  # since the last flush, and not yet taken
        self._unseen, self._tail = 0, ""
        self._may_speak = self._closed = self._cancelled = False
        self._wake: Callable[[], object] | None = None  # for a task that waits

    def feed(self, fragment: str) -> None:
        """Add text. After `cancel` it is dropped, so that its source need not stop first."""
        check_fragment(fragment)
        with self._changed:
            if self._cancelled or not fragment:
                return
            if self._closed:
                raise TextError("no text can be fed after close()")
            self._fragments.append(fragment)
            self._unseen += len(fragment)
            tail, self._tail = self._tail, (self._tail + fragment[-2:])[-2:]
            if _MARK.search(fragment) or _ASCII_MARK.search(tail) or self._unseen > _LONGEST_UNSEEN:
                self._notify()

    def flush(self) -> None:
        """Have all that was fed spoken, as if the text ended here. More may follow."""
        with self._changed:
            if not self._cancelled:
                self._flushed.append(self._take_fragments())
                self._notify()

    def close(self) -> None:
        """Flush, and end the iteration once all has been spoken."""
        with self._changed:
            self._closed = True
            self.flush()

    def cancel(self) -> None:
        """Drop all that is not yet spoken, stop the work and end the iteration."""
        with self._changed:
            self._cancelled = self._closed = True
            self._flushed.clear()
            self._fragments.clear()
            self._notify()
        if self._working.acquire(blocking=False):  # Otherwise, whoever is working stops it.
            self._chunks.close()
            self._working.release()

    @property
    def may_speak(self) -> bool:
        """If not, `ready` has nothing to give, and is not worth a trip to another thread."""
        return self._may_speak

    def ready(self) -> Iterator[Speech]:
        """The chunks that can be made from the text so far. It never waits for more."""
        while self._may_speak and (chunk := self._next()):
            yield chunk

    async def aready(self) -> AsyncGenerator[Speech]:
        """`ready` for asyncio. The work is done on a thread."""
        import asyncio  # Kept off the start-up path of programs that have no use for it.

        try:
            while self._may_speak and (chunk := await asyncio.to_thread(self._next)):
                yield chunk
        except asyncio.CancelledError:
            self.cancel()  # The chunk that was being made is lost, so the rest would have a gap.
            raise

    def __iter__(self) -> Iterator[Speech]:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._may_speak or self._closed)
                if not self._may_speak:
                    return
            yield from self.ready()

    async def __aiter__(self) -> AsyncGenerator[Speech]:
        import asyncio

        changed, loop = asyncio.Event(), asyncio.get_running_loop()
        while True:
            with self._changed:
                if self._closed and not self._may_speak:
                    return
                idle = not self._may_speak
                self._wake = (lambda: loop.call_soon_threadsafe(changed.set)) if idle else None
            try:
                if idle:
                    await changed.wait()
            finally:
                self._wake = None
                changed.clear()
            async for chunk in self.aready():
                yield chunk

    def _notify(self) -> None:
        self._may_speak = True
        self._changed.notify_all()
        if wake := self._wake:
            wake()

    def _take_fragments(self) -> str:
        text, self._fragments, self._unseen = "".join(self._fragments), [], 0
        return text

    def _next(self) -> Speech | None:
        with self._working:
            try:
                chunk = None if self._cancelled else next(self._chunks, None)
                while chunk is None and self._take():
                    chunk = next(self._chunks, None)
            except BaseException:
                self.cancel()
                raise
            if not self._cancelled:
                return chunk
            self._chunks.close()
            self._may_speak = False
            return None

    def _take(self) -> bool:
        """Begin on the text that has come, and say whether there was any."""
        with self._changed:
            final = bool(self._flushed)
            text = self._flushed.popleft() if final else self._take_fragments()
            if not (text or final):
                self._may_speak = False
                return False
        utterances = self._text.utterances(text, final)
        self._chunks = self._performance.chunks(
            takewhile(lambda _: not self._cancelled, utterances)
        )
        return True


def check_fragment(fragment: str) -> str:
    if not isinstance(fragment, str):
        raise TextError(f"a fragment of text must be a string, not {type(fragment).__name__}")
    return fragment


def speak_fragments(live: LiveSpeech, fragments: Iterable[str]) -> Generator[Speech]:
    """Ask for each fragment only when all that can be said has been."""
    spoke = False
    try:
        for _ in _feeding(live, fragments):
            for chunk in live.ready():
                spoke = True
                yield chunk
    finally:
        live.cancel()
    if not spoke:
        raise TextError("the text is empty")


def _feeding(live: LiveSpeech, fragments: Iterable[str]) -> Iterator[None]:
    """Pauses after each fragment, and at the end."""
    for fragment in fragments:
        live.feed(fragment)
        yield
    live.close()
    yield


async def speak_arriving(
    live: LiveSpeech, text: str | Iterable[str] | AsyncIterable[str]
) -> AsyncGenerator[Speech]:
    """The same for asyncio."""
    spoke = False
    try:
        async for _ in _feeding_async(live, text):
            async for chunk in live.aready():
                spoke = True
                yield chunk
    finally:
        live.cancel()
    if not spoke:
        raise TextError("the text is empty")


async def _feeding_async(
    live: LiveSpeech, text: str | Iterable[str] | AsyncIterable[str]
) -> AsyncGenerator[None]:
    import asyncio

    if isinstance(text, AsyncIterable):
        async for fragment in text:
            live.feed(fragment)
            yield
    elif isinstance(text, Iterable) and not isinstance(text, str):
        fragments = map(check_fragment, text)  # It may block, so it is read on a thread.
        while (taken := await asyncio.to_thread(next, fragments, None)) is not None:
            live.feed(taken)
            yield
    else:
        live.feed(text)
    live.close()
    yield
