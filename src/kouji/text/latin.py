"""Latin letters in the nearest Mandarin syllables, for models that have no English phones."""

import re
from collections.abc import Iterator
from functools import lru_cache

from kouji.text.english.dictionary import cmu_phones
from kouji.text.transliteration import guess_phones, mandarin_syllables, sound_table, transliterate

LETTERS = sound_table("""
    a ei1, b bi4, c xi1, d di4, e yi4, f ai2 fu5, g ji4, h ei4 chi5, i ai4, j zhei4, k kei4,
    l ai2 lou5, m ai2 mu5, n en1, o ou1, p pi4, q qiu1, r a4 er5, s ai2 si5, t ti4, u you1,
    v wei1, w da2 bu5 liu5, x ai2 ke4 si5, y wai4, z zei4
""")
# Words that Mandarin speakers already have a way of saying.
_FAMILIAR = sound_table("""
    wifi wai1 fa4, wi wai1, fi fa4, ok ou1 kei4, okay ou1 kei4, hello ha1 lou2, hi hai4,
    bye bai2, iphone ai4 feng4, ipad ai4 pai4 de5, email yi1 mei4 er5, google gu3 ge1,
    com kang4 mu5, linux li1 na4 ke4 si5, python pai4 sen1, java jia1 wa3, wechat wei1 chai4 te5,
    github ji4 te5 ha1 bu5, youtube you1 tu4 bu5, vlog wei1 lao4 ge5, kouji kou3 ji4,
    qq kou4 kou4
""")
# Initials that look like words.
_SPELLED = re.compile(
    "app|api|ai|ip|id|ios|url|usb|ceo|ui|ux|edu|io|cpu|gpu|atm|diy|vip|nba|suv|ufo"
)
_PARTS = re.compile("[A-Z]+(?![a-z])|[A-Z]?[a-z]+(?:'[a-z]{1,2})?")
_PINYIN = re.compile(
    "(?:[zcs]h|[bpmfdtnlgkhjqxrzcsyw])?[aeiou]{1,3}(?:ng(?![aeiou])|n(?![aeiou]))?"
)
ONLY_IN_PINYIN = re.compile("zh|^xi|xu[ae]|qi|ji[aun]|hua|[iu]ang")
LATIN_WORD = re.compile("[A-Za-z]+(?:['’][a-z]{1,2}(?![a-z]))?")

Spoken = tuple[int, int, tuple[str, ...]]  # a span, and its syllables


def as_pinyin(word: str) -> tuple[str, ...] | None:
    """A name such as Huawei. Its tones are not written, so they are level and then falling."""
    parts = _PINYIN.findall(word)
    if "".join(parts) != word or not mandarin_syllables().issuperset(parts):
        return None
    return (*(f"{part}1" for part in parts[:-1]), f"{parts[-1]}4")


def _as_word(part: str) -> tuple[str, ...] | None:
    """Its syllables, or None if it is said letter by letter."""
    word = part.lower()
    if word in _FAMILIAR:
        return _FAMILIAR[word]
    if len(word) == 1 or _SPELLED.fullmatch(word) or (part.isupper() and len(word) < 4):
        return None
    if not re.search("[aeiouy]", word):
        return None
    phones = cmu_phones(word)
    if (ONLY_IN_PINYIN.search(word) or not phones) and (pinyin := as_pinyin(word)):
        return None if part.isupper() and len(word) < 6 else pinyin
    if not phones and (part.isupper() or len(word) < (3 if part.istitle() else 4)):
        return None
    return transliterate(phones or guess_phones(word))


def _pronounce(word: str) -> Iterator[Spoken]:
    if familiar := _FAMILIAR.get(word.lower()):
        yield 0, len(word), familiar
        return
    for part in _PARTS.finditer(word.replace("’", "'")):
        if syllables := _as_word(part[0]):
            yield *part.span(), syllables
            continue
        for index, letter in enumerate(part[0].lower(), part.start()):
            if letter in LETTERS:
                yield index, index + 1, LETTERS[letter]


@lru_cache(maxsize=4096)
def _parts(word: str) -> tuple[Spoken, ...]:
    """A run of letters, part by part: ChatGPT is a word and then three letters."""
    return tuple(_pronounce(word))


def transliterated_parts(text: str) -> Iterator[Spoken]:
    """The syllables of all the Latin letters of a normalised text, in order."""
    for word in LATIN_WORD.finditer(text):
        for start, end, syllables in _parts(word[0]):
            yield word.start() + start, word.start() + end, syllables
