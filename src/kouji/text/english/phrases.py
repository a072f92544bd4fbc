"""Words among their neighbours: weak forms, homographs and text in capitals."""

import re
from collections.abc import Iterator

from kouji.text.english.arpabet import Phones, is_vowel, with_stress
from kouji.text.english.dictionary import listed_phones, own_words
from kouji.text.english.homographs import homograph
from kouji.text.english.words import Part, pronounce
from kouji.text.latin import Spoken

_WORD = re.compile("(?i:wi-fi)(?![a-z])|[A-Za-z]+(?:'[A-Za-z]+){0,2}")
_PHRASE = re.compile(f"(?:{_WORD.pattern})(?:(?: +|-)(?:{_WORD.pattern}))*")
_NOT_AFTER_AN_ARTICLE = {"and", "or", "is", "to", "was", "has", "of", "in", "plus", "minus"}
_WEAK_AT_THE_END = {"it", "them", "him", "us"}
_BEFORE_A_VOWEL = {"the": ("DH", "IY0"), "to": ("T", "UW0")}


def _is_shouted(words: list[str]) -> bool:
    """Whether capitals are only emphasis, as in DO NOT ENTER, and not initials, as in US GDP."""
    if len(words) < 2 or not all(map(str.isupper, words)):
        return False
    common = own_words()["capitals"]
    plain = sum(word in common or (len(word) > 3 and _is_plain_word(word)) for word in words)
    return 2 * plain >= len(words) and all(len(w) == 1 or listed_phones(w.lower()) for w in words)


def _is_plain_word(word: str) -> bool:
    return len(pronounce(word, True)) == 1


def _is_article(words: list[str], index: int) -> bool:
    """Whether "a" is the article: not in "plan A", "a and b" or "a b c"."""
    following = words[index + 1]
    if len(following) == 1 or following.lower() in _NOT_AFTER_AN_ARTICLE:
        return False
    if words[index] == "a":
        return True
    return not following.isupper() if index == 0 else index > 1 and following.istitle()


def _weak_form(words: list[str], index: int, following: Part | None) -> Phones | None:
    """How a function word is said where it leans on another word."""
    word, weak = words[index].lower(), own_words()["weak"]
    if word not in weak or (words[index].isupper() and len(word) > 1):
        return None
    if not following and not (index and word in _WEAK_AT_THE_END):
        return None
    if word == "a" and not _is_article(words, index):
        return None
    if following and word in _BEFORE_A_VOWEL and _opens_on_a_vowel(following):
        return _BEFORE_A_VOWEL[word]
    return weak[word] or with_stress(listed_phones(word) or (), 0)


def _opens_on_a_vowel(part: Part) -> bool:
    return not part.is_chinese and is_vowel(part.sounds[0])


def _read_phrase(found: list[re.Match[str]]) -> Iterator[Part]:
    words = [word[0] for word in found]
    if _is_shouted(words):
        words = [word.lower() for word in words]
    lower = [word.lower() for word in words]
    among_english = len(words) > 2 and any(word in own_words()["weak"] for word in lower)
    alone = [pronounce(word, among_english) for word in words]
    for index, (word, parts) in enumerate(zip(found, alone, strict=True)):
        following = alone[index + 1][0] if index + 1 < len(words) else None
        joined = word.string.startswith("-", word.end()) and len(word[0]) == 1  # A-list
        phones = None if joined else _weak_form(words, index, following)
        if phones := phones or (homograph(lower, index) if len(parts) == 1 else None):
            yield Part(*word.span(), phones)
        else:
            for start, end, sounds in parts:
                yield Part(word.start() + start, word.start() + end, sounds)


def english_parts(text: str) -> Iterator[Spoken]:
    """The syllables of all the Latin letters of a normalised text, in order."""
    text = text.replace("’", "'")
    for phrase in _PHRASE.finditer(text):
        for part in _read_phrase(list(_WORD.finditer(text, *phrase.span()))):
            yield part.start, part.end, part.syllables
