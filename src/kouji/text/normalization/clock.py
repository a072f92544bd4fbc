"""Times of day and durations, as against scores and ratios."""

from kouji.text.normalization.numerals import say_cardinal, say_count, say_digits, say_time
from kouji.text.normalization.rules import Match, follows, precedes, rule

_PART_OF_DAY = "[上中下]午|[早晚]上|凌晨|傍晚|清晨|夜里|[今明昨][早晚]"
_MERIDIEM = r"(?: ?(?P<half>[AaPp])(?:\.[Mm]\.?|[Mm])(?![A-Za-z]))"
_BEFORE_A_SCORE = (
    "(?:比分|比例|比率|比值|之比|配比|比例尺|赔率|得分|战绩)[^，。,;；]{0,5}"
    "|[以按]|按照|战成|打成|[胜负]|半场|全场|[首次末]局"
)
_AFTER_A_SCORE = (
    "的?(?:比分|比例|优势|战绩)|[战打踢扳追][胜平成]|[获险大完力小惜告不绝][胜负败敌克杀]"
    "|击败|领先|落后|淘汰|逆转|横扫|拿下|取胜|[胜负赢输]"
)


def is_score(match: Match) -> bool:
    """Whether the words around two numbers make them a score or a ratio."""
    cued = follows(match, _BEFORE_A_SCORE) and not follows(match, "[可所]以")
    return cued or precedes(match, f"(?!负责|输[入液])(?:{_AFTER_A_SCORE})")


def _part_of_day(match: Match, hour: int) -> str:
    if not match["half"] or follows(match, _PART_OF_DAY):
        return ""
    if match["half"] in "Aa":
        return "凌晨" if hour in (0, 12) else "上午"
    return "中午" if hour == 12 else "下午" if hour % 12 < 7 else "晚上"


@rule(r"(\d{1,3})[:：]([0-5]\d)(?:[:：]([0-5]\d))?(\.\d+)?(?![\d:：])")
def duration(match: Match) -> str | None:
    if not follows(match, "(?:用时|耗时|时长|片长|全长|成绩|[纪记]录|配速|倒计时)[是为:：]?"):
        return None
    *larger, seconds = [int(part) for part in match.groups()[:3] if part]
    names = ["小时", "分"][-len(larger) :]
    said = "".join(say_count(str(n)) + name for n, name in zip(larger, names, strict=True) if n)
    if seconds or match[4] or not said:
        said += say_cardinal(seconds) + say_digits(match[4] or "") + "秒"
    return said


@rule(rf"([01]?\d|2[0-4])[:：]([0-5]\d)(?:[:：]([0-5]\d))?(?!\d|[:：.]\d){_MERIDIEM}?")
def time_of_day(match: Match) -> str | None:
    if not (match[3] or match["half"] or match[1][0] == "0") and is_score(match):
        return None
    hour, minute, second = (int(part or 0) for part in match.groups()[:3])
    said = _part_of_day(match, hour) + say_time(hour, minute, second)
    return said[:-1] if precedes(match, f"{said[-1]}(?![别配发享击名])") else said


@rule(rf"(1[0-2]|0?[1-9]){_MERIDIEM}")
def hour(match: Match) -> str:
    return _part_of_day(match, int(match[1])) + say_time(int(match[1]))


RULES = [duration, time_of_day, hour]
