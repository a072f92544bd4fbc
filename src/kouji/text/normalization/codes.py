"""Numbers that name rather than count: telephones, codes, rooms, models and versions."""

import re

from kouji.text.normalization.counting import is_counted
from kouji.text.normalization.numerals import say_cardinal, say_digits
from kouji.text.normalization.pairs import Sense, sense_at
from kouji.text.normalization.rules import (
    BREATH,
    Match,
    follows,
    is_about,
    precedes,
    rule,
)
from kouji.text.normalization.units import CURRENCIES, any_of

_CODE_CUE = (
    "(?:[证密号编代条件货取区验票维份凭餐销]码|[尾编卡账帐单工学区型证序房间机信列班牌照水位]号"
    "|[电固]话|手机|[座总分]机|[热专]线|传真|邮编|身份证|车牌|护照|订单|工单|快递|口令|拨打?|致电"
    "|呼叫|联系方式|后[三四六]位|QQ|qq|ID|PIN|ISBN|[Tt]el|TEL)"
    '(?:号码?)?(?:[是为:：]|[改换][成为]|就是|[请打拨])*[ “"(（]*'
)
_NUMBERED_PLACE = (
    "室|房|病房|教室|宿舍|寝室|会议室|包[间厢]|号(?:房|[客病]房)|路|[国省]道|次列车|次?航班"
)
_QUANTITY_CUE = "[是为有达约共了到近过第价额于=+×÷*加减乘除以负]"
_SERVICES = r"11[0249]|12[02]|999|911|12[13]\d\d|100[018]\d|9[56]\d{3}"
_CALLING = (
    "[打拨叫]通?|[报火民接]警|电话|急救|救护|消防|警[察方车]|客服|热线|指挥中心|投诉|举报"
    "|[咨详查垂]询|联系"
)
_PROVINCES = "京津沪渝冀豫云辽黑湘皖鲁新苏浙赣鄂桂甘晋蒙陕吉闽贵粤青藏川宁琼"
_MASK = "(?:[*•●]+|[xX×]{3,})"
_ACCOUNT = "(?:[账帐][户号]|[卡尾证]号|卡|手机号?|号码|电话|身份证)[是为:：(（]?"
_GROUP = 4  # digits that a listener can hold at once


def say_code(code: str) -> str:
    """Digits one by one, with 幺 for 1 and a breath between groups. Letters stay as they are."""
    groups = []
    for part in re.findall("[0-9A-Za-z]+", code):
        first = 3 if len(part) == 11 else _GROUP if len(part) > 7 else len(part)
        groups += [part[:first], *re.findall(f".{{1,{_GROUP}}}", part[first:])]
    return BREATH.join(say_digits(group, yao=True) for group in groups)


@rule(
    r"(?:(?:\(\+\d{1,3}\)|\+\d{1,3})[- ]?)?"
    r"(?:1[3-9]\d([- ]?)\d{4}\1\d{4}"  # mobile
    r"|(?:0\d{2,3}[- ]?|[(（]0\d{2,3}[)）] ?)\d{3,4}[- ]?\d{4}(?:-\d{1,5})?"  # with an area code
    r"|[48]00(?:[- ]\d{3,4}[- ]?\d{3,4}|\d{6}[1-9]))(?!\d|\.\d)"  # free of charge
    r"|\+\d{1,3}(?:[- ]\d{2,8}){2,4}",
    opens=r"[\d(（+]",
)
def telephone(match: Match) -> str | None:
    if match[0].isdigit() and match[0][0] != "0" and is_counted(match):
        return None
    return say_code(match[0])


@rule(rf"(?:\d+ ?)?{_MASK}(?:[ -]?(?:{_MASK}|\d+))*", opens=r"[\d*xX×•●]")
def masked_number(match: Match) -> str | None:
    """138****5678. However many digits are hidden, the mask is named once."""
    shown = re.split(r"(?:[ -]?[*xX×•●])+[ -]?", match[0])
    if max(map(len, shown)) < (2 if follows(match, _ACCOUNT) else 3) or follows(match, "[A-Za-z]"):
        return None
    slight = not re.search(r"[*xX×•●]{3}", match[0])  # It could be a product, a power or emphasis.
    if slight and not (follows(match, _ACCOUNT) and "*" in match[0]):
        return None
    if not shown[0] and follows(match, "尾号[是为:：]?"):
        return say_code(match[0].lstrip("*xX×•● "))
    return f"{BREATH}星号{BREATH}".join(map(say_code, shown)).strip(BREATH)


