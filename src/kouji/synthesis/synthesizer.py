"""Text in, speech out."""

from collections.abc import AsyncGenerator, AsyncIterable, Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Unpack

from kouji.documents.arriving import ArrivingText
from kouji.documents.passage import Passage
from kouji.errors import OptionError
from kouji.files import PathLike
from kouji.synthesis.live import LiveSpeech, check_fragment, speak_arriving, speak_fragments
from kouji.synthesis.model_folder import BUNDLED
from kouji.synthesis.options import Options, Settings
from kouji.synthesis.parallel import usable_cores
from kouji.synthesis.performance import Model, Performance
from kouji.synthesis.speech import Speech
from kouji.text import Lexicon, LexiconLike, as_lexicon, read
from kouji.text.phones import has_english


class Synthesizer:
    """A loaded model. One may be shared between threads.

    `model` is a folder made by `kouji export`, or None for the bundled one. `threads` is how many
    cores a long text may use, or None for all. `lexicon` gives words your own readings: a Lexicon,
    a mapping, or the path of a file.
    """

    def __init__(
        self,
        model: PathLike | None = None,
        threads: int | None = None,
        *,
        lexicon: LexiconLike = None,
    ) -> None:
        if threads is not None and threads < 1:
            raise OptionError(f"threads must be 1 or more, not {threads}")
        self.threads = threads or usable_cores()
        with ThreadPoolExecutor(1) as beside:
            if self.threads > 1:  # The dictionaries load while ONNX Runtime opens the graphs.
                beside.submit(read, "你好")
            self._model = Model(BUNDLED if model is None else Path(model))
        self.description = self._model.description
        self._lexicon = as_lexicon(lexicon)
        self._english = has_english(self.description.phones)

    @property
    def voices(self) -> list[str]:
        """The voices' names; the default comes first."""
        return list(self._model.voices)

    @property
    def sample_rate(self) -> int:
        """The model's own rate, in Hz."""
        return self.description.audio.rate

    def passage(
        self, text: str, ssml: bool = True, *, layout: bool = True, lexicon: LexiconLike = None
    ) -> Passage:
        """`text`, to speak later. The arguments are those of `Options`."""
        return Passage(text, self._with(lexicon), ssml, english=self._english, layout=layout)

    def speak(
        self,
        text: str | Passage | Iterable[str],
        voice: str | None = None,
        speed: float = 1.0,
        seed: int | None = None,
        **options: Unpack[Options],
    ) -> Speech:
        """The whole of what `stream` gives for the same arguments."""
        return Speech.join(self.stream(text, voice, speed, seed, **options))

    def stream(
        self,
        text: str | Passage | Iterable[str],
        voice: str | None = None,
        speed: float = 1.0,
        seed: int | None = None,
        **options: Unpack[Options],
    ) -> Generator[Speech]:
        """Speak a sentence or less at a time. Timings count from the start of the first chunk.

        `text` may be fragments, such as a chat model's tokens: the next is asked for only when all
        that can be said has been. The same `seed` gives the same samples.
        """
        text = _whole_if_here(text)
        if isinstance(text, Iterable) and not isinstance(text, str | bytes):
            return speak_fragments(self.live(voice, speed, seed, **options), text)
        asked = Settings(voice, speed, seed, **options)
        if not isinstance(text, Passage):
            text = self.passage(text, asked.ssml, layout=asked.layout, lexicon=asked.lexicon)
        return Performance(self._model, asked, self.threads).speak(text)

    def astream(
        self,
        text: str | Iterable[str] | AsyncIterable[str],
        voice: str | None = None,
        speed: float = 1.0,
        seed: int | None = None,
        **options: Unpack[Options],
    ) -> AsyncGenerator[Speech]:
        """`stream` for asyncio. The work is done on a thread, so the event loop stays free."""
        return speak_arriving(self.live(voice, speed, seed, **options), _whole_if_here(text))

    def live(
        self,
        voice: str | None = None,
        speed: float = 1.0,
        seed: int | None = None,
        **options: Unpack[Options],
    ) -> LiveSpeech:
        """Speech for text that is yet to come, to feed, flush and cancel."""
        asked = Settings(voice, speed, seed, **options)
        text = ArrivingText(self._with(asked.lexicon), asked.ssml, self._english, asked.layout)
        return LiveSpeech(text, Performance(self._model, asked, self.threads))

    def _with(self, lexicon: LexiconLike) -> Lexicon | None:
        own, added = self._lexicon, as_lexicon(lexicon)
        return own | added if own and added else own or added


def _whole_if_here[Text](text: Text) -> Text | str:
    """Fragments that have all arrived are one text, on which every core can work."""
    return "".join(map(check_fragment, text)) if isinstance(text, list | tuple) else text
