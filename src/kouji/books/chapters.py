"""A book as the chapters that a listener can skip between."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

LONGEST_CHAPTER = 20_000  # characters: over an hour to hear, and the most that a stop can lose
_STACKED_HEADINGS = 2  # over a chapter's own, such as a book's and a volume's


class Chapter(NamedTuple):
    title: str
    text: str  # plain or Markdown, with its heading


class Book(NamedTuple):
    title: str
    chapters: list[Chapter]
    author: str = ""
    cover: bytes = b""  # JPEG or PNG
    left_out: Sequence[str] = ()  # parts of the source that are not in its reading order
    source: Path | None = None


def cut_at(text: str, headings: Iterable[tuple[int, str]], title: str) -> list[Chapter]:
    """`text` in sections, from each heading's start and title. What precedes them has `title`."""
    starts, titles = zip((0, title), *headings, strict=True)
    ends = *starts[1:], len(text)
    return [Chapter(t, text[start:end]) for t, start, end in zip(titles, starts, ends, strict=True)]


def line_starts(text: str) -> list[int]:
    return [found.end() for found in re.finditer(r"\n+", text)]


def arrange(
    sections: Iterable[Chapter], breaks: Callable[[str], list[int]] = line_starts
) -> list[Chapter]:
    """The same text, in chapters that are neither a bare heading nor too long.

    `breaks` gives the places at which a text is best cut.
    """
    return [part for chapter in _with_bodies(sections) for part in _parts(chapter, breaks)]


def _with_bodies(sections: Iterable[Chapter]) -> Iterator[Chapter]:
    bare: list[Chapter] = []
    for section in sections:
        if _words(section.text) in _words(section.title):
            bare.append(section)
            continue
        if sum(bool(_words(each.text)) for each in bare) > _STACKED_HEADINGS:
            yield Chapter("目录", _joined(bare))  # So many in a row are a table of contents.
            bare = []
        yield Chapter(section.title, _joined([*bare, section]))
        bare = []
    if _joined(bare).strip():
        yield Chapter(bare[-1].title, _joined(bare))


def _joined(sections: Iterable[Chapter]) -> str:
    return "".join(section.text for section in sections)


def _words(text: str) -> str:
    return re.sub(r"[\W_]+", "", text)


def _parts(chapter: Chapter, breaks: Callable[[str], list[int]]) -> Iterator[Chapter]:
    title, text = chapter
    if len(text) <= LONGEST_CHAPTER:
        yield chapter
        return
    sentence_ends = [found.end() for found in re.finditer(r"[。！？][”’」』]*|[.!?]\s|\n", text)]
    choices, start, number = (breaks(text), sentence_ends), 0, 1
    while start < len(text):
        # Equal shares of what is left, so that the last part is no scrap.
        count = -(-(len(text) - start) // LONGEST_CHAPTER)
        end = start + (len(text) - start) // count
        if count > 1:
            latest = (places[at - 1] for places in choices if (at := bisect_right(places, end)))
            end = next((place for place in latest if place > (start + end) // 2), end)
        yield Chapter(f"{title} ({number})", text[start:end])
        start, number = end, number + 1
