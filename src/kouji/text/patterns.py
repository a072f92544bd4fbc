"""Regular expressions that cost nothing until a text needs them."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property

# Python takes a millisecond to compile each class that lists 一-鿿, and no time over this one,
# which is every letter beyond Latin-1.
HANZI = r"[^\W\x00-\xff]"


class Pattern:
    """A verbose regular expression that is compiled when it is first used."""

    def __init__(self, source: str) -> None:
        self._source = source

    @cached_property
    def compiled(self) -> re.Pattern[str]:
        return re.compile(self._source, re.VERBOSE)

    @cached_property
    def match(self) -> Callable[..., re.Match[str] | None]:
        return self.compiled.match

    @cached_property
    def search(self) -> Callable[..., re.Match[str] | None]:
        return self.compiled.search

    @cached_property
    def finditer(self) -> Callable[..., Iterator[re.Match[str]]]:
        return self.compiled.finditer
