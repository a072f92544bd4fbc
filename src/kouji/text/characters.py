"""The many forms of a character to one, without changing the length of the text."""

import re
import sys
import unicodedata
from array import array

from kouji.text.dictionary import load_dictionary
from kouji.text.patterns import Pattern

UNREADABLE = "\ufffd"
SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿⁱᵃᵇᵏᵐᵗˣʸ"
_KEPT = f"，。！？：；（）…ªº{SUPERSCRIPTS}"  # Compatibility forms would make these ASCII.
_SAME = {
    **dict.fromkeys("\r\v\f\x85\u2028\u2029", "\n"),
    **dict.fromkeys("−‐‑‒", "-"),
    **dict.fromkeys("\x1c\x1d\x1e\x1f", UNREADABLE),
    "\t": " ", "〜": "~", "∼": "~", "・": "·", "‧": "·", "―": "—", "ß": "s", "ø": "o",
}  # fmt: skip
# Traditional characters that tell apart what their simplified form has merged.
_DISTINCT = {
    "髮": "fa4", "發": "fa1", "隻": "zhi1", "幹": "gan4", "鬥": "dou4", "臟": "zang4",
    "髒": "zang1", "儘": "jin3", "盡": "jin4", "麯": "qu1", "蔔": "bo5", "鹹": "xian2",
    "纖": "xian1", "縴": "qian4", "僕": "pu2", "樸": "pu3", "噹": "dang1", "舖": "pu4",
}  # fmt: skip
_ANY_DISTINCT = re.compile(f"[{''.join(_DISTINCT)}]")
# These are simplified characters too, but only in a few words.
_SHARED = Pattern("(?P<干>(?<![康承])乾(?![隆坤卦元清陵县道嘉宁符]))|(?P<了>瞭(?![望哨]))")
# Traditional text writes 着 as 著. These match at a 著 that surely is itself, or that may be.
_SURELY_ZHU = Pattern(
    "(?<=[显名巨原土昭卓专拙所撰新遗译编知])|(?<=[^讨议争谈评辩]论|[^配混结融迎]合)|著名的|著作权"
)
_PERHAPS_ZHU = Pattern("著[名作称者述书有录文]")
_TAKE_NO_ZHE = "是为成以在请由和与有到去像比的最很较更不也"  # though their parts of speech would
_TAKE_ZHE = "等下上点数不得没"  # though theirs would not
_REACH = 4  # characters on either side
# By code point, and zero until a character is first met. It is far quicker than a dictionary.
_PLAIN_FORMS = array("I", [0]) * (sys.maxunicode + 1)


def _plain_form(character: str) -> str:
    if character in _KEPT:
        return character
    if character in _SAME:
        return _SAME[character]
    dictionary = load_dictionary()
    category = unicodedata.category(character)
    if category == "Nd":
        return str(unicodedata.digit(character))
    plain = unicodedata.normalize("NFKC", character)
    if category in ("Lu", "Ll") and (base := unicodedata.normalize("NFD", plain)[0]).isascii():
        return base
    if len(plain) == 1 and category not in ("No", "Nl"):
        character = plain
    character = dictionary.simplified.get(character, character)
    return (
        UNREADABLE if "一" <= character <= "鿿" and character not in dictionary.usual else character
    )


def _takes_zhe(word: str) -> bool:
    return word in _TAKE_ZHE or load_dictionary().entry(word).tag[0] in "vpad"


def _stands_for_zhe(folded: str, position: int, traditional: bool) -> bool:
    """Whether a 著 is 着: 寫著作業 and 睡不著, but not 他的著作 or 老舍著."""
    if _SURELY_ZHU.match(folded, position):
        return False
    dictionary = load_dictionary()
    left = folded[max(position - _REACH, 0) : position]
    right = folded[position + 1 : position + 1 + _REACH]
    *_, before = dictionary.cut(f"。{left}").words
    if not _PERHAPS_ZHU.match(folded, position):
        tag = dictionary.entry(before).tag
        author = tag.startswith("nr") or not (tag[0] == "v" or _takes_zhe(before[-1]))
        return right[:1].isalpha() or not author
    taken = right[:2] in dictionary and right[1:3] not in dictionary  # 穿著名牌
    if before[-1] in _TAKE_NO_ZHE or not (traditional or taken):
        return False
    if before in "跟对向":
        return right[:2] in dictionary  # 跟著名醫, but not 跟著名歌手
    known = f"{before}着" in dictionary or f"{before[-1]}着" in dictionary
    return known or (len(before) == 1 and _takes_zhe(before))


def fold(text: str) -> str:
    """Traditional characters as simplified ones; full-width and accented ones as ASCII."""
    folded = text.translate(_PLAIN_FORMS)
    if "\0" in folded:
        for character in {old for old, new in zip(text, folded, strict=True) if new == "\0"}:
            _PLAIN_FORMS[ord(character)] = ord(_plain_form(character))
        folded = text.translate(_PLAIN_FORMS)
    if "乾" in folded or "瞭" in folded:
        folded = _SHARED.compiled.sub(lambda shared: shared.lastgroup or "", folded)
    if "著" not in folded:
        return folded
    traditional = not load_dictionary().simplified.keys().isdisjoint(text)
    return re.sub(
        "著",
        lambda zhu: "着" if _stands_for_zhe(folded, zhu.start(), traditional) else "著",
        folded,
    )


def readings_in_traditional(text: str) -> dict[int, str]:
    """The readings, by position, that folding would lose: 髮 is fa4 whatever 发 may be."""
    return {found.start(): _DISTINCT[found[0]] for found in _ANY_DISTINCT.finditer(text)}