@rule(
    r"(GB|ISO|IEC|IEEE|RFC|EN|DIN|JIS|ASTM|ANSI|IATF|YY|QB|JGJ|HJ|DB\d\d)(?:/([TZ]|IEC|TS))? ?"
    r"(\d{3,}(?:[-.:：—–]\d+)*)",
    opens="[A-Z]",
)
def standard(match: Match) -> str | None:
    """GB/T 7714-2015. After ISO alone, a round number is a camera's sensitivity."""
    if follows(match, r"[\dA-Za-z]") or (match[3].isdigit() and match[3].endswith("00")):
        return None
    body = re.sub(
        r"\d", lambda digit: say_digits(digit[0]), " ".join(filter(None, match.group(1, 2)))
    )
    return body + re.sub("[-—–]", "杠", re.sub("[:：]", "、", say_digits(match[3])))


@rule(rf"(?<=[{_PROVINCES}])[A-Z][·• ]?(?=[A-Z]*\d)[A-Z\d]{{5,6}}(?![A-Za-z\d])", opens="[A-Z]")
def number_plate(match: Match) -> str:
    return say_code(match[0])


@rule(r"802\.\d\d?|(?<=H\.)26\d|0[xX][0-9A-Fa-f]+(?![G-Zg-z])")
def technical_name(match: Match) -> str | None:
    """802.11ac, H.264 and 0x1F."""
    networked = is_about(match, "(?i)wi-?fi|协议|标准|无线|网|路由") or precedes(match, "[a-z]")
    return say_digits(match[0]) if networked or not match[0].startswith("802") else None


@rule(r"[:：](\d{2,5})(?![\d.:])", opens=":")
def port_of_a_host(match: Match) -> str | None:
    return f"冒号{say_code(match[1])}" if follows(match, "(?i:localhost|host|server)") else None


@rule(r"(?!20|21)[2-9]\d{3}-\d{4}(?![\d-])")
def local_telephone(match: Match) -> str | None:
    """Not a range, if it falls, or if neither half is round."""
    first, second = match[0].split("-")
    ranged = first < second and "0" in (first[-1], second[-1])
    return None if ranged or is_counted(match) else say_code(match[0])


@rule(r"(?:\d{3,}|\d+(?=[- ]\d+[- ]\d))(?:[- ]\d+)*(?!\d|\.\d)")
def announced_code(match: Match) -> str | None:
    """After 验证码, 尾号 and the like; also the second code of a list, and an extension."""
    cued = follows(match, rf"{_CODE_CUE}(?:[\d-]+[、或和/])?|\d{{3}}转")
    cued = cued or precedes(match, "[是为](?:[您你]的|本次)?[一-鿿]{0,4}(?:[证密件]码|号码)")
    if not cued or (is_counted(match) and not precedes(match, "次|的")):
        return None
    round_price = follows(match, "手机|订单|快递") and match[0].endswith(("00", "99"))
    return None if round_price else say_code(match[0])


@rule(rf"(?:{_SERVICES})(?![\d]|[.:：~-]\d)")
def service_number(match: Match) -> str | None:
    if is_counted(match):
        return None
    called = follows(match, f"(?:{_CALLING})[了个过给]?") or precedes(match, f"的?(?:{_CALLING})")
    called = called or (len(match[0]) == 5 and follows(match, r"(?:发送|编辑|短信)\w*[到至]"))
    known = match[0] in ("110", "119", "10086", "10010", "12306", "12315", "12345")
    arithmetic = follows(match, _QUANTITY_CUE) or precedes(match, "[-+×÷*/=加减乘除]")
    return say_code(match[0]) if called or (known and not arithmetic) else None


@rule(rf"\d{{3,5}}(?= ?(?:{_NUMBERED_PLACE}))")
def room_or_route(match: Match) -> str | None:
    return None if match[0].endswith("00") or follows(match, "第") else say_code(match[0])


@rule(r"(?<=[栋幢楼])\d{3,4}(?![\d.])|(?<=单元)\d{3,4}(?![\d.])|(?<=\d-)\d\d?0[1-9](?![\d.])")
def flat(match: Match) -> str | None:
    if follows(match, "-") and sense_at(match.string, match.start() - 1) != Sense.LABEL:
        return None
    return None if is_counted(match) or match[0].endswith("00") else say_code(match[0])


