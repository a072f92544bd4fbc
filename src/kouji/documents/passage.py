"""A caller's whole text, plain or SSML, as the utterances that speak it."""

from collections.abc import Callable, Iterator
from functools import partial

from kouji.documents.marked_up import marked_up_utterances
from kouji.documents.plain import PlainText
from kouji.documents.ssml import parse_ssml
from kouji.documents.utterances import Splitter, Style, Utterance
from kouji.text import Lexicon, Polyphones, Reader, Skipped
from kouji.text.layout import Run
from kouji.text.reader import check_text


class Passage:
    """Markup is checked at once; the text itself is read only as far as it is asked for."""

    def __init__(
        self,
        text: str,
        lexicon: Lexicon | None = None,
        ssml: bool = True,
        polyphones: Polyphones = "context",
        english: bool = False,
        layout: bool = True,
    ) -> None:
        """`english` is for a model that has English phones."""
        check_text(text)
        self.text, self.english = text, english
        self._markup = parse_ssml(text, english) if ssml else None
        layout = layout and not self._markup  # SSML says for itself how it is to be read.
        self._reader = partial(
            Reader, lexicon, polyphones=polyphones, english=english, layout=layout
        )
        self._read: list[Utterance] = []

    @property
    def styles(self) -> list[Style]:
        """Each style that markup gives an utterance, in order."""
        sections = self._markup.sections if self._markup else []
        return list(dict.fromkeys(section.style for section in sections))

    @property
    def runs(self) -> list[Run]:
        """All of the text, for subtitles."""
        return [run for utterance in self.utterances() for run in utterance.runs]

    def utterances(self) -> Iterator[Utterance]:
        """At least one: a text with nothing to say is a short silence."""
        if self._read:
            return iter(self._read)
        if self._markup:
            return marked_up_utterances(self._markup, self._reader(), Splitter())
        return PlainText(self._reader(), Splitter()).utterances(self.text, final=True)

    def read_ahead(self, check: Callable[[Utterance], None] = lambda _: None) -> list[Skipped]:
        """Read it all now, so that any error comes before the audio. Returns what is skipped.

        It is read only once. `check` sees each utterance in turn, and may raise to stop early.
        """
        read = []
        for utterance in self.utterances():
            check(utterance)
            read.append(utterance)
        self._read = read
        return [skipped for utterance in self._read for skipped in utterance.skipped]
