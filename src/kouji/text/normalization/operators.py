"""The marks between and before numbers: ranges, scores, signs and arithmetic."""

import re

from kouji.text.normalization.counting import opens_with_a_measure
from kouji.text.normalization.mathematics import VARIABLE
from kouji.text.normalization.pairs import Sense, sense_of
from kouji.text.normalization.rules import (
    DASH,
    HANZI,
    PART_OF_DAY,
    WEEKDAY,
    Match,
    after,
    before,
    follows,
    is_about,
    mentions,
    precedes,
    rule,
)
from kouji.text.normalization.units import TEMPERATURE

_BETWEEN = {Sense.RANGE: "到", Sense.SCORE: "比", Sense.DIFFERENCE: "减", Sense.LABEL: "杠"}
_DASH_OPENS = "[- ~—–]"
_ARROW = "→⟶➔➜➝➞➡⇒⟹⇨"
_RELATIONS = {
    "<=": "小于等于", ">=": "大于等于", "!=": "不等于", "==": "等于", "=": "等于", "≠": "不等于",
    "≈": "约等于", "≤": "小于等于", "≥": "大于等于", "⩽": "小于等于", "⩾": "大于等于",
    "<": "小于", ">": "大于", "÷": "除以", "≦": "小于等于", "≧": "大于等于",
}  # fmt: skip
_EXPONENT = r"(?:\^-?\d+|⁻?[⁰¹²³⁴-⁹ⁿ]+)"
_OPERAND_END = r"[\d)）%²³ⁿ⁰¹⁴-⁹!|π¼-¾]|(?<![A-Za-z])[A-Za-z]"
_OPERAND_START = r"[-\d(（√|π¼-¾]|[A-Za-z](?![A-Za-z])"
_BEFORE_A_VALUE = (
    "^|[^一-鿿]|[是为到至于作说得达约有在从和与或比取如数的加减乘除以上去]"
    "|[涨跌增]幅|涨跌|增速|收益率?|[误偏时]差|化合价"
)


def _in_a_sum(match: Match) -> bool:
    equation = precedes(match, r"[-+×÷*/()\d. a-z²³^|!%]+(?:[=≈<>≤≥≠]|等于|得多少|是多少)")
    return equation or follows(match, r"(?:[=+×÷*]|计算|算一下)[-/()\d. a-z²³^|%]+")


@rule(r"(?<=[\d⁰¹²³⁴-⁹ⁿ]) ?- ?(?=\d)", opens="[- ]")
def dash_after_a_power(match: Match) -> str | None:
    """2^31-1 is a difference, but 10⁴-10⁶ spans orders of magnitude."""
    if not follows(match, rf"[\d)]{_EXPONENT}"):
        return None
    ranged = follows(match, f"10{_EXPONENT}") and precedes(match, rf"(?:[\d.]+×)?10{_EXPONENT}")
    return "到" if ranged and not _in_a_sum(match) else "减"


@rule(rf"(?<=\d) ?(?P<mark>{DASH}) ?(?=\d)", opens=_DASH_OPENS)
def dash_between_numbers(match: Match) -> str:
    if match["mark"] != "-":
        return "到"
    if _in_a_sum(match):
        return "减"
    if sense_of(match) == Sense.SCORE and mentions(match, r"\d-\d+/|/\d+-\d"):
        return "比"  # 6-2/6-3
    if follows(match, r"\d[:：/]\d+|\d{4}[-.]\d\d?") or precedes(match, r"\d+[:：/]\d|\d{4}[-.]\d"):
        return "到"  # between times or dates
    if follows(match, r"\d-\d+") or precedes(match, r"\d+-\d"):
        return "、"  # 4-4-2
    measured = opens_with_a_measure(after(match).lstrip("0123456789"))
    if follows(match, r"(?<![A-Za-z])[A-Za-z]{1,2}\d+") and not measured:
        return "杠"  # i7-13700K
    sense = sense_of(match)
    return "到" if sense == Sense.DATE else _BETWEEN.get(sense or Sense.RANGE, "、")


@rule(r"(?<=[\d℃°度]) ?(?P<mark>/) ?(?=-?\d)", opens="[ /]")
def slash_between_temperatures(match: Match) -> str | None:
    """A forecast's low and high: -3/5℃."""
    degrees = precedes(match, rf"-?[\d.]+ ?(?:{TEMPERATURE}|°)")
    return "到" if degrees or sense_of(match) == Sense.RANGE else None


