"""Money, percentages, measurements, fractions, ordinals and plain numbers."""

import re
import unicodedata

from kouji.text.normalization.counting import counts_something
from kouji.text.normalization.numerals import say_count, say_number, say_scaled
from kouji.text.normalization.pairs import Sense, sense_of
from kouji.text.normalization.rules import (
    DASH,
    NUMBER,
    Match,
    before_range,
    follows,
    is_about,
    precedes,
    rule,
)
from kouji.text.normalization.units import (
    CURRENCIES,
    MEASURE,
    RANK,
    UNIT,
    UNITS,
    UNITS_IF_ABOUT,
    any_of,
    name_table,
)

_CURRENCY = any_of(CURRENCIES)
_PARTS = {"%": "百分之", "‰": "千分之", "‱": "万分之"}
_SCALES = {"k": "千", "K": "千", "w": "万", "W": "万"}
_MULTIPLES = {
    suffix: 10**zeros
    for suffixes, zeros in [
        ("k K thousand", 3), ("w W", 4), ("m M mn MM million", 6), ("b B bn Bn billion", 9),
        ("T tn trillion", 12),
    ]
    for suffix in suffixes.split()
}  # fmt: skip
_MULTIPLE = rf" ?({any_of(_MULTIPLES)})(?![A-Za-z])"
_IN_MILLIONS = "融资|估值|营收|市值|年薪|票房|利润|粉丝|用户数?|[月日]活|(?:下载|播放|浏览|销)量"
_PERIODS = name_table("d,day=天 wk,week=周 mo,month=月 yr,year=年 hour=小时")
_CURRENCY_IN_WORDS = "[美欧日韩港澳加]?元|块|美金|英镑|人民币"
_CURRENCY_OPENS = "[¥$€£₩₽₹฿₫A-Z]"


def _without_idle_zeros(number: str) -> str:
    """Prices and rates are padded for the eye: 36.00 is said as 36."""
    return number.rstrip("0").rstrip(".") if "." in number else number


@rule(
    rf"({_CURRENCY}) ?(-?{NUMBER})(?:{_MULTIPLE})?"
    rf"(?: ?{DASH} ?(?:\1)?({NUMBER})(?:{_MULTIPLE})?)?([多余]?(?:万亿|[百千]?[万亿]))?",
    opens=_CURRENCY_OPENS,
)
def money(match: Match) -> str:
    """The currency is written first and said last: $1.2B is 十二亿美元."""
    currency, low, low_multiple, high, high_multiple, scale = match.groups()
    amounts = [
        say_scaled(amount, _MULTIPLES[multiple])
        if multiple
        else say_count(_without_idle_zeros(amount))
        for amount, multiple in [(low, low_multiple or high_multiple), (high, high_multiple)]
        if amount
    ]
    written = precedes(match, _CURRENCY_IN_WORDS)
    return "到".join(amounts) + (scale or "") + ("" if written else CURRENCIES[currency])


@rule(rf"({NUMBER}) ?([MB]|bn|million|billion)(?![A-Za-z]) ?({_CURRENCY})?")
def millions(match: Match) -> str | None:
    """50M美元 and 2M用户, but not 100M宽带 or a 7B model."""
    counted = precedes(match, f"{_CURRENCY_IN_WORDS}|的?(?:用户|粉丝|播放|下载量|人)")
    if not (match[3] or counted or follows(match, f"(?:{_IN_MILLIONS})[^，。]{{0,3}}")):
        return None
    return say_scaled(match[1], _MULTIPLES[match[2]]) + CURRENCIES.get(match[3], "")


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
    paid = follows(
        match,
        r"(?:薪|工资|收入|[年总]包|奖金|[存贷]款|房价|预算|粉丝|播放量?|点赞|首付|[花赚存亏]了)[^，。]{0,7}",
    )
    powered = follows(match, "(?:功率|功耗|充电)[^，。]{0,3}") or precedes(
        match, "的?(?:快充|灯|充电)"
    )
    if match[2] == "w" and powered:
        return say_count(match[1]) + "瓦"
    if (
        paid
        or match[2] == "w"
        or (match[2] in "kK" and precedes(match, f"人|{_CURRENCY_IN_WORDS}"))
    ):
        return say_count(match[1]) + _SCALES[match[2]]
    return None


@rule(
    rf"({NUMBER})(?: ?{DASH} ?({NUMBER}))? ?(km|KM|m|公里|千米|米)/(h|H|s|min|小时|秒)(?![A-Za-z²])"
)
def speed(match: Match) -> str:
    amounts = "到".join(say_count(amount) for amount in match.group(1, 2) if amount)
    distance, time = (UNITS.get(unit.lower(), unit) for unit in match.group(3, 4))
    return f"每{time}{amounts}{distance}"


