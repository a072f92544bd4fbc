"""The front end: characters to syllables to phones."""

from kouji.text.front_end import Polyphones, dictionary_words
from kouji.text.lexicon import Lexicon, LexiconLike, as_lexicon
from kouji.text.reader import Reader, read, read_pieces
from kouji.text.reading import PAUSE_SECONDS, Boundary, Reading, Skipped, Syllable

__all__ = [
    "PAUSE_SECONDS",
    "Boundary",
    "Lexicon",
    "LexiconLike",
    "Polyphones",
    "Reader",
    "Reading",
    "Skipped",
    "Syllable",
    "as_lexicon",
    "dictionary_words",
    "read",
    "read_pieces",
]
