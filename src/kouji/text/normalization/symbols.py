"""Symbols that have a name."""

import unicodedata

from kouji.text.normalization.numerals import say_cardinal, say_digits
from kouji.text.normalization.rules import BREATH, HANZI, Match, follows, precedes, rule
from kouji.text.normalization.units import CURRENCIES, UNITS, any_of, name_table

_GREEK = name_table("""
    α=阿尔法 β=贝塔 γ=伽马 δ=德尔塔 ε=艾普西隆 ζ=泽塔 η=伊塔 θ=西塔 ι=约塔 κ=卡帕 λ=兰姆达 μ=缪
    ν=纽 ξ=克西 ο=奥密克戎 π=派 ρ=柔 σ=西格玛 τ=陶 υ=宇普西隆 φ=斐 χ=凯 ψ=普赛 ω=欧米伽
""")
_NAMES = name_table("""
    &=和 @=艾特 %=百分号 ±=正负 √=根号 ∞=无穷大 ∠=角 ∵=因为 ∴=所以 ∈=属于 ⊥=垂直于 ∥=平行于 ∑=求和
""") | {
    sign: name
    for sign, name in (UNITS | CURRENCIES).items()
    if len(sign) == 1 and not sign.isalpha() and sign not in "′″"
}


@rule(any_of(_NAMES))
def named_symbol(match: Match) -> str | None:
    if match[0] == "√" and not precedes(match, r"[\d(a-z]"):
        return None  # a tick
    return _NAMES[match[0]]


@rule("[#*]")
def telephone_key(match: Match) -> str | None:
    if match[0] == "#" and follows(match, r"\d") and not follows(match, r"[#*]\d+"):
        return "号"  # 3#楼
    if not (follows(match, "按下?|输入|拨") or precedes(match, "号?键|号结束")):
        return None
    return {"#": "井", "*": "星"}[match[0]] + ("" if precedes(match, "号") else "号")


@rule("(?<![Α-Ωα-ω])[Α-ΡΣ-Ωα-ρσ-ω](?![Α-Ωά-ώ])")
def greek_letter(match: Match) -> str:
    """Only on its own: a Greek word is not read as a list of letters."""
    return _GREEK[match[0].lower()]


@rule("[Ⅰ-ⅿ]")
def roman_numeral(match: Match) -> str:
    return say_cardinal(int(unicodedata.numeric(match[0])))


@rule("[①-⒛⓪-⓾❶-➓㈠-㈩㊀-㊉㉑-㉟]")
def enclosed_number(match: Match) -> str:
    return BREATH + say_cardinal(int(unicodedata.numeric(match[0]))) + BREATH


@rule("[₀-₉]")
def subscript(match: Match) -> str:
    return say_digits(str(unicodedata.digit(match[0])))


@rule(r" ?(?i:vs\.?)(?![A-Za-z]) ?")
def versus(match: Match) -> str | None:
    return "对" if follows(match, f"[{HANZI}\\d]") else None


@rule(rf"(?<=[{HANZI}]) (?=\d)|(?<=[\d%]) (?=[{HANZI}])")
def typographic_space(match: Match) -> str:
    """Careful typists set digits off with spaces, which are not pauses."""
    return ""


RULES = [
    named_symbol,
    telephone_key,
    greek_letter,
    roman_numeral,
    enclosed_number,
    subscript,
    versus,
    typographic_space,
]