@rule(rf" ?{DASH} ?", opens=_DASH_OPENS)
def dash_between_quantities(match: Match) -> str | None:
    """3月-5月, 10%~20%, -5~-3℃, 周一-周五."""
    if follows(match, WEEKDAY) and precedes(match, WEEKDAY):
        return "到"
    if follows(match, r"(?<![A-Za-z])[QH]\d") and precedes(match, r"[QH]\d"):
        return "到"  # quarters and halves of a year
    if not precedes(match, rf"(?:[-+¥$€£第]|零下|{PART_OF_DAY})?\d"):
        return None
    if follows(match, r"\d ?[AaPp]\.?[Mm]\.?"):
        return "到"
    if follows(match, r"满\d+元") and "-" in match[0]:
        return "减"
    unit = re.search(r"\d ?([万亿]?[^\d\s，。,;；、=+×÷*(（)）-]{1,3})$", before(match))
    if "~" in match[0] and (unit or follows(match, r"\d")):
        return "到"
    repeated = unit and (unit[1] in after(match) or unit[1] in ("年", "月", "日", "号", "点半"))
    if repeated:
        return "减" if precedes(match, r"[^，。]{1,8}=") else "到"
    return "到" if follows(match, r"\d") and not _in_a_sum(match) else None


@rule(r"~(?= ?[¥$€£]?\d)", opens="~")
def approximately(match: Match) -> str | None:
    if follows(match, "[约概]"):
        return ""
    return "约" if follows(match, "^|[是为要需有在时价长重:：(（=]") else None


@rule(r"(?<![\d)）-])[-–](?=\.?\d|[¥$€£]\d|百分之|[√π∞])", opens="[-–]")
def minus_sign(match: Match) -> str | None:
    signed = precedes(match, rf"[\d.]+ ?(?:[%‰]|{TEMPERATURE}|dB)")
    joined = re.match(
        "[A-Za-z歼运直轰苏米图]", match.string[max(match.start() - 1, 0) : match.start()]
    )
    if (joined or follows(match, "东风|红旗|鹰击|伊尔|[碳铀碘钴铯]")) and not signed:
        return None  # the hyphen of a name
    degrees = rf"[\d.]+(?: ?(?:{DASH}|[到至/]) ?[-+]?[\d.]+)? ?"
    weather = mentions(match, "温|冷|寒") and precedes(match, f"{degrees}[度°]")
    if follows(match, "零下|负"):
        return ""
    return "零下" if weather or precedes(match, f"{degrees}(?:{TEMPERATURE})") else "负"


@rule(r" ?- ?", opens="[- ]")
def minus(match: Match) -> str | None:
    if follows(match, _OPERAND_END) and precedes(match, _OPERAND_START):
        algebra = follows(match, r"(?<![A-Za-z])[abkmnxy]|[²³]") and precedes(
            match, r"\d(?!\d\d)|[a-z]"
        )
        algebra = algebra or precedes(match, r"\([-\d]+\)")
        return "减" if algebra or _in_a_sum(match) else None
    signed = follows(match, "[=<>≤≥(是为得于]") and precedes(
        match, rf"\(|{VARIABLE}|sin|cos|tan|ln"
    )
    return "负" if signed else None


@rule(rf"(?<=[{HANZI}])[-—–](?=[{HANZI}])", opens="[-—–]")
def dash_between_places(match: Match) -> str | None:
    """北京南-上海虹桥, on a ticket."""
    return "到" if is_about(match, r"航[班线]|列车|[高城]铁|动车|[机车]票|[GDKTZ]\d+次") else None


@rule(r"-(?![\dA-Za-z-])", opens="-")
def minus_after_a_grade(match: Match) -> str | None:
    if follows(match, "Rh|RH"):
        return "阴性" if not precedes(match, "阴") else ""
    graded = follows(match, "(?<![A-Za-z])(?:A{1,3}|B{1,3}|[CD])") and is_about(
        match, "成绩|评|[得拿考]了"
    )
    return "减" if graded else None


@rule(r" ?[:：∶] ?", opens="[ :：∶]")
def ratio(match: Match) -> str | None:
    if follows(match, r"(?<![A-Za-z第])\d") and precedes(match, r"\d"):
        return None if precedes(match, r"\d+[年月]") else "比"
    term = r"(?<![A-Za-z])(?:[A-Za-z]|[A-Z]{2})(?![A-Za-z])"
    between = follows(match, rf"\d|{term}") and precedes(match, rf"\d|{term}")
    proportion = precedes(match, r"[\w:：∶]{1,8} ?(?:=|等于|的比?值)") or follows(
        match, r"= ?[\w:：]+"
    )
    return "比" if between and proportion else None


