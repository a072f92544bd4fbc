"""Money, percentages, measurements, fractions, ordinals and plain numbers."""

import re
import unicodedata

from kouji.text.normalization.numerals import say_count, say_digits, say_number
from kouji.text.normalization.rules import (
    DASH,
    NUMBER,
    Match,
    after_range,
    before_range,
    follows,
    precedes,
    rule,
)
from kouji.text.normalization.units import CURRENCIES, MEASURE, RANK, UNITS, any_of

_UNIT = rf"(?:{any_of(UNITS)})(?![A-Za-z])"
_CURRENCY = any_of(CURRENCIES)
_PARTS = {"%": "百分之", "‰": "千分之", "‱": "万分之"}
_SCALES = {"k": "千", "K": "千", "w": "万", "W": "万"}
_BEFORE_A_RANK = (
    r"第|[周初高大]|星期|礼拜|排名|No\.|[比乘除加减]|[\d)][-+×÷*/=:：]|[块毛]|\d点"
    r"|(?<![\d一-鿿])-|[到为是在至停]-"  # a minus sign
)


def _without_idle_zeros(number: str) -> str:
    """Prices and rates are padded for the eye: 36.00 is said as 36."""
    return number.rstrip("0").rstrip(".") if "." in number else number


@rule(
    rf"({_CURRENCY}) ?(-?{NUMBER})(?: ?{DASH} ?(?:\1)?({NUMBER}))?([多余]?(?:万亿|[百千]?[万亿]))?"
)
def money(match: Match) -> str:
    """The currency is written first and said last."""
    amounts = [say_count(_without_idle_zeros(amount)) for amount in match.group(2, 3) if amount]
    written = precedes(match, "[美欧日韩港澳加]?元|块|英镑|人民币")
    return "到".join(amounts) + (match[4] or "") + ("" if written else CURRENCIES[match[1]])


@rule(rf"({NUMBER}) ?({_CURRENCY})(?![A-Za-z\d])")
def money_with_sign_after(match: Match) -> str:
    return say_count(_without_idle_zeros(match[1])) + CURRENCIES[match[2]]


@rule(rf"({NUMBER})(?: ?([%‰‱])|(?= ?(?:{DASH}|[到至]) ?{NUMBER} ?([%‰‱])))")
def percentage(match: Match) -> str | None:
    if match[3] and len(match[1]) == 4 and match[1].isdigit():
        return None
    return _PARTS[match[2] or match[3]] + say_number(_without_idle_zeros(match[1]), liang=False)


@rule(rf"({NUMBER})([kKwW])(?![A-Za-z·])")
def abbreviated_scale(match: Match) -> str | None:
    """月薪15k and 10w粉丝, but not 4K屏幕 or a 60W bulb."""
    paid = follows(match, r"(?:薪|工资|收入|存款|预算|粉丝|播放量?|点赞|首付)[^，。]{0,7}")
    powered = follows(match, "(?:功率|功耗|充电)[^，。]{0,3}") or precedes(
        match, "的?(?:快充|灯|充电)"
    )
    if match[2] == "w" and powered:
        return say_count(match[1]) + "瓦"
    if paid or match[2] == "w" or (match[2] in "kK" and precedes(match, "[元人块]")):
        return say_count(match[1]) + _SCALES[match[2]]
    return None


@rule(
    rf"({NUMBER})(?: ?{DASH} ?({NUMBER}))? ?(km|KM|m|公里|千米|米)/(h|H|s|min|小时|秒)(?![A-Za-z²])"
)
def speed(match: Match) -> str:
    amounts = "到".join(say_count(amount) for amount in match.group(1, 2) if amount)
    distance, time = (UNITS.get(unit.lower(), unit) for unit in match.group(3, 4))
    return f"每{time}{amounts}{distance}"


