"""Numbers, dates and times as Chinese words. Nothing here looks at context."""

import re
from decimal import Decimal
from functools import lru_cache

_DIGITS = str.maketrans("0123456789.", "零一二三四五六七八九点")
_SCALES = [(10**8, "亿"), (10**4, "万"), (1000, "千"), (100, "百"), (10, "十")]
_LARGE_SCALES = [(10**12, "万亿"), *_SCALES[:2]]
LONGEST_CARDINAL = 16  # digits; 万亿 is the largest scale in common use


def say_digits(digits: str, *, yao: bool = False) -> str:
    """ "1948" as 一九四八. With `yao`, 1 is 幺, which cannot be mistaken for 七 in a code."""
    said = digits.translate(_DIGITS)
    return said.replace("一", "幺") if yao else said


def _positive(number: int) -> str:
    for scale, name in _SCALES:
        if number >= scale:
            count, rest = divmod(number, scale)
            gap = "零" if 0 < rest < scale // 10 else ""
            return _positive(count) + name + gap + (_positive(rest) if rest else "")
    return say_digits(str(number))


@lru_cache(maxsize=256)
def say_cardinal(number: int, *, liang: bool = True) -> str:
    """12200 as 一万两千二百. Without `liang` every 2 is 二, as in ordinals and fractions."""
    if number < 0:
        return "负" + say_cardinal(-number, liang=liang)
    said = _positive(number)
    if said.startswith("一十"):
        said = said[1:]
    return re.sub("^二(?=百[万亿]?$|[千万亿])|(?<=[万亿])二(?=千)", "两", said) if liang else said


def say_number(written: str, *, liang: bool = True) -> str:
    """A number as it is written, such as "-4,567.89" or ".5"."""
    sign = {"-": "负", "+": "正"}.get(written[:1], "")
    whole, point, fraction = written.lstrip("+-").replace(",", "").partition(".")
    if len(whole) > LONGEST_CARDINAL:
        return sign + say_digits(whole + point + fraction)
    return sign + say_cardinal(int(whole or 0), liang=liang) + say_digits(point + fraction)


def say_scaled(written: str, scale: int) -> str:
    """("1.2", 10**9) as 十二亿, and ("1.25", 10**8) as 一点二五亿."""
    value = Decimal(written.replace(",", "")) * scale
    size, name = next(((size, name) for size, name in _LARGE_SCALES if value >= size), (1, ""))
    return say_count(f"{(value / size).normalize():f}") + name


def say_count(written: str) -> str:
    """A number that stands before a measure word, where 2 is 两."""
    return "两" if written == "2" else say_number(written)


def say_date(year: str | None, month: int | None = None, day: int | None = None) -> str:
    """("2026", 3, 8) as 二零二六年三月八日. Any part may be None."""
    return (
        (f"{say_digits(year)}年" if year else "")
        + (f"{say_cardinal(month)}月" if month else "")
        + (f"{say_cardinal(day)}日" if day else "")
    )


def say_time(hour: int, minute: int = 0, second: int = 0) -> str:
    """(2, 5) as 两点零五分."""

    def sixtieths(count: int) -> str:
        return ("零" if 0 < count < 10 else "") + say_cardinal(count)

    return (
        f"{say_count(str(hour))}点"
        + (f"{sixtieths(minute)}分" if minute or second else "")
        + (f"{sixtieths(second)}秒" if second else "")
    )
