"""Walk through a text, write out what is not Chinese, and remember where each part came from."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from kouji.text.characters import fold, readings_in_traditional
from kouji.text.dictionary import load_dictionary
from kouji.text.lexicon import Given, Lexicon, Override, inline_pinyin
from kouji.text.normalization import (
    clock,
    codes,
    dates,
    identifiers,
    mathematics,
    operators,
    quantities,
    symbols,
    web,
)
from kouji.text.normalization.counting import counts_something
from kouji.text.normalization.rules import BREATH, HANZI, Match, Rule
from kouji.text.pauses import pause_at
from kouji.text.reading import Boundary, Skipped

# The first rule that matches and says something wins, so the particular come before the general.
_RULES = [
    *web.RULES,
    mathematics.term_of_a_sum,
    *codes.FIRST_RULES,
    *quantities.FIRST_RULES,
    mathematics.scientific_notation,
    *dates.RULES,
    *clock.RULES,
    *identifiers.RULES,
    *codes.RULES,
    *quantities.RULES,
    dates.year_without_its_word,
    quantities.number,
    *mathematics.RULES,
    *operators.RULES,
    *symbols.RULES,
]

_NEEDS_A_RULE = re.compile(f"[^{HANZI}，。、；？！“”‘’《》）\n]")
_LETTERS = re.compile("[A-Za-z]+")
_SILENT = "~`|^<>="  # symbols to Unicode, but only decoration in running text
# Against a digit they may have meant something, so the caller is told that they were left out.
_UNSAID_OPERATOR = re.compile(r"(?<=\d)[*#^<>=]|[*#^<>=]\d")
# The 一 of a written number keeps its first tone, unless it counts the hundreds or above.
_FIRST_TONE_ONE = re.compile("(?<=[十零点])一|一(?![百千万亿])")
_NUMERALS = frozenset("零一幺二两三四五六七八九十百千万亿")


@lru_cache(maxsize=1024)
def _rules_opening_with(character: str) -> list[Rule]:
    return [candidate for candidate in _RULES if re.match(candidate.opens, character)]


@dataclass(slots=True)
class Normalized:
    """Text of Chinese characters, Latin letters and punctuation only."""

    text: str = ""
    starts: list[int] = field(default_factory=list)  # each character's span in the original
    ends: list[int] = field(default_factory=list)
    given: dict[int, Given] = field(default_factory=dict)  # readings known already, by position
    breaths: list[int] = field(default_factory=list)  # positions that a short pause comes before
    skipped: list[Skipped] = field(default_factory=list)


class _Scanner:
    def __init__(self, original: str, offset: int, english: Sequence[range]) -> None:
        self.original, self.offset, self._english = original, offset, english
        self.folded = fold(original)
        self.result = Normalized()
        self._traditional = readings_in_traditional(original)
        self._number_end = 0  # in the result, of the last numeral that a rule wrote

    def copy(self, start: int, end: int) -> None:
        result = self.result
        for position, pinyin in self._traditional.items():
            if start <= position < end:
                result.given[len(result.text) + position - start] = Given(1, (pinyin,))
        result.text += self.folded[start:end]
        result.starts += range(self.offset + start, self.offset + end)
        result.ends += range(self.offset + start + 1, self.offset + end + 1)

    def rewrite(self, start: int, end: int, said: str) -> None:
        result = self.result
        for index, words in enumerate(said.split(BREATH)):
            if index:
                result.breaths.append(len(result.text))
            result.text += words
            result.starts += [self.offset + start] * len(words)
            result.ends += [self.offset + end] * len(words)

    def skip(self, position: int) -> None:
        skipped, start = self.result.skipped, position
        if skipped and skipped[-1].end == self.offset + position:
            start = skipped.pop().start - self.offset
        span = self.offset + start, self.offset + position + 1
        skipped.append(Skipped(self.original[start : position + 1], *span))

    def scan(self, position: int, limit: int) -> None:
        """Normalise from `position` up to `limit`."""
        while found := _NEEDS_A_RULE.search(self.folded, position, limit):
            self.copy(position, found.start())
            position = self._by_rule(found.start(), limit) or self._as_it_is(found.start(), limit)
        self.copy(position, limit)

    def _rules_at(self, position: int) -> list[Rule]:
        if self._english and any(position in stretch for stretch in self._english):
            from kouji.text.english.normalization import RULES

            return RULES
        return _rules_opening_with(self.folded[position])

    def _by_rule(self, position: int, limit: int) -> int | None:
        folded = self.folded
        for candidate in self._rules_at(position):
            if not (match := candidate.match(folded, position)):
                continue
            if match.end() > limit:
                match = candidate.match(folded, position, limit)
            if match and (said := candidate.say(match)) is not None:
                if said[:1] in _NUMERALS and self._would_join_a_number():
                    self.rewrite(position, match.end(), "、")
                self._hold_first_tones(match, said.replace(BREATH, ""))
                self.rewrite(position, match.end(), said)
                if said[-1:] in _NUMERALS:
                    self._number_end = len(self.result.text)
                return match.end()
        return None

    def _would_join_a_number(self) -> bool:
        """Whether nothing has been heard since the last number: 100 80 is not 一百八十."""
        text, end = self.result.text, self._number_end
        return bool(end) and not any(
            text[index].isalpha() or pause_at(text, index) > Boundary.WORD
            for index in range(end, len(text))
        )

    def _hold_first_tones(self, match: Match, said: str) -> None:
        if "一" not in said:
            return
        counting = match[0] == "1" and counts_something(match)
        with_its_unit = re.fullmatch(r"\D*1 ?[^\d.:/%]+|[¥$€£]1", match[0]) and said[0] == "一"
        if not (counting or with_its_unit):
            for one in _FIRST_TONE_ONE.finditer(said):
                position = len(self.result.text) + one.start()
                self.result.given[position] = Given(1, ("yi1",), exact=True)

    def _as_it_is(self, position: int, limit: int) -> int:
        """Keep, drop or skip what no rule wanted, and return where it ends."""
        if letters := _LETTERS.match(self.folded, position, limit):
            self.copy(position, letters.end())
            return letters.end()
        character = self.folded[position]
        category = unicodedata.category(character)
        if _UNSAID_OPERATOR.match(self.folded, position):
            self.skip(position)
        elif category[0] in "PZ" or character in _SILENT or character in load_dictionary().usual:
            self.copy(position, position + 1)
        elif category not in ("Cf", "Mn") or self._follows_skipped(position):
            self.skip(position)  # Invisible characters count only as part of an emoji.
        return position + 1

    def _follows_skipped(self, position: int) -> bool:
        return bool(self.result.skipped) and self.result.skipped[-1].end == self.offset + position

    def apply(self, override: Override) -> None:
        start, end, reading = override.start, override.end, override.reading
        if isinstance(reading, str):
            replacement = normalize(reading)
            for position, given in replacement.given.items():
                self.result.given[len(self.result.text) + position] = given
            self.rewrite(start, end, replacement.text)
        else:
            position = len(self.result.text)
            self.copy(start, start + reading.length)
            for covered in range(position, position + reading.length):
                self.result.given.pop(covered, None)
            self.result.given[position] = reading


def normalize(
    text: str,
    lexicon: Lexicon | None = None,
    offset: int = 0,
    english: Sequence[range] = (),
    start: int = 0,
) -> Normalized:
    """Write out the numbers and symbols of a sentence that starts at `offset` in a longer text.

    Those within the `english` stretches of the sentence are written in English. What comes before
    `start` is only context.
    """
    scanner = _Scanner(text, offset, english)
    overrides = inline_pinyin(text, scanner.folded)
    if lexicon:
        overrides = lexicon.overrides(scanner.folded, beside=overrides)
    position = start
    for override in overrides:
        if override.start >= start:
            scanner.scan(position, override.start)
            scanner.apply(override)
            position = override.end
    scanner.scan(position, len(text))
    return scanner.result