@rule(r"(?:985|211|996|618|315|404|7[3-8]7|1080|720(?=[Pp]))(?![\d]|[.:~-]\d)")
def number_as_a_name(match: Match) -> str | None:
    """Numbers that everyone knows as names: 985高校, 618大促, 波音737."""
    named = precedes(match, "[高大院工Pp]|本[科硕]|名校|毕业") or follows(
        match, "考[上进入]了|[读上]的是"
    )
    quantity = follows(match, rf"{_QUANTITY_CUE}|\d ?[xX]|\d[,、]") and not named
    if quantity or is_counted(match) or precedes(match, "[-+×÷*/=加减乘除]"):
        return None
    return say_digits(match[0], yao=match[0] in ("211", "618", "315"))


@rule(r"\d\d(?=式)")
def year_of_a_design(match: Match) -> str | None:
    """54式手枪 is named for its year, while 24式太极拳 counts its forms."""
    military = is_about(match, "枪|坦克|炮|军|战车|装甲|刺刀|[导榴]弹|头盔|迷彩|作训")
    return say_digits(match[0]) if military and not is_about(match, "太极|拳|枪法") else None


@rule(r"(?:[Vv](?=\d+\.\d))?\d{1,4}(?:\.\d{1,5}){2,}|[Vv]\d{1,4}\.\d{1,4}", opens=r"[\dVv]")
def version(match: Match) -> str:
    """Each part is a number of its own: 3.11.2 is 三点十一点二."""
    letter = match[0][0] if match[0][0] in "Vv" else ""
    return letter + "点".join(
        say_digits(part) if part[0] == "0" or len(part) > 2 else say_cardinal(int(part))
        for part in match[0][len(letter) :].split(".")
    )


@rule(r"\d+(?!\d|\.\d)")
def model_number(match: Match) -> str | None:
    """Digits that belong to letters: B12 is B十二, and G1372 is G幺三七二."""
    digits, joined = match[0], match.string[max(match.start() - 1, 0) : match.start()] != " "
    if not follows(match, r"[A-Za-z]-?|(?<![\d.])[A-Za-z]\d{1,4}-"):
        return None
    if follows(match, rf"{any_of(CURRENCIES)}|(?<![A-Za-z\d-])[\d.]+ ?[A-Za-z]+-?"):
        return None
    if is_counted(match) and not (joined and follows(match, "(?<![A-Za-z])[A-Z]{1,2}")):
        return None
    if follows(match, r"(?<![A-Za-z])[a-z]-|[=+×÷]\S*"):
        return None  # x-125
    if digits[0] == "0" or (len(digits) > 2 and (follows(match, r"\d-") or digits[-2:] != "00")):
        return say_code(digits)
    return say_cardinal(int(digits), liang=False) if len(digits) < 5 else say_code(digits)


@rule(r"\d\d(?:[ +]+\d\d){4,}(?!\d)")
def drawn_numbers(match: Match) -> str | None:
    """A lottery's 03 08 15 22 27+09."""
    if not is_about(match, "开奖|[彩球]|中奖"):
        return None
    numbers = (
        say_digits(n) if n[0] == "0" else say_cardinal(int(n)) for n in re.findall(r"\d+", match[0])
    )
    return "、".join(numbers)


@rule(r"(?:\d{4}(?:[ -]\d{4}){2,}(?:[ -]\d{1,3})?|\d\d?-\d\d?-\d{4})(?!\d)|0\d+(?!\d|\.\d)|\d{17,}")
def plainly_a_code(match: Match) -> str:
    return say_code(match[0])


@rule(r"\d{7,}(?!\d|\.\d)")
def arbitrary_digits(match: Match) -> str | None:
    """A long number that nothing marks as a quantity, and that is far from round."""
    varied = len(set(match[0])) >= 5 and not match[0].endswith("000")
    quantity = is_counted(match) or (follows(match, _QUANTITY_CUE) and len(match[0]) < 11)
    return say_code(match[0]) if varied and not quantity else None


# These go before dates, which a code can resemble; the rest only after them.
FIRST_RULES = [
    drawn_numbers,
    masked_number,
    telephone,
    standard,
    number_plate,
    technical_name,
    local_telephone,
    announced_code,
]
RULES = [
    port_of_a_host,
    version,
    room_or_route,
    flat,
    model_number,
    service_number,
    number_as_a_name,
    year_of_a_design,
    plainly_a_code,
    arbitrary_digits,
]
