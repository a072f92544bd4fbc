"""Dates, years and times of day in an English sentence."""

import re

from kouji.text.english.abbreviations import NEW_SENTENCE
from kouji.text.english.numerals import plural, say_cardinal, say_ordinal, say_pair, say_year
from kouji.text.normalization.rules import Match, follows, precedes, rule

_MONTHS = (  # noqa: SIM905
    "January February March April May June July August September October November December"
).split()
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)}|(?:Sept|{'|'.join(m[:3] for m in _MONTHS)})\b\.?)"
_DAY = r"(?P<day>3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?\b(?![.,:]\d)"
_YEAR = r"(?:1[1-9]|20)\d\d"
_YEAR_CUE = r"(?i:\b(?:in|since|until|till|year|circa|during|early|late|before|after))"
_HALF_OF_DAY = rf"(?P<half>[AaPp])(?:[Mm]\b|\.[Mm]\b(?:\.(?!{NEW_SENTENCE}))?)"


def _month(match: Match) -> str:
    return next(month for month in _MONTHS if month[:3] == match["month"][:3])


def _date(year: str, month: str, day: str) -> str | None:
    if not (1 <= int(month) <= 12 and 1 <= int(day) <= 31):
        return None
    return f"{_MONTHS[int(month) - 1]} {say_ordinal(int(day))}, {say_year(int(year))}"


@rule(r"(\d{4})([-/])(\d\d?)\2(\d\d?)(?!\d)")
def year_first(match: Match) -> str | None:
    return _date(match[1], match[3], match[4])


@rule(r"(\d\d?)/(\d\d?)/(\d{4}|\d\d)(?!\d)")
def year_last(match: Match) -> str | None:
    """The month is first, as Americans write it, unless it cannot be."""
    return _date(match[3], match[1], match[2]) or _date(match[3], match[2], match[1])


@rule(rf"{_MONTH}(?= \d)")
def month_name(match: Match) -> str | None:
    return None if match[0] in _MONTHS else _month(match)


@rule(rf"{_DAY} (?:of )?{_MONTH}(?! \d\d?\b)(?![a-z])")
def day_and_month(match: Match) -> str:
    article = "" if follows(match, r"\b[Tt]he") else "the "
    return f"{article}{say_ordinal(int(match['day']))} of {_month(match)}"


@rule(_DAY)
def day_after_its_month(match: Match) -> str | None:
    dated = follows(match, rf"\b{_MONTH}(?: \d\d? ?[-–])?")
    return say_ordinal(int(match["day"])) if dated else None


@rule(rf"(\d\d?)(?:[:.]([0-5]\d))? ?{_HALF_OF_DAY}")
def time_with_half_of_day(match: Match) -> str:
    minutes = f" {say_pair(int(match[2]))}" if int(match[2] or 0) else ""
    return f"{say_cardinal(int(match[1]))}{minutes} {match['half'].upper()}M"


@rule(r"(2[0-4]|[01]?\d):([0-5]\d)(?::([0-5]\d))?(?!\d)")
def time(match: Match) -> str:
    hours, minutes, seconds = (int(part or 0) for part in match.groups())
    on_the_hour = "o'clock" if 1 <= hours <= 12 else "hundred"
    said = f"{say_cardinal(hours)} {say_pair(minutes) if minutes else on_the_hour}"
    return said + (f" and {say_cardinal(seconds)} second{'s' * (seconds > 1)}" if seconds else "")


@rule(rf"(?:({_YEAR})|['’]?([1-9]0))['’]?s\b")
def decade(match: Match) -> str | None:
    if match[2] and not follows(match, r"\b(?:the|his|her|my|your|their|early|mid-?|late|and|or)"):
        return None  # 30s is also half a minute.
    return plural(say_year(int(match[1] or match[2])))


@rule(rf"{_YEAR}(?![\d%]|[.,]\d)")
def year(match: Match) -> str | None:
    """Four digits are a year unless they count something."""
    counts = precedes(match, r"people|men|women|children|feet|(?!was|has|is|as)[a-z]+s\b")
    certain = follows(match, rf"{_YEAR_CUE}|{_MONTH}(?: \d\d?(?:[a-z]{{2}})?,?)?")
    amount = follows(match, "[=+*×]|(?:is|about|than|costs?)") and not re.match("19|20", match[0])
    return say_year(int(match[0])) if certain or not (counts or amount) else None


RULES = [
    year_first,
    year_last,
    month_name,
    day_and_month,
    time_with_half_of_day,
    time,
    day_after_its_month,
    decade,
]
