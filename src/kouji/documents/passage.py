"""A caller's text, plain or SSML, as the utterances that speak it."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from kouji.documents.ssml import Markup, Section, parse_ssml
from kouji.documents.utterances import Style, Utterance, split_utterances
from kouji.errors import TextError
from kouji.text import Lexicon, Polyphones, Skipped, Syllable, read_pieces

MAX_BREAK_SECONDS = 30

_PINYIN_NOTE = re.compile(r"[\[［(（][^\[\]［］()（）]*[A-Za-zà-ǜ][^\[\]［］()（）]*[\]］)）]")


class Passage:
    """Markup is checked at once; the text itself is read only as far as it is asked for."""

    def __init__(
        self,
        text: str,
        lexicon: Lexicon | None = None,
        ssml: bool = True,
        polyphones: Polyphones = "context",
        english: bool = False,
    ) -> None:
        """`english` is for a model that has English phones."""
        if not isinstance(text, str):
            raise TextError(f"text must be a string, not {type(text).__name__}")
        self.text, self.english = text, english
        self._lexicon, self._polyphones = lexicon, polyphones
        self._markup = parse_ssml(text) if ssml else None
        self._sections = self._markup.sections if self._markup else []
        for section in self._sections:
            _total_break([section])  # Refused now, not when a long text has come that far.
        self._read: list[Utterance] = []

    @property
    def styles(self) -> set[Style]:
        """Each style that an utterance can have."""
        return {Style(), *(section.style for section in self._sections)}

    def utterances(self) -> Iterator[Utterance]:
        if self._read:
            return iter(self._read)
        return self._marked_up(self._markup) if self._markup else self._plain()

    def read_ahead(self) -> list[Skipped]:
        """Read it all now, so that any error comes before the audio. Returns what is skipped."""
        self._read = list(self.utterances())
        return [skipped for utterance in self._read for skipped in utterance.skipped]

    def written(self, start: int, end: int) -> str:
        """A span of the text as a reader should see it, without tags."""
        return self._markup.visible(start, end) if self._markup else self.text[start:end]

    def unspoken(self, start: int, end: int) -> str:
        """What a reader should see between two syllables: punctuation, but no inline pinyin."""
        return _PINYIN_NOTE.sub("", self.written(start, end)) if start < end else ""

    def _syllables(self, text: str, skipped: list[Skipped]) -> Iterator[Syllable]:
        for piece in read_pieces(
            text, self._lexicon, polyphones=self._polyphones, english=self.english
        ):
            skipped += piece.skipped
            yield from piece.syllables

    def _plain(self) -> Iterator[Utterance]:
        skipped: list[Skipped] = []
        for utterance in split_utterances(self._syllables(self.text, skipped)):
            utterance.skipped = _drain(skipped)
            yield utterance

    def _marked_up(self, markup: Markup) -> Iterator[Utterance]:
        """The plain text is read as one, so that a tag hides no context from the front end."""
        skipped: list[Skipped] = []
        syllables = self._syllables(markup.plain, skipped)
        held: Utterance | None = None  # until it is known whether a break ends the text
        passed = 0  # sections
        for index, group in groupby(syllables, lambda syllable: markup.section_at(syllable.start)):
            pause, passed = _total_break(markup.sections[passed : index + 1]), index + 1
            for utterance in split_utterances(group, held.syllables[-1].boundary if held else None):
                utterance.style = markup.sections[index].style
                utterance.break_seconds, pause = pause, None
                utterance.skipped = [
                    Skipped(item.text, *markup.span(item.start, item.end))
                    for item in _drain(skipped)
                ]
                for syllable in utterance.syllables:
                    syllable.start, syllable.end = markup.span(syllable.start, syllable.end)
                if held:
                    yield held
                held = utterance
        if held:
            held.closing_seconds = _total_break(markup.sections[passed:]) or 0.0
            yield held


def _drain(skipped: list[Skipped]) -> list[Skipped]:
    drained = skipped.copy()
    skipped.clear()
    return drained


def _total_break(sections: Iterable[Section]) -> float | None:
    seconds = sum(section.break_seconds or 0 for section in sections)
    if seconds > MAX_BREAK_SECONDS:
        raise TextError(f"SSML asks for a break of {seconds:g} s; the most is {MAX_BREAK_SECONDS}")
    return seconds or None
