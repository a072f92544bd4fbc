"""Dates, years as against spans of years, decades and generations."""

import re

from kouji.text.normalization.counting import is_counted
from kouji.text.normalization.numerals import say_cardinal, say_date, say_digits
from kouji.text.normalization.pairs import Sense, sense_of
from kouji.text.normalization.rules import (
    DASH,
    Match,
    after_range,
    before_range,
    ending,
    follows,
    is_about,
    mentions,
    precedes,
    rule,
)

_YEAR = r"(?:1\d|20|21)\d\d"
_RECENT_YEAR = r"(?:19|20)\d\d"
_MONTH = r"(?:1[0-2]|0?[1-9])"
_DAY = r"(?:3[01]|[12]\d|0?[1-9])"
_DATE_CUE = "日期|时间|生日|截[止至]|定于|将于|出生|今天|明天|昨天|(?:周|星期)[一二三四五六日天]"
_NAMED_BY_ITS_DAY = (
    "(?:国际)?(?:劳动|妇女|儿童|青年|建[军党]|国庆|购物|狂欢|女[神王]|教师|情人)节"
    "|小?长假|假期|黄金周|大促|晚会|事[变件]|[一-鿿]{0,3}大地震"
)
_IN_A_LIFE = "入[学职伍党]|毕业|出生|成立|出版|任职|至今|发[布表]|[上开][市线业]|时间|日期"
_ERA = "公元前?|[纪西]元前?|民国"
_SURELY_A_SPAN = (
    "长达|历时|距今|历经|[活花用等过]了|[持延]续了?|存在了|统治了|相[隔距差]|寿命[为是有达]?|已有"
)
_PERHAPS_A_SPAN = "[有约近达这]|(?<![到])了|超过|大概|将近|上下|过去的?|至少|历史"
_AFTER_A_SPAN = (
    "年(?:的?(?:历史|文明|时间|岁月|光阴|古树|树龄|传统|传承|发展|积淀)"
    "|[之以]?[前后]|之久|以?来|左右|以上)"
)
# Around two digits, which are more often a span.
_BEFORE_A_SHORT_SPAN = (
    f"{_SURELY_A_SPAN}|{_PERHAPS_A_SPAN}|[第满共每]|整整|[经走]过|连续|[建成][国校党立]|结婚"
    "|(?:产权|[期限龄]|寿命)[是为:：]?"
)
_AFTER_A_SHORT_SPAN = (
    f"{_AFTER_A_SPAN}|年(?:[了间多未没不]|如一日|风雨|的?(?:产权|坚守|人生|生涯|等待|婚姻|寿命|老))"
)
_AFTER_A_SHORT_YEAR = (
    "年(?:出生|生人?|毕业|参加工作|考[上入]|入[学伍职党]|上[映牌]|创[办立]|那|的时候|[春夏秋冬底初]"
    "|的?(?:洪水|世界杯|奥运|高考|春晚|金融))"
)


def _unless_written(said: str, match: Match) -> str:
    """Leave out the last word if the text goes on to write it: 2024-3-8日."""
    return said[:-1] if precedes(match, "[日号]" if said[-1] == "日" else said[-1]) else said


@rule(rf"({_YEAR})([-/.·])({_MONTH})\2({_DAY})(?!\d|\.\d)(T(?=\d\d:))?")
def year_first(match: Match) -> str:
    return _unless_written(say_date(match[1], int(match[3]), int(match[4])), match)


@rule(rf"({_DAY})([-/.])({_DAY})\2({_RECENT_YEAR})(?!\d)")
def year_last(match: Match) -> str | None:
    month, day = int(match[1]), int(match[3])
    if month > 12:
        month, day = day, month
    return say_date(match[4], month, day) if month <= 12 else None


@rule(rf"(\d\d)/({_MONTH})/({_DAY})(?![\d/])")
def short_year_first(match: Match) -> str | None:
    return None if is_counted(match) else say_date(match[1], int(match[2]), int(match[3]))


@rule(rf"({_RECENT_YEAR})(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])(?!\d)")
def compact_date(match: Match) -> str | None:
    cued = follows(match, f"(?:{_DATE_CUE})[是为:：]?")
    return say_date(match[1], int(match[2]), int(match[3])) if cued else None


