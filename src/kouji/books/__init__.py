"""Long works: books to audiobooks, and subtitles to a dubbed track."""

from kouji.books.chapters import Book, Chapter
from kouji.books.dubbing import DubbedLine, dub, read_cues, write_report
from kouji.books.narrating import Narration, narrate
from kouji.books.narrator import Narrator
from kouji.books.sources import read_book

__all__ = [
    "Book",
    "Chapter",
    "DubbedLine",
    "Narration",
    "Narrator",
    "dub",
    "narrate",
    "read_book",
    "read_cues",
    "write_report",
]