@rule(rf"({NUMBER})([万亿]?) ?({UNIT})")
def measurement(match: Match) -> str | None:
    if match[3] == "g" and match[1] in "2345" and precedes(match, "网|信号|手机|时代|基站|套餐"):
        return None
    if match[3].isascii() and match[3].isupper() and precedes(match, r"\d+(?![\d.]*A)"):
        return None  # 3V3 and 1L2, but not 5V2A
    signed = follows(match, r"(?<!\d)-|零下")
    return (say_number if signed else say_count)(match[1]) + match[2] + UNITS[match[3]]


@rule(rf"({NUMBER}) ?({any_of(UNITS_IF_ABOUT)})(?![A-Za-z\d级])")
def measurement_by_topic(match: Match) -> str | None:
    name, topic = UNITS_IF_ABOUT[match[2]]
    return say_count(match[1]) + name if is_about(match, topic) else None


@rule(UNIT, opens=any_of({unit[0] for unit in UNITS}))
def unit_after_a_power(match: Match) -> str | None:
    """3×10⁸m/s."""
    return (
        UNITS[match[0]]
        if follows(match, r"\d(?:[⁻⁰¹²³⁴-⁹]+|\^[-({]*\d+[)}]?|[eE][-+]?\d+)")
        else None
    )


@rule(
    rf" ?/ ?(?:({UNIT}|(?:{any_of(_PERIODS)})(?![A-Za-z]))"
    rf"|(?=[125]0+(?:km|g|ml|mL|克|毫升|公里|万))|(?={MEASURE}|[月日时]))",
    opens="[ /]",
)
def per(match: Match) -> str | None:
    """8元/斤, 5mg/L, 5×10⁹/L, and 次/分 in a heading."""
    amount = r"[\d⁰¹²³⁴-⁹] ?(?:[万亿]?[一-鿿]{1,3}|[A-Za-zμ²³%℃°]{1,4})(?:/[一-鿿a-z]{1,2})?"
    bare = match[1] or precedes(match, "[月年天人个次斤件份晚]|小时")
    if not (
        follows(match, rf"{amount}|[¥$€£][\d.,]+|(?:[(（]|单位[是为:：]?)[万千]?[元次个米克转吨]")
        or (bare and follows(match, r"[\d⁰¹²³⁴-⁹]"))
    ):
        return None
    return "每" + (UNITS | _PERIODS).get(match[1], "")


@rule(rf"({UNIT})/({UNIT})", opens="[A-Za-zμ]")
def unit_without_a_number(match: Match) -> str | None:
    if len(match[0]) == 3 and match[0] not in ("m/s", "g/L"):
        return None  # L/m might be sizes, or variables.
    return f"{UNITS[match[1]]}每{UNITS[match[2]]}"


@rule(r"(?<=第)(\d{1,4})/(\d{1,4})([页题集章步关张条个期轮局批组卷册圈])")
def place_in_a_series(match: Match) -> str:
    return f"{say_number(match[1], liang=False)}{match[3]}，共{say_count(match[2])}{match[3]}"


@rule(r"(\d+(?:\.\d+)?) ?(?P<mark>/) ?(\d+)(?:\.0)?(?![\d/]|\.\d)([分星])?")
def rating(match: Match) -> str | None:
    if sense_of(match) != Sense.RATING:
        return None
    point = match[4] or "分"
    return f"{say_count(match[1])}{point}，满分{say_count(match[3])}{point}"


@rule(r"([1-9]\d?) ([1-9])/([2-9]|1[06])(?![\d/.])")
def mixed_number(match: Match) -> str | None:
    whole, above, below = map(say_number, match.groups())
    proper = int(match[2]) < int(match[3]) and not follows(match, "[A-Za-z]")
    return f"{whole}又{below}分之{above}" if proper else None


@rule(r"(?<![\d/])(\d{1,6}) ?(?P<mark>[/⁄]) ?(\d{1,6})(?![\d/]|\.\d)")
def fraction(match: Match) -> str | None:
    between_scores = follows(match, r"\d-") and precedes(match, r"-\d")  # 6-2/6-3
    if between_scores or sense_of(match) != Sense.FRACTION:
        return None
    if precedes(match, "拍"):
        return say_number(match[3]) + say_number(match[1])  # A time signature is read upwards.
    if precedes(match, r"= ?\d+(?![\d/.%])") and not follows(match, r"[-+×*] ?"):
        return f"{say_number(match[1])}除以{say_number(match[3])}"
    return f"{say_number(match[3])}分之{say_number(match[1])}"


