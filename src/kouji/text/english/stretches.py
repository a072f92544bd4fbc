"""Which parts of a text are English sentences, whose numbers and symbols are said in English."""

import re

from kouji.text.english.dictionary import cmu_phones, own_words
from kouji.text.normalization.rules import HANZI
from kouji.text.normalization.units import UNITS
from kouji.text.patterns import Pattern

_REACH = 600  # characters of context on either side
_ASCII = re.compile("[!-~]")
_UP_TO_THE_LAST_HANZI = Pattern(f"(?s).*[{HANZI}]")
_STRETCH = Pattern(f"[^{HANZI}]+")
# Not a part of an address, a code or a quantity.
_WORD = re.compile(r"(?<![\w./@])[A-Za-z][a-z]+(?![\w/@]|\.\w|://)")
# Beside Chinese, a number at the edge of the English belongs to the Chinese, unless it is quoted.
_OPENING = Pattern(r'[A-Za-z]|(?<=[“"「\n])')
_CLOSING = Pattern(r'(?s).*(?:[A-Za-z\n”"」]|(?<!\n\d)(?<!\n\d\d)[.!?](?!\d))')


def _words(text: str) -> list[str]:
    return [word for word in _WORD.findall(text) if word not in UNITS and word not in ("am", "pm")]


def _is_a_sentence(text: str) -> bool:
    """Whether it has English grammar, which a name such as iPhone 15 Pro Max lacks."""
    words = _words(text)
    if len(words) > 2 and any(word.lower() in own_words()["weak"] for word in words):
        return True
    return bool(re.search(r"\bI(?:['’][a-z]+)? [a-z]{2}", text))


def _is_english_alone(lines: str) -> bool:
    """With no Chinese beside them, a few words are enough: "3 apples", "Chapter 5"."""
    words, own = _words(lines), own_words()
    if any(word.lower() in own["weak"] or word in own["cues"] for word in words):
        return True
    listed = [word for word in words if len(word) > 2 and cmu_phones(word.lower())]
    return len(listed) > 2 or any(map(str.islower, listed))


def english_stretches(text: str, start: int, end: int) -> list[range]:
    """Those that overlap text[start:end], as positions within that piece.

    The text around the piece counts too, so that "25." is English in "How many? 25."
    """
    if not _ASCII.search(text, start, end):
        return []
    earliest, limit = max(start - _REACH, 0), end + _REACH
    if not _WORD.search(text, earliest, limit):
        return []
    chinese = _UP_TO_THE_LAST_HANZI.match(text, earliest, start)
    stretches = []
    for found in _STRETCH.finditer(text, chinese.end() if chinese else earliest, limit):
        first, last = found.span()
        if first >= end:
            break
        if not _WORD.search(found[0]):
            continue
        after_chinese, before_chinese = first > earliest, last < min(limit, len(text))
        lines = found[0].split("\n")
        own_lines = "\n".join(lines[after_chinese : len(lines) - before_chinese])
        if not (_is_english_alone(own_lines) or _is_a_sentence(found[0])):
            continue
        if after_chinese and (opening := _OPENING.search(text, first, last)):
            first = opening.start()
        ends_in_a_chinese_line = before_chinese or (after_chinese and not own_lines.strip())
        if ends_in_a_chinese_line and (closing := _CLOSING.match(text, first, last)):
            last = closing.end()
        stretches.append(range(first - start, last - start))
    return stretches
