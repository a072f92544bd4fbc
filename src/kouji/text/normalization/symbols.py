"""Symbols that have a name."""

import unicodedata

from kouji.text.normalization.codes import say_code
from kouji.text.normalization.numerals import say_cardinal, say_count, say_number
from kouji.text.normalization.rules import BREATH, HANZI, Match, follows, is_about, precedes, rule
from kouji.text.normalization.units import CURRENCIES, UNITS, any_of, name_table

_GREEK = name_table("""
    α=阿尔法 β=贝塔 γ=伽马 δ=德尔塔 ε=艾普西隆 ζ=泽塔 η=伊塔 θ=西塔 ι=约塔 κ=卡帕 λ=兰姆达 μ=缪
    ν=纽 ξ=克西 ο=奥密克戎 π=派 ρ=柔 σ=西格玛 τ=陶 υ=宇普西隆 φ=斐 χ=凯 ψ=普赛 ω=欧米伽
""")
_ENCLOSED = "[①-⒛⓪-⓾❶-➓㈠-㈩㊀-㊉㉑-㉟]"
_ROMAN_ONES = ["", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"]
_AFTER_A_ROMAN_NUMERAL = "[型级期类度世卷章区段号代]|阶段|象限|部分|导联"
_NAMES = name_table("""
    &=和 @=艾特 %=百分号 ‰=千分号 ±=正负 ∓=负正 √=根号 ∛=三次根号 ∞=无穷大 ∠=角
    ∵=因为 ∴=所以 ∈=属于 ∉=不属于
    ⊥=垂直于 ∥=平行于 ∑=求和 ∏=连乘 ∫=积分 ∂=偏 ∪=并 ∩=交 ⊆,⊂=包含于 ⊇,⊃=包含 ⊊,⫋=真包含于 ∅=空集
    ∀=任意 ∃=存在 ¬=非 ∧=且 ∨=或 ≌,≅=全等于 ∽=相似于 ≡=恒等于 ∝=正比于 ≫=远大于 ≪=远小于 ⊕=异或
    ©=版权 ⇔,⟺=等价于 ∆=德尔塔
""") | {
    sign: name
    for sign, name in (UNITS | CURRENCIES).items()
    if len(sign) == 1 and not sign.isalpha() and sign not in "′″"
}


@rule(any_of(_NAMES), opens=any_of(_NAMES))
def named_symbol(match: Match) -> str | None:
    if match[0] == "√" and not precedes(match, r"[\d(（a-zπ]"):
        return None  # a tick
    return _NAMES[match[0]]


@rule("[△⊙▱](?=[A-Z])", opens="[△⊙▱]")
def figure(match: Match) -> str:
    return {"△": "三角形", "⊙": "圆", "▱": "平行四边形"}[match[0]]


@rule(r"#(\d{1,6})(?![\dA-Za-z#]|\.\d)|§ ?(\d+(?:\.\d+)*)", opens="[#§]")
def numbered(match: Match) -> str | None:
    """排名#1, 订单#1024 and §3.2."""
    if match[2]:
        return f"第{'点'.join(say_number(part, liang=False) for part in match[2].split('.'))}节"
    if follows(match, r"[\d*]|按下?|输入|拨打?") or precedes(match, r"[^\s#，。]{1,20}#"):
        return None  # keys to press, or a hashtag
    if is_about(match, "排[名行在第]|榜|名次|位[列居]") and len(match[1]) < 4:
        return ("" if follows(match, "第") else "第") + say_number(match[1], liang=False)
    said = say_number(match[1], liang=False) if len(match[1]) < 3 else say_code(match[1])
    if len(match[1]) == 6 and is_about(match, "色"):
        return f"井号{said}"
    return said if follows(match, "号[是为:：]?") or precedes(match, "号") else f"{said}号"


@rule("[★☆⭐]+", opens="[★☆⭐]")
def stars(match: Match) -> str | None:
    if follows(match, r"\d") and len(match[0]) == 1:
        return "星"
    filled = len(match[0].replace("☆", ""))
    rated = filled and follows(match, "(?:评[分价级]|指数|[难程]度|星级|推荐)[是为:：]?")
    return f"{say_count(str(filled))}颗星" if rated else None


@rule("[#*]", opens="[#*]")
def telephone_key(match: Match) -> str | None:
    if match[0] == "#" and follows(match, r"\d") and not follows(match, r"[#*]\d+"):
        return "号"  # 3#楼
    if match[0] == "#" and follows(match, "(?<![A-Za-z])[CF]"):
        return " sharp"
    if follows(match, r"(?:按下?|输入|拨打?)[\d#*]+"):
        return {"#": "井号", "*": "星号"}[match[0]]
    if not (follows(match, "按下?|输入|拨") or precedes(match, "号?键|号结束")):
        return None
    return {"#": "井", "*": "星"}[match[0]] + ("" if precedes(match, "号") else "号")


@rule("(?<![Α-Ωα-ω])[Α-ΡΣ-Ωα-ρσ-ω](?![Α-Ωά-ώ])", opens="[Α-ω]")
def greek_letter(match: Match) -> str:
    """Only on its own: a Greek word is not read as a list of letters."""
    return _GREEK[match[0].lower()]


@rule("[Ⅰ-ⅿ]", opens="[Ⅰ-ⅿ]")
def roman_numeral(match: Match) -> str:
    return say_cardinal(int(unicodedata.numeric(match[0])))


@rule(r"(?<![A-Za-z\d])(?=[IVX])(X{0,3})(IX|IV|V?I{0,3})(?![A-Za-z\d])", opens="[IVX]")
def roman_numeral_in_letters(match: Match) -> str | None:
    """II型 and 第IV章. A lone letter needs a surer sign: V型 is a shape, and X an unknown."""
    ranked = precedes(match, f"(?:[-~、/和或至到][IVX]+)*(?:{_AFTER_A_ROMAN_NUMERAL})")
    if set(match[0]) == {"X"}:
        sure = match[0] == "X" and precedes(match, "世(?!代)")
    elif len(match[0]) == 1:
        shape = precedes(match, "型") and (match[0] == "V" or precedes(match, "型[钢人]"))
        sure = follows(match, "第") or (ranked and not shape)
    else:
        sure = ranked or follows(match, "第" if match[0] in ("VI", "IV", "XI") else f"[{HANZI}(（]")
    if not sure:
        return None
    return say_cardinal(10 * len(match[1]) + _ROMAN_ONES.index(match[2]), liang=False)


@rule(_ENCLOSED, opens=_ENCLOSED)
def enclosed_number(match: Match) -> str:
    return BREATH + say_cardinal(int(unicodedata.numeric(match[0]))) + BREATH


@rule("[₀-₉]{1,4}", opens="[₀-₉]")
def subscript(match: Match) -> str:
    return say_number(unicodedata.normalize("NFKC", match[0]), liang=False)


@rule(r" ?(?i:vs\.?)(?![A-Za-z]) ?", opens="[ Vv]")
def versus(match: Match) -> str | None:
    return "对" if follows(match, f"[{HANZI}\\d]") else None


@rule(rf"(?<=[{HANZI}]) (?=\d)|(?<=[\d%]) (?=[{HANZI}])", opens=" ")
def typographic_space(match: Match) -> str:
    """Careful typists set digits off with spaces, which are not pauses."""
    return ""


RULES = [
    named_symbol,
    figure,
    numbered,
    stars,
    telephone_key,
    greek_letter,
    roman_numeral,
    roman_numeral_in_letters,
    enclosed_number,
    subscript,
    versus,
    typographic_space,
]
