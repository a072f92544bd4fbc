"""The many forms of a character to one, without changing the length of the text."""

import re
import unicodedata
from functools import cache

from kouji.text.dictionary import load_dictionary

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
_SHARED = re.compile(
    "(?P<干>(?<![康承])乾(?![隆坤卦元清陵县道嘉宁符]))"
    "|(?P<了>瞭(?![望哨]))"
    "|(?P<着>(?<![显名巨原土昭卓编专论拙译合所撰新遗])著(?![名作称者述书有录文])(?:(?![。，）\n]|$)|(?<=[開开關关站坐躺睡等看聽听活亮笑哭忙拿放留]著)))"
)


@cache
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


def fold(text: str) -> str:
    """Traditional characters as simplified ones; full-width and accented ones as ASCII."""
    folded = "".join(map(_plain_form, text))
    if "乾" in folded or "瞭" in folded or "著" in folded:
        return _SHARED.sub(lambda shared: shared.lastgroup or "", folded)
    return folded


def readings_in_traditional(text: str) -> dict[int, str]:
    """The readings, by position, that folding would lose: 髮 is fa4 whatever 发 may be."""
    return {found.start(): _DISTINCT[found[0]] for found in _ANY_DISTINCT.finditer(text)}
