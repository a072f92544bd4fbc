"""A sentence to syllables: the steps of the front end, in order."""

import re
from collections.abc import Iterator
from typing import Literal

from kouji.text.dictionary import UNSTRESSED, load_dictionary
from kouji.text.lexicon import Given
from kouji.text.normalization import Normalized
from kouji.text.pauses import pause_at, stronger
from kouji.text.phones import is_english
from kouji.text.polyphones import load_chooser
from kouji.text.reading import Boundary, Reading, Syllable
from kouji.text.tones import apply_sandhi

# "paper" is g2pM on every polyphone and pypinyin for the rest.
Polyphones = Literal["context", "paper"]

_LATIN = re.compile("[A-Za-z]")
_INITIALS = re.compile("[A-Z]{2,}")


def _word_ends_and_readings(text: str, polyphones: Polyphones) -> tuple[list[int], list[str]]:
    if polyphones == "paper" and text:
        from kouji.text.g2pm import paper_readings  # Slow to load, and seldom wanted.

        return load_dictionary().cut(text).ends, paper_readings(text)
    return load_chooser().read(text)


def _tones(listed: str) -> tuple[str, str]:
    """A dictionary's reading as spoken before sandhi, and in its full tone."""
    return (f"{listed[1:-1]}5", listed[1:]) if listed[0] == UNSTRESSED else (listed, listed)


def _transliterate_given(written: Normalized) -> None:
    """Put the nearest Mandarin syllables in place of the user's English phones."""
    for start, given in written.given.items():
        if is_english(given.syllables[0]):
            from kouji.text.transliteration import transliterate

            nearest = transliterate("-".join(given.syllables).split("-"))
            written.given[start] = given._replace(syllables=nearest)


def _add_latin_words(written: Normalized, english: bool) -> None:
    """Give a reading to each run of letters that the user has not given one."""
    text = written.text
    if not english:
        _transliterate_given(written)
    if not _LATIN.search(text):
        return
    # Imported only now, so that plain Chinese does not wait for them.
    from kouji.text.english.phrases import english_parts
    from kouji.text.latin import transliterated_parts

    for start, given in written.given.items():
        text = text[:start] + " " * given.length + text[start + given.length :]
    for start, end, syllables in english_parts(text) if english else transliterated_parts(text):
        written.given[start] = Given(end - start, syllables, exact=True)


def _given_syllables(written: Normalized, position: int, given: Given) -> list[Syllable]:
    """One syllable to a character where they pair off; otherwise all share the whole span."""
    end = position + given.length
    paired = given.length == len(given.syllables) and not written.text[position:end].isascii()
    places = [(index, index + 1) for index in range(position, end)] if paired else None
    return [
        Syllable(
            written.text[first:last],
            pinyin,
            pinyin,
            written.starts[first],
            written.ends[last - 1],
            Boundary.NONE,
        )
        for pinyin, (first, last) in zip(
            given.syllables, places or [(position, end)] * len(given.syllables), strict=True
        )
    ]


def _boundaries(written: Normalized, word_ends: list[int]) -> list[Boundary]:
    """What follows each character, punctuation aside."""
    boundaries, between_words = [Boundary.NONE] * len(written.text), Boundary.WORD
    for end in word_ends:
        boundaries[end - 1] = between_words
    for start, given in written.given.items():
        if given.whole_word:
            inside = [Boundary.NONE] * (given.length - 1)
            boundaries[start : start + given.length] = [*inside, Boundary.WORD]
            boundaries[start - 1] = Boundary.WORD
    for initials in _INITIALS.finditer(written.text) if written.given else ():
        boundaries[initials.start() : initials.end() - 1] = [Boundary.NONE] * (len(initials[0]) - 1)
    for position in written.breaths:
        if position:
            boundaries[position - 1] = Boundary.LIST
    return boundaries


def read_sentence(
    written: Normalized, polyphones: Polyphones, english: bool
) -> tuple[Boundary, Reading]:
    """The pause that any marks before the first syllable make, and the reading."""
    text, starts, ends = written.text, written.starts, written.ends
    word_ends, readings = _word_ends_and_readings(text, polyphones)
    _add_latin_words(written, english)
    boundaries = _boundaries(written, word_ends)
    opening, resume = Boundary.NONE, 0
    syllables: list[Syllable] = []
    unchanging: list[Syllable] = []
    known = written.given
    for position, listed in enumerate(readings):
        if position < resume:
            continue
        given = known.get(position) if known else None
        # A traditional form that only confirms the dictionary leaves it its neutral tone: 頭髮.
        if given and given != Given(1, (listed.lstrip(UNSTRESSED),)):
            said = _given_syllables(written, position, given)
            resume = position + given.length
            said[-1].boundary = boundaries[resume - 1]
            syllables += said
            unchanging += [s for s in said if given.exact or s.character in "一不"]
        elif listed:
            if listed == "r5" and syllables and syllables[-1].boundary == Boundary.WORD:
                syllables[-1].boundary = Boundary.NONE  # An erhua is never a word of its own.
            pinyin = citation = listed
            if listed[0] == UNSTRESSED:
                pinyin, citation = _tones(listed)
            start, end, boundary = starts[position], ends[position], boundaries[position]
            syllables.append(Syllable(text[position], pinyin, citation, start, end, boundary))
        elif syllables:
            last = syllables[-1]
            last.boundary = stronger(last.boundary, pause_at(text, position))
        else:
            opening = stronger(opening, pause_at(text, position))
    apply_sandhi(syllables, unchanging)
    return opening, Reading(text, syllables, written.skipped)


def dictionary_words() -> Iterator[tuple[str, list[str]]]:
    """Every character and word of the dictionary, with its pinyin as spoken on its own."""
    dictionary = load_dictionary()
    for word in sorted({*dictionary.usual, *dictionary, *dictionary.simplified}):
        simplified = dictionary.simplified.get(word, word)  # Only lone characters are traditional.
        readings = dictionary.pinyin(simplified)
        if all(readings):
            syllables = [
                Syllable(simplified[index], *_tones(listed), index, index + 1, Boundary.NONE)
                for index, listed in enumerate(readings)
            ]
            syllables[-1].boundary = Boundary.WORD
            apply_sandhi(syllables)
            yield word, [syllable.pinyin for syllable in syllables]