@rule(rf"({_RECENT_YEAR})(?:[-/]({_MONTH})|\.({_MONTH}))(?![\d/]|\.\d)")
def year_and_month(match: Match) -> str | None:
    dated = follows(match, rf"[于从自到至在]|{DASH}") or precedes(match, rf"{DASH}|[至起]")
    if match[3] and len(match[3]) == 1 and not (dated or is_about(match, _IN_A_LIFE)):
        return None
    if (
        is_counted(match)
        or precedes(match, "赛季|学年")
        or follows(
            match, "[¥$€£=]|(?:价格?|[余金总]额|指数|[收报涨跌]|[等大小高低])[是为于到至在]?"
        )
    ):
        return None
    return _unless_written(say_date(match[1], int(match[2] or match[3])), match)


@rule(rf"(0[1-9]|1[0-2])[-/]({_RECENT_YEAR})(?!\d)")
def month_and_year(match: Match) -> str | None:
    return None if is_counted(match) else say_date(match[2], int(match[1]))


@rule(rf"({_MONTH})[·.]({_DAY})(?![\d·]|\.\d)")
def day_as_a_name(match: Match) -> str | None:
    """3·15晚会 is 三一五晚会, and 5.1假期 is 五一假期."""
    if "." in match[0] and not precedes(match, _NAMED_BY_ITS_DAY):
        return None
    if follows(match, "[=+×÷]") or precedes(match, "[=+×÷]"):
        return None
    month = "十" if match[1] == "10" else say_digits(match[1].lstrip("0"))
    return month + say_digits(match[2])


@rule(rf"(?<!\d[/:：])({_MONTH})(?P<mark>[-/.])({_DAY})(?![\d/]|\.\d|[:：]\d)")
def month_and_day(match: Match) -> str | None:
    if sense_of(match) != Sense.DATE or (match["mark"] == "-" and follows(match, r"\d-")):
        return None
    return _unless_written(say_date(None, int(match[1]), int(match[3])), match)


@rule(r"(0[1-9]|1[0-2])/([2-4]\d)(?![\d/])")
def expiry_of_a_card(match: Match) -> str | None:
    on_a_card = is_about(match, "卡") and follows(match, "有效期[是为至到:：]?")
    return say_date(match[2], int(match[1])) if on_a_card else None


@rule(r"0([1-9])(?=[分秒])")
def padded_minutes(match: Match) -> str:
    return say_digits(match[0] if follows(match, "[点时分]钟?") else match[1])


@rule(r"0([1-9])(?= ?[月日时点]|号(?![线楼机车位]))")
def padded_part(match: Match) -> str | None:
    if precedes(match, "号") and not follows(match, "月"):
        return None
    return "两" if match[1] == "2" and precedes(match, "点") else say_cardinal(int(match[1]))


@rule(r"(\d{1,4}) ?(?:(B\.?C\.?E?|b\.?c\.?)|A\.?D\.?|a\.?d\.?)(?![A-Za-z0-9])")
def year_with_era(match: Match) -> str:
    return ("公元前" if match[2] else "公元") + say_date(match[1])


def _counts_other_than_years(match: Match) -> bool:
    return is_counted(match) and not precedes(match, "[学财]?年|届|赛季")


def _is_short_year(digits: str, preceding: str, following: str) -> bool:
    """82年的酒, but not 82年的历史. The likelier the digits are as a span, the more it takes."""
    if ending(_BEFORE_A_SHORT_SPAN).search(preceding) or re.match(_AFTER_A_SHORT_SPAN, following):
        return False
    dated = bool(re.match(_AFTER_A_SHORT_YEAR, following))
    placed = bool(re.search("(?:^|[，是从自])$", preceding))
    if digits < "50":
        return dated and placed
    if dated or re.search("(?:生于|早在|[我你他她爸妈哥姐]是)$", preceding):
        return True
    return digits > "75" and digits[1] != "0" and (placed or following.startswith("年的"))