@rule(r" ?\+ ?", opens="[ +]")
def plus(match: Match) -> str:
    """A sign where a value is stated, but an addition to what is named before it: 积分+5."""
    if not precedes(match, r"[\d∞]") or follows(
        match, rf"{_OPERAND_END}|[A-Za-z…⋯.]|\d[一-鿿]{{1,2}}"
    ):
        return "加"
    stated = follows(match, _BEFORE_A_VALUE) or precedes(
        match, rf"[\d.]+ ?(?:{TEMPERATURE}|[价V伏])"
    )
    agrees = follows(match, "[一-鿿]，") and precedes(match, "1(?:[。！]|$)")
    return "加" if agrees or not stated else "正"


@rule(r" ?([×✕✖*xX]) ?", opens="[ ×✕✖*xX]")
def times(match: Match) -> str | None:
    if match[1] in "×✕✖":
        return "乘" if precedes(match, _OPERAND_START) or mentions(match, "=") else None
    if match[1] == "*" and follows(match, _OPERAND_END) and precedes(match, _OPERAND_START):
        return "乘"
    amount = r"[\d)）]|\d ?(?:[cm]?m|k?g|m?[lL])|\d[一-鿿]{1,2}"  # 120抽*24包
    between = follows(match, amount) and precedes(match, r"[\d(（]")
    ordered = (
        follows(match, "[一-鿿]") and precedes(match, r"\d\d?(?:$|[，。、 ])") and match[1] == "*"
    )
    return "乘" if between or ordered else None


@rule(rf" ?(?:[{_ARROW}]\ufe0f?|--?>|=>) ?", opens=f"[-= {_ARROW}]")
def arrow(match: Match) -> str:
    if not (follows(match, r"[^\s，。；：:！？]") and precedes(match, r"[^\s，。]")):
        return "、"  # a bullet
    if (
        is_about(match, "lim|极限|趋")
        or precedes(match, "[-+]?∞")
        or (follows(match, "(?<![A-Za-z])[nxt]") and precedes(match, r"\d"))
    ):
        return "趋近于"
    if is_about(match, "反应|[A-Z][a-z]?[₂₃₄]"):
        return "生成"
    if match[0].strip() in ("⇒", "⟹", "=>") and is_about(
        match, f"[<>≤≥]|=[^>]|命题|条件|{VARIABLE}"
    ):
        return "推出"
    steps = is_about(match, "点击|打开|进入|依次|选择|设置|步骤|流程|菜单") and not follows(
        match, r"\d"
    )
    return "、" if steps else "到"


@rule("[↑↓▲▼⬆⬇↔⇄⇌]", opens="[↑↓▲▼⬆⬇↔⇄⇌]")
def rise_or_fall(match: Match) -> str | None:
    if match[0] in "↔⇄⇌":
        return "可逆生成" if match[0] == "⇌" else "与" if follows(match, r"\w") else None
    if follows(match, "[涨跌升降]了?|增[长加]|减少"):
        return ""
    trend = mentions(match, r"^.*\d%? | \d") or (
        follows(match, "[度压强率量价格数值力本]") and precedes(match, "[，。；、]|$")
    )
    if precedes(match, r"\ufe0f?[\d.]+ ?[%‰个点元万亿倍位名]") or (match[0] in "↑↓" and trend):
        return "上升" if match[0] in "↑▲⬆" else "下降"
    return (
        ("上" if match[0] == "↑" else "下")
        if match[0] in "↑↓" and precedes(match, "[↑↓]?键")
        else None
    )


@rule(r" ?(<=|>=|!=|==|[=≠≈≤≥⩽⩾≦≧<>÷]) ?", opens="[ <>!=≠≈≤≥⩽⩾≦≧÷]")
def relation(match: Match) -> str | None:
    if match[1] in "<>" and not (precedes(match, r"-?\d") or follows(match, r"\d")):
        variables = follows(match, _OPERAND_END) and precedes(match, _OPERAND_START)
        return _RELATIONS[match[1]] if variables else None
    ruled_line = follows(match, "=") or precedes(match, "[=>]")
    return None if ruled_line else _RELATIONS[match[1]]


RULES = [
    arrow,
    rise_or_fall,
    dash_after_a_power,
    dash_between_numbers,
    slash_between_temperatures,
    dash_between_quantities,
    approximately,
    minus,
    minus_sign,
    minus_after_a_grade,
    dash_between_places,
    ratio,
    plus,
    times,
    relation,
]
