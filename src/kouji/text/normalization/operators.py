"""The marks between and before numbers: ranges, scores, signs and arithmetic."""

import re

from kouji.text.normalization.clock import is_score
from kouji.text.normalization.numerals import say_number
from kouji.text.normalization.rules import (
    BREATH,
    DASH,
    Match,
    after,
    before,
    follows,
    mentions,
    precedes,
    rule,
)
from kouji.text.normalization.units import MEASURE, TEMPERATURE

_RELATIONS = {
    "<=": "小于等于", ">=": "大于等于", "!=": "不等于", "==": "等于", "=": "等于", "≠": "不等于",
    "≈": "约等于", "≤": "小于等于", "≥": "大于等于", "⩽": "小于等于", "⩾": "大于等于",
    "<": "小于", ">": "大于", "÷": "除以",
}  # fmt: skip
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_OPERAND_END = r"[\d)）%²³π¼-¾]|(?<![A-Za-z])[A-Za-z]"
_OPERAND_START = r"[-\d(（√π¼-¾]|[A-Za-z](?![A-Za-z])"
_WEEKDAY = "(?:周|星期|礼拜)[一二三四五六日天]"
_PART_OF_DAY = "[上中下]午|[早晚]上|凌晨|次日"


def _in_a_sum(match: Match) -> bool:
    equation = precedes(match, r"[-+×÷*/()\d. a-z²]+(?:[=≈]|等于|得多少|是多少)")
    return equation or follows(match, r"(?:[=+×÷*]|计算|算一下)[-/()\d. a-z]+")


@rule(rf" ?{DASH} ?(?=\d)")
def dash_between_numbers(match: Match) -> str | None:
    left, right = re.search(r"[\d.]*\d$", before(match)), re.match(r"\d+(?:\.\d+)?", after(match))
    if not (left and right):
        return None
    if "-" not in match[0]:
        return "到"
    if _in_a_sum(match):
        return "减"
    pair = re.compile(r"\d+ ?-+ ?\d+").match(match.string, match.start() - len(left[0]))
    if pair and is_score(pair) and not precedes(pair, f"(?!分?[战获])(?:{MEASURE})"):
        return "比"
    if mentions(match, r"[:：]\d\d |\d[./]\d+ \d+[./]|\d/\d") or precedes(match, r"\d{4}-\d"):
        return "到"  # between times or dates
    if follows(match, r"\d-\d+") or precedes(match, r"\d+-\d"):
        return BREATH  # 4-4-2
    if precedes(match, r"\d{3,4}室") or follows(match, r"[图表式] ?\d+"):
        return "杠"
    counted = precedes(match, rf"[\d.,]+ ?(?:{MEASURE}|[月日号时楼级%℃°A-Za-z])")
    if counted or _magnitude(left[0]) < _magnitude(right[0]):
        return "到"
    return "比" if len(left[0]) <= 3 else BREATH


def _magnitude(digits: str) -> float:
    return float(re.findall(r"\d+(?:\.\d+)?", digits)[-1])


@rule(rf" ?{DASH} ?")
def dash_between_quantities(match: Match) -> str | None:
    """3月-5月, 10%~20%, -5~-3℃, 周一-周五."""
    if follows(match, _WEEKDAY) and precedes(match, _WEEKDAY):
        return "到"
    if not precedes(match, rf"(?:[-+¥$€£第]|零下|{_PART_OF_DAY})?\d"):
        return None
    unit = re.search(r"\d ?([万亿]?[^\d\s，。,;；、=+×÷*(（)）-]{1,3})$", before(match))
    if "~" in match[0] and (unit or follows(match, r"\d")):
        return "到"
    repeated = unit and (unit[1] in after(match) or unit[1] in ("年", "月", "日", "号", "点半"))
    if repeated:
        return "减" if precedes(match, r"[^，。]{1,8}=") else "到"
    return "到" if follows(match, r"\d") and not _in_a_sum(match) else None


@rule(r"(?<![A-Za-z\d)）歼运直轰苏米图-])-(?=\d|[¥$€£]\d|百分之)")
def minus_sign(match: Match) -> str:
    degrees = rf"[\d.]+(?: ?(?:{DASH}|[到至]) ?[-+]?[\d.]+)? ?"
    weather = mentions(match, "温|冷|寒") and precedes(match, f"{degrees}[度°]")
    if follows(match, "零下|负"):
        return ""
    return "零下" if weather or precedes(match, f"{degrees}(?:{TEMPERATURE})") else "负"


@rule(r" ?- ?")
def minus(match: Match) -> str | None:
    between = follows(match, _OPERAND_END) and precedes(match, _OPERAND_START)
    return "减" if between and _in_a_sum(match) else None


@rule(r" ?[:：∶] ?(?=\d)")
def ratio(match: Match) -> str | None:
    return (
        "比" if follows(match, r"(?<![A-Za-z第])\d") and not precedes(match, r"\d+[年月]") else None
    )


@rule(r" ?\+ ?")
def plus(match: Match) -> str:
    signed = precedes(match, r"\d") and not follows(
        match, rf"{_OPERAND_END}|[A-Za-z]|\d[一-鿿]{{1,2}}"
    )
    return "正" if signed else "加"


@rule(r" ?[×✕*xX] ?")
def times(match: Match) -> str | None:
    between = follows(match, r"[\d)）]|\d ?[cm]?m|\d[米元]") and precedes(match, r"[\d(（]")
    return (
        "乘" if between or (match[0].strip() in "×✕" and precedes(match, _OPERAND_START)) else None
    )


@rule(r" ?(<=|>=|!=|==|[=≠≈≤≥⩽⩾<>÷]) ?")
def relation(match: Match) -> str | None:
    if match[1] in "<>" and not (precedes(match, r"-?\d") or follows(match, r"\d")):
        variables = follows(match, _OPERAND_END) and precedes(match, _OPERAND_START)
        return _RELATIONS[match[1]] if variables else None
    ruled_line = follows(match, "=") or precedes(match, "[=>]")
    return None if ruled_line else _RELATIONS[match[1]]


@rule(r"\^(-?\d{1,4})|(⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]{1,4})")
def power(match: Match) -> str | None:
    if not follows(match, r"[\dA-Za-z)）]"):
        return None
    exponent = match[1] or match[2].translate(_SUPERSCRIPTS)
    return {"2": "的平方", "3": "的立方"}.get(exponent) or f"的{say_number(exponent)}次方"


RULES = [
    dash_between_numbers,
    dash_between_quantities,
    minus,
    minus_sign,
    ratio,
    plus,
    times,
    relation,
    power,
]