@rule("[¼-¾⅐-⅞]", opens="[¼-¾⅐-⅞]")
def fraction_sign(match: Match) -> str:
    numerator, denominator = unicodedata.normalize("NFKD", match[0]).split("⁄")
    mixed = "又" if follows(match, r"\d") else ""
    return f"{mixed}{say_number(denominator)}分之{say_number(numerator)}"


@rule(r"(\d{1,4})(?:st|nd|rd|th)(?![A-Za-z])|(?:N[Oo]\.|№) ?(\d{1,3})(?!\d)", opens=r"[\dN№]")
def english_ordinal(match: Match) -> str:
    return "第" + say_number(match[1] or match[2], liang=False)


@rule(rf"([1-8])[、,，]([2-9])(?={MEASURE})")
def rough_count(match: Match) -> str | None:
    """2、3个人 is 两三个人."""
    listed = follows(match, r"第|\d[、,，]|[周期拜]") or precedes(
        match, f"{RANK}|[章节页条题排行列组层]"
    )
    if listed or int(match[2]) != int(match[1]) + 1:
        return None
    return say_count(match[1]) + say_count(match[2])


@rule(r"0\d{1,3}(?![\d.])")
def padded_ordinal(match: Match) -> str | None:
    """第012话. A document's number, 第012号, is a code."""
    ranked = before_range(match).endswith("第") or precedes(match, "[集话章期届季](?![间节])")
    coded = len(match[0]) > 2 and precedes(match, "号")
    return say_number(match[0], liang=False) if ranked and not coded else None


@rule(r"[1-9]\d{0,2}(?: \d{3})+(?![\d-]| \d)(?:\.\d+)?")
def grouped_by_spaces(match: Match) -> str | None:
    """10 000, as textbooks print it. No list of numbers has one that starts with a zero."""
    grouped = " 0" in match[0] or (match[0][1] == " " and match[0].count(" ") > 1)
    if not (grouped and (match[0].endswith("00") or precedes(match, MEASURE))):
        return None
    return say_number(match[0].replace(" ", ""))


@rule(r"\d{1,3}(?=,\d{3}(?!\d))")
def first_of_a_list(match: Match) -> str | None:
    """In (300,400) and 分别是100,200,300 the commas do not mark thousands."""
    rest = re.compile(r"[\d,]*").match(match.string, match.end())
    if not rest or ",0" in rest[0]:
        return None
    if follows(match, r"\d,\d\d?,(?:\d{1,3},)*"):
        return say_number(match[0])  # 12,15,120,135
    closed = match.string[rest.end() : rest.end() + 1] in tuple(")]）}")
    bracketed = closed and follows(match, r"[(\[（{][-\d,]*")
    in_money = is_about(match, "[元额价款费¥$]|人数")
    listed = follows(
        match,
        r"(?:(?:分别|依次)[是为]?|数[列组据][是为]?|[两三四五六]个数[是为]|坐标[是为]?)[:：]?[\d,]*",
    )
    alone = not re.match(r"[、和] ?\d|\.\d|[^，。]{1,3}[、和]\d", match.string[rest.end() :])
    continued = re.match(r" ?[和与及] ?\d{3}(?![\d,])", match.string[rest.end() :])
    if (bracketed and not in_money) or (len(match[0]) == 3 and ((listed and alone) or continued)):
        return say_number(match[0])
    return None


@rule(rf"{NUMBER}|(?<![A-Za-z\d.])\.\d+(?=[一-鿿 ])(?<!\.\d)|(?<=[-+=<>])\.\d+", opens=r"[\d.]")
def number(match: Match) -> str:
    written = match[0]
    if written == "2":
        return "两" if counts_something(match) else "二"
    if precedes(match, "元|块"):
        written = _without_idle_zeros(written) or "0"
    return say_number(written, liang=not follows(match, "第"))


FIRST_RULES = [
    money,
    millions,
    money_with_sign_after,
    percentage,
    padded_ordinal,
    grouped_by_spaces,
]
RULES = [
    abbreviated_scale,
    speed,
    measurement,
    measurement_by_topic,
    unit_after_a_power,
    per,
    unit_without_a_number,
    place_in_a_series,
    rating,
    mixed_number,
    fraction,
    fraction_sign,
    english_ordinal,
    first_of_a_list,
    rough_count,
]
