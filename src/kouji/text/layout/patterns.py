"""Regular expressions that cost a text without markup nothing."""

import re
from functools import cached_property


class Pattern:
    """A verbose regular expression that is compiled when it is first used."""

    def __init__(self, source: str) -> None:
        self._source = source

    @cached_property
    def compiled(self) -> re.Pattern[str]:
        return re.compile(self._source, re.VERBOSE)

    def match(self, text: str, start: int = 0) -> re.Match[str] | None:
        return self.compiled.match(text, start)

    def search(self, text: str, start: int = 0) -> re.Match[str] | None:
        return self.compiled.search(text, start)

    def findall(self, text: str, start: int = 0) -> list[re.Match[str]]:
        return list(self.compiled.finditer(text, start))


# Python takes a millisecond to compile each class that lists 一-鿿, and no time over this one,
# which is everything from the kana up but for full-width punctuation.
HANZI = r"(?:(?![\x00-\xff])\w)"
