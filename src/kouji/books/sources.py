"""A file to a book: an EPUB, Markdown, or a novel in plain text."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import pyromark

from kouji.books.chapters import Book, arrange, cut_at
from kouji.books.epub import read_epub
from kouji.errors import FileError, OptionError
from kouji.files import PathLike, read_text

_NUMBER = r"\s*[\d零〇一二两兩三四五六七八九十百千万萬壹贰叁肆伍陆柒捌玖拾佰仟]+\s*"
_APART = r"(?:$|[\s:：、.．·—\-(（【】《])"  # 第三回合 and 第一节课 open sentences.
_NAMED = "序|序[章言幕]|自序|前言|楔子|引子|尾[声聲]|[终終]章|[后後][记記]|番外篇?"
_CHAPTER = re.compile(
    rf"""[【☆★=\s、]* (?:正文\s*)?
    (?: 第{_NUMBER}(?:[章回卷部篇集幕]{_APART} | 章[^，。]*$) | 卷{_NUMBER}{_APART}
      | (?:{_NAMED})(?:{_NUMBER})?{_APART}
      | (?i:chapter)\s+(?:\d+|[IVXLC]+|[A-Z][a-z-]+){_APART} )""",
    re.VERBOSE,
)
# Tried in turn, for a book with fewer than two of the kind before.
_HEADINGS = _CHAPTER, re.compile(rf"第{_NUMBER}[节節话話]{_APART}"), re.compile(rf"{_NUMBER}$")
_LONGEST_HEADING = 50  # characters
_CREDIT = re.compile(r"^\s*作\s*者\s*[:：]\s*(\S.{0,40})$", re.MULTILINE)


def read_book(path: PathLike, heading: str | None = None) -> Book:
    """`heading` is a regular expression for the start of each line that opens a chapter."""
    source = Path(path)
    kind = source.suffix.lower()
    if kind not in (".epub", ".md", ".markdown", ".txt"):
        raise FileError(f"{path} must end in .epub, .md or .txt")
    if kind == ".epub":
        if heading:
            raise OptionError("an EPUB's chapters come from its contents, so it takes no heading")
        book = read_epub(source)
    elif kind == ".txt" or heading:
        book = _novel(read_text(source), source.stem, heading)
    else:
        book = _markdown(read_text(source), source.stem)
    if not book.chapters:
        raise FileError(f"{path} holds no text")
    return book._replace(source=source)


def _novel(text: str, title: str, heading: str | None) -> Book:
    if heading:
        try:
            pattern = re.compile(heading)
        except re.error as error:
            raise OptionError(f"the heading is not a regular expression: {error}") from error
        if not (found := [line for line in _lines(text) if pattern.match(line[1])]):
            raise OptionError(f"no line starts with {heading}")
    else:
        short = [(at, line) for at, line in _lines(text) if _could_be_heading(line)]
        kinds = [[line for line in short if kind.match(line[1])] for kind in _HEADINGS]
        found = next((lines for lines in kinds if len(lines) > 1), kinds[0])
    credit = _CREDIT.search(text[:1000])
    return Book(title, arrange(cut_at(text, found, title)), credit[1].strip() if credit else "")


def _lines(text: str) -> Iterator[tuple[int, str]]:
    return ((line.start(), line[0].strip()) for line in re.finditer(".+", text))


def _could_be_heading(line: str) -> bool:
    return len(line) <= _LONGEST_HEADING and not line.endswith(("。", "，", "；"))


class _Block(NamedTuple):
    start: int  # in characters
    level: int  # of a heading; 0 for anything else
    words: list[str]


def _markdown(text: str, title: str) -> Book:
    """Chapters are the highest level of heading that there is more than one of."""
    headings = [block for block in _blocks(text) if block.level]
    counts = Counter(block.level for block in headings)
    level = min((level for level, count in counts.items() if count > 1), default=1)
    if counts[1] == 1:
        title = next("".join(block.words) for block in headings if block.level == 1) or title
    cuts = [(block.start, "".join(block.words)) for block in headings if block.level <= level]
    return Book(title, arrange(cut_at(text, cuts, title), lambda t: [b.start for b in _blocks(t)]))


def _blocks(text: str) -> list[_Block]:
    """The outermost blocks, so that a # in code or a quotation opens no chapter."""
    options, encoded = pyromark.Options.ENABLE_YAML_STYLE_METADATA_BLOCKS, text.encode()
    blocks: list[_Block] = []
    byte = character = end = 0
    event: Any
    for event, span in pyromark.events_with_range(text, options=options):
        match event:
            case {"Start": tag} if span["start"] >= end:
                character += len(encoded[byte : span["start"]].decode())
                byte, end = span["start"], span["end"]
                level = int(tag["Heading"]["level"][1]) if "Heading" in tag else 0
                blocks.append(_Block(character, level, []))
            case {"Text": words} | {"Code": words} if blocks[-1].level:
                blocks[-1].words.append(words)
    return blocks