def _is_year(match: Match, following: str) -> bool:
    """Whether the digits before 年 name a year, rather than count years."""
    digits, preceding = match[0], before_range(match)
    if re.search(f"(?:{_ERA})$", preceding):
        return len(digits) > 2
    if digits[0] == "0" or re.match(r"年 ?(?:\d+|[一二三四五六七八九十]+) ?月", following):
        return len(digits) > 1
    if len(digits) == 2:
        return _is_short_year(digits, preceding, following)
    if len(digits) == 3:
        opens = not preceding and re.match("年[，,]", following)
        return bool(opens or re.search("[于在(（]$", preceding)) and not digits.endswith("0")
    if not "1000" < digits < "2200" or re.search(f"(?:{_SURELY_A_SPAN})$", preceding):
        return False
    cued_before = bool(re.search(f"(?:{_PERHAPS_A_SPAN})$", preceding))
    cued_after = bool(re.match(_AFTER_A_SPAN, following))
    if digits == "2000" and re.match("年(?:[之以]?后|以来|左右)", following):
        return not cued_before
    if not cued_after and re.match("年(?![了的才就也都还])[一-鿿]", following):
        return True  # 参加了2000年奥运会
    # A span is usually a round number, so one cue is enough; any other number needs two.
    return cued_before + cued_after < (1 if digits.endswith("00") else 2)


@rule(r"\d{2,4}(?![\d.])")
def year(match: Match) -> str | None:
    following = after_range(match)
    if following.startswith("年代"):
        return say_digits(match[0]) if len(match[0]) == 4 or match[0][0] == "0" else None
    return say_digits(match[0]) if following[:1] == "年" and _is_year(match, following) else None


@rule(rf"({_YEAR}) ?(?:{DASH}|/) ?({_YEAR}|\d\d)(?![\d.])")
def years_between(match: Match) -> str | None:
    if match[1].endswith("00") and match[2].endswith("00"):
        return None
    if _counts_other_than_years(match) or mentions(match, "[价薪资]"):
        return None
    return f"{say_digits(match[1])}到{say_digits(match[2])}"


@rule(rf"(?<=从)(1[89]\d\d|20[0-4]\d)([到至])({_RECENT_YEAR})(?![\d.])")
def from_year_to_year(match: Match) -> str | None:
    amounts = match[1] >= match[3] or "00" in (match[1][2:], match[3][2:])
    if amounts or _counts_other_than_years(match) or mentions(match, "[价薪资涨跌]"):
        return None
    return say_digits(match[1]) + match[2] + say_digits(match[3])


@rule(rf"(?<=[一-鿿][(（])(\d{{3}}) ?{DASH} ?(\d{{3,4}})(?=[)）])")
def years_of_a_life(match: Match) -> str | None:
    """李白（701—762）. A range of amounts would have round ends."""
    born, died = match.groups()
    lived = 0 < int(died) - int(born) < 110 and (born[-1], died[-1]) != ("0", "0")
    amounts = is_about(match, "范围|区间|[价值分码]")
    return f"{say_digits(born)}到{say_digits(died)}" if lived and not amounts else None


@rule(rf"{_RECENT_YEAR}(?![\d]|\.\d)")
def year_without_its_word(match: Match) -> str | None:
    """2024届, 2008北京奥运会."""
    if precedes(match, "[届级款版]|赛季|[财学]年"):
        return say_digits(match[0])
    quantity = follows(match, "[是为有达约共了到近超过第价费额薪资分于¥$€£=+×÷*/-]")
    if (
        quantity
        or match[0].endswith("00")
        or is_counted(match)
        or re.match(r"[=+×÷*/]|[xX] ?\d", after_range(match))
    ):
        return None
    return say_digits(match[0])


@rule(r"((?:19|20)\d0)'?s(?![A-Za-z])")
def english_decade(match: Match) -> str:
    return f"{say_digits(match[1])}年代"


@rule(r"[089]\d(?=届)")
def year_of_a_class(match: Match) -> str | None:
    """87届的校友, but not 办了87届."""
    counted = follows(match, "[第了过共有]|连续|已经?|[举主承]办|[\\d.]")
    return None if counted else say_digits(match[0])


@rule(r"\d[05](?=后(?![来面边者再就才]))")
def generation(match: Match) -> str | None:
    return None if follows(match, "[到过满于第]|[\\d:.]") else say_digits(match[0])


RULES = [
    year_first,
    year_last,
    short_year_first,
    compact_date,
    year_and_month,
    month_and_year,
    expiry_of_a_card,
    day_as_a_name,
    month_and_day,
    padded_minutes,
    padded_part,
    year_with_era,
    from_year_to_year,
    year,
    years_between,
    years_of_a_life,
    english_decade,
    year_of_a_class,
    generation,
]
