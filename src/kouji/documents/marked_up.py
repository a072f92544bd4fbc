"""A parsed SSML document as utterances."""

from collections.abc import Iterator
from itertools import chain, groupby

from kouji.documents.ssml import Markup, total_break
from kouji.documents.utterances import NOTHING_SECONDS, Splitter, Utterance
from kouji.text import Reader, Skipped, Syllable


def marked_up_utterances(markup: Markup, reader: Reader, splitter: Splitter) -> Iterator[Utterance]:
    """The plain text is read as one, so that a tag hides no context from the front end."""
    source, sections = markup.source, markup.sections
    skipped = [Skipped(run.written, run.start, run.end) for run in markup.runs if run.skipped]

    def syllables() -> Iterator[Syllable]:
        reader.feed("".join(run.said for run in markup.runs))
        for piece in reader.pieces(final=True):
            spans = (source.span(each.start, each.end) for each in piece.skipped)
            skipped.extend(Skipped(markup.document[a:b], a, b) for a, b in spans if a < b)
            yield from piece.syllables

    held: Utterance | None = None  # until it is known whether a break ends the text
    passed = 0  # sections
    for index, group in groupby(syllables(), lambda syllable: markup.section_at(syllable.start)):
        pause, passed = total_break(sections[passed : index + 1]), index + 1
        for utterance in chain(splitter.split(group), splitter.rest()):
            utterance.style = sections[index].style
            utterance.break_seconds, pause = pause, None
            utterance.skipped, skipped[:] = sorted(skipped, key=lambda each: each.start), []
            for syllable in utterance.syllables:
                syllable.start, syllable.end = source.span(syllable.start, syllable.end)
            if held:
                yield held
            else:
                utterance.runs = markup.runs
            held = utterance
    closing = total_break(sections[passed:])
    if held:
        held.closing_seconds = closing or 0.0
    yield held or Utterance([], None, closing_seconds=closing or NOTHING_SECONDS, skipped=skipped)
