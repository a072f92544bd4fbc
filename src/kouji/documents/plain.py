"""Text that is not SSML, whole or in fragments, as utterances."""

from collections.abc import Iterator

from kouji.documents.utterances import NOTHING_SECONDS, Splitter, Utterance
from kouji.text import Boundary, Reader, Skipped, Syllable


class PlainText:
    def __init__(self, reader: Reader, splitter: Splitter) -> None:
        self._reader, self._splitter = reader, splitter
        self._skipped: list[Skipped] = []
        self._has_spoken = False

    def utterances(self, fragment: str, final: bool) -> Iterator[Utterance]:
        """Add text, and give all that can now be said. With `final`, the text ends here."""
        self._reader.feed(fragment)
        yield from map(self._with_its_text, self._splitter.split(self._syllables(final)))
        if not self._has_spoken:
            # A listener is waiting, so the first clause does not wait for its sentence.
            yield from map(self._with_its_text, self._splitter.rest(Boundary.CLAUSE))
        if final:
            yield from map(self._with_its_text, self._splitter.rest())
            if self._skipped:
                yield self._with_its_text(Utterance([], None, closing_seconds=NOTHING_SECONDS))

    def _syllables(self, final: bool) -> Iterator[Syllable]:
        for piece in self._reader.pieces(final):
            self._skipped += piece.skipped
            yield from piece.syllables

    def _with_its_text(self, utterance: Utterance) -> Utterance:
        utterance.skipped, self._skipped = self._skipped, []
        utterance.runs, self._reader.runs = self._reader.runs, []
        self._has_spoken = True
        return utterance