@rule(rf"({NUMBER})([万亿]?) ?({_UNIT})")
def measurement(match: Match) -> str | None:
    if match[3] == "g" and match[1] in "2345" and precedes(match, "网|信号|手机|时代|基站|套餐"):
        return None
    if match[3].isascii() and match[3].isupper() and precedes(match, r"\d"):
        return None  # 3V3, 1L2
    signed = follows(match, r"(?<!\d)-|零下")
    return (say_number if signed else say_count)(match[1]) + match[2] + UNITS[match[3]]


@rule(r"(?<=[12]米)\d[1-9](?![\d.厘公])")
def height(match: Match) -> str:
    """1米75 is 一米七五."""
    return say_digits(match[0])


@rule(rf" ?/ ?({_UNIT}|(?=[15]00(?:km|g|ml|mL|克|公里))|(?=(?:{MEASURE}|[月日时]|学期)))")
def per(match: Match) -> str | None:
    """8元/斤, 5mg/L."""
    if not follows(
        match, r"\d ?(?:[万亿]?[一-鿿]{1,3}|[A-Za-zμ²³%]{1,4})(?:/[一-鿿])?|[¥$€£][\d.,]+"
    ):
        return None
    return "每" + UNITS.get(match[1], "")


@rule(r"(km|m|kg|g|mg|mmol)/(h|s|min|L|l|ml|mL|kg|m²|m³|cm³)(?![A-Za-z])")
def unit_without_a_number(match: Match) -> str:
    return f"{UNITS[match[1]]}每{UNITS[match[2]]}"


@rule(r"(?<![\d/])(\d{1,6}) ?[/⁄] ?(\d{1,6})(?![\d/]|\.\d)")
def fraction(match: Match) -> str | None:
    if follows(match, "血压[^，。]{0,4}") or precedes(match, "mmHg|毫米汞柱") or int(match[2]) == 0:
        return None
    if precedes(match, r"= ?\d+(?![\d/.%])") and not follows(match, r"[-+×*] ?"):
        return f"{say_number(match[1])}除以{say_number(match[2])}"
    return f"{say_number(match[2])}分之{say_number(match[1])}"


@rule("[¼-¾⅐-⅞]")
def fraction_sign(match: Match) -> str:
    numerator, denominator = unicodedata.normalize("NFKD", match[0]).split("⁄")
    mixed = "又" if follows(match, r"\d") else ""
    return f"{mixed}{say_number(denominator)}分之{say_number(numerator)}"


@rule(r"(\d{1,4})(?:st|nd|rd|th)(?![A-Za-z])|(?:N[Oo]\.|№) ?(\d{1,3})(?!\d)")
def english_ordinal(match: Match) -> str:
    return "第" + say_number(match[1] or match[2], liang=False)


def counts_something(match: Match) -> bool:
    """Whether a number says how many, so that 2 is 两 and 一 changes its tone."""
    following = after_range(match)
    if re.search(rf"(?:{_BEFORE_A_RANK})\Z", before_range(match)):
        # 加2个 and 比1米 count, while 3加2 and 第2个 do not.
        arithmetic = follows(match, r"\d ?[比乘除加减]")
        if arithmetic or not follows(match, "[比乘除加减高大周]"):
            return False
    if re.match(RANK, following) or (following[:1] == "层" and follows(match, "[在到下上楼B]")):
        return False
    return bool(re.match(f"{MEASURE}|{_UNIT}", following))


@rule(rf"{NUMBER}|(?<![A-Za-z\d.])\.\d+(?=[一-鿿 ])(?<!\.\d)")
def number(match: Match) -> str:
    written = match[0]
    if written == "2":
        return "两" if counts_something(match) else "二"
    if precedes(match, "元|块"):
        written = _without_idle_zeros(written) or "0"
    return say_number(written, liang=not follows(match, "第"))


FIRST_RULES = [money, money_with_sign_after, percentage]
RULES = [
    abbreviated_scale,
    speed,
    measurement,
    height,
    per,
    unit_without_a_number,
    fraction,
    fraction_sign,
    english_ordinal,
]
