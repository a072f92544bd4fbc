"""Times of day, durations and the results of races."""

from kouji.text.normalization.numerals import say_cardinal, say_count, say_digits, say_time
from kouji.text.normalization.pairs import Sense, sense_of
from kouji.text.normalization.rules import PART_OF_DAY, Match, follows, is_about, precedes, rule

_MERIDIEM = r"(?: ?(?P<half>[AaPp])(?:\.[Mm]\.?|[Mm])(?![A-Za-z]))"
_MINUTES, _SECONDS = "['′’]", "(?:[\"″”]|''|′′|’’)"


def _part_of_day(match: Match, hour: int) -> str:
    if not match["half"] or follows(match, PART_OF_DAY):
        return ""
    if match["half"] in "Aa":
        return "凌晨" if hour in (0, 12) else "上午"
    return "中午" if hour == 12 else "下午" if hour % 12 < 7 else "晚上"


def _say_duration(parts: dict[str, str | None], decimals: str | None = None) -> str:
    """`parts` has the digits before each unit's name. Units that are zero are left out."""
    *larger, (last_name, last) = [(name, int(part)) for name, part in parts.items() if part]
    said = "".join(say_count(str(count)) + name for name, count in larger if count)
    if last or decimals or not said:
        said += say_cardinal(last) + say_digits(decimals or "") + last_name
    return said


@rule(r"(\d{1,3})(?P<mark>[:：])([0-5]\d)(?:[:：]([0-5]\d))?(\.\d+)?(?![\d:：])")
def duration(match: Match) -> str | None:
    first, _, second, third, decimals = match.groups()
    if sense_of(match) != Sense.DURATION and not (third and int(first) > 24):
        return None
    long_race = (
        is_about(match, "[全半]马|马拉松") and not is_about(match, "配速") and int(first) < 7
    )
    if third or (long_race and not decimals):
        return _say_duration({"小时": first, "分": second, "秒": third}, decimals)
    return _say_duration({"分": first, "秒": second}, decimals)


@rule(
    rf"(?:(\d{{1,3}}){_MINUTES} ?)?(\d{{1,2}})(\.\d+)?(?:{_SECONDS}(\d\d(?!\d))?|(?<=\d\d)(?!\d))"
)
def with_primes(match: Match) -> str | None:
    """5'30" is a time, unless it is a height; 9"58 has hundredths of a second."""
    minutes, seconds, decimals, hundredths = match.groups()
    if not minutes and not (hundredths and is_about(match, "跑|成绩|[纪记]录|米|[夺冠]")):
        return None
    if minutes and is_about(match, "身高|英尺|个子"):
        return f"{say_count(minutes)}英尺{say_count(seconds)}英寸"
    return _say_duration({"分": minutes, "秒": seconds}, decimals) + say_digits(hundredths or "")


@rule(r"(?=\d+[hm])(?:(\d{1,3})h ?)?(?:(\d{1,2})m(?:in)? ?)?(?:(\d{1,2})s)?(?<! )(?![A-Za-z\d])")
def with_letters(match: Match) -> str | None:
    """1h30m, where m alone would be metres."""
    if sum(map(bool, match.groups())) < 2:
        return None
    return _say_duration(dict(zip(("小时", "分", "秒"), match.groups(), strict=True)))


@rule(r"(?<=\d[秒米])\d\d(?![\d.])")
def hundredths(match: Match) -> str | None:
    """9秒83 is 九秒八三, and 1米75 is 一米七五."""
    counted = precedes(match, "[厘公毫帧次个下张元发转米步字]|[cm]m")
    distance = follows(match, r"\d{3}米")  # 100米10秒
    return None if counted or distance or precedes(match, "[秒分]") else say_digits(match[0])


@rule(rf"([01]?\d|2[0-4])(?P<mark>[:：])([0-5]\d)(?:[:：]([0-5]\d))?(?!\d|[:：.]\d){_MERIDIEM}?")
def time_of_day(match: Match) -> str | None:
    if not (match[4] or match["half"]) and sense_of(match) == Sense.SCORE:
        return None
    hour, minute, second = (int(part or 0) for part in match.group(1, 3, 4))
    said = _part_of_day(match, hour) + say_time(hour, minute, second)
    return said[:-1] if precedes(match, f"{said[-1]}(?![别配发享击名])") else said


@rule(rf"(1[0-2]|0?[1-9]){_MERIDIEM}")
def hour(match: Match) -> str:
    return _part_of_day(match, int(match[1])) + say_time(int(match[1]))


RULES = [duration, with_primes, with_letters, hundredths, time_of_day, hour]
