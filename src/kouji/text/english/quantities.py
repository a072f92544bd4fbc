"""Money, measures and plain numbers in an English sentence."""

from kouji.text.english.numerals import plural, say_cardinal, say_number, say_ordinal
from kouji.text.normalization.rules import Match, follows, precedes, rule
from kouji.text.normalization.units import any_of


def _names(rows: str) -> dict[str, tuple[str, str]]:
    """From "ft=foot/feet; lb,lbs=pound": each symbol's singular and plural."""
    names: dict[str, tuple[str, str]] = {}
    for row in rows.split(";"):
        symbols, name = row.strip().split("=")
        one, _, several = name.partition("/")
        names |= dict.fromkeys(symbols.split(","), (one, several or f"{one}s"))
    return names


_AMOUNT = r"(?:(?:[1-9]\d{0,2}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|(?<![\w.])\.\d+)"
_CURRENCIES = _names("""
    $=dollar; US$,USD=US dollar; HK$,HKD=Hong Kong dollar; €,EUR=euro; £,GBP=pound;
    ¥,RMB,CNY=yuan/yuan; JP¥,JPY=yen/yen; ₩,KRW=won/won; ₹,INR=rupee
""")
_CENTS = {"dollar": ("cent", "cents"), "euro": ("cent", "cents"), "pound": ("penny", "pence")}
_SCALES = {"k": "thousand", "m": "million", "b": "billion", "t": "trillion"}
_UNITS = _CURRENCIES | _names("""
    %=percent/percent; ¢=cent; km=kilometer; m=meter; cm=centimeter; mm=millimeter; nm=nanometer;
    ft=foot/feet; mi=mile; m²=square meter; km²=square kilometer; m³=cubic meter; L=liter;
    ml,mL=milliliter; kg=kilogram; g=gram; mg=milligram; lb,lbs=pound; oz=ounce; h,hr,hrs=hour;
    min,mins=minute; s,sec=second; ms=millisecond; °=degree; Hz=hertz/hertz;
    °C,℃=degree Celsius/degrees Celsius; °F,℉=degree Fahrenheit/degrees Fahrenheit;
    kHz=kilohertz/kilohertz; MHz=megahertz/megahertz; GHz=gigahertz/gigahertz; dB=decibel; V=volt;
    W=watt; kW=kilowatt; kWh=kilowatt hour; mAh=milliamp hour; kcal=kilocalorie; px=pixel;
    KB,kB=kilobyte; MB=megabyte; GB=gigabyte; TB=terabyte; mph=mile per hour/miles per hour;
    Mbps=megabit per second/megabits per second; Gbps=gigabit per second/gigabits per second;
    fps=frame per second/frames per second; x,×=times/times; k,K=thousand/thousand
""")
_FRACTIONS = {"½": (1, 2), "⅓": (1, 3), "⅔": (2, 3), "¼": (1, 4), "¾": (3, 4)}


def _counted(amount: str, names: tuple[str, str]) -> str:
    return f"{say_number(amount)} {names[amount != '1']}"


def _describes_a_noun(match: Match) -> bool:
    """As in "a $5 bill", where the unit stays singular."""
    return follows(match, r"\b[Aa]n?") and precedes(match, "[a-z]")


@rule(
    rf"({any_of(_CURRENCIES)}) ?({_AMOUNT})(?:[-–]({_AMOUNT}))?"
    r"(?:(?: (thousand|[mb]illion|trillion)|([kKmMBT]|bn))\b)?"
)
def money(match: Match) -> str:
    names, amount, upper, scale = _CURRENCIES[match[1]], match[2], match[3], match[4] or match[5]
    if _describes_a_noun(match):
        names = names[0], names[0]
    if upper or scale:
        amounts = " to ".join(say_number(part) for part in (amount, upper) if part)
        scale = _SCALES[scale[0].lower()] if match[5] else scale
        return " ".join(filter(None, [amounts, scale, names[1]]))
    whole, _, cents = amount.partition(".")
    if len(cents) != 2 or not (small := _CENTS.get(names[0].split()[-1])):
        return _counted(amount, names)
    said = [_counted(whole, names)] if whole.strip("0") else []
    said += [_counted(str(int(cents)), small)] if int(cents) else []
    return " and ".join(said) or _counted("0", names)


@rule(rf"({_AMOUNT}) ?({any_of(_UNITS)})(?:/({any_of(_UNITS)}))?(?![A-Za-z\d'’])")
def measure(match: Match) -> str | None:
    if follows(match, "[A-Za-z]") and match.string[match.start() - 1] != " ":
        return None  # A380s
    if match[2] == "K" and match[1] in ("2", "4", "8"):
        return None  # a screen's resolution
    one, several = _UNITS[match[2]]
    said = _counted(match[1], (one, one if _describes_a_noun(match) else several))
    return f"{said} per {_UNITS[match[3]][0]}" if match[3] else said


@rule(r"(\d{1,3}(?:,\d{3}){1,3}|\d{1,12})(?i:st|nd|rd|th)\b")
def ordinal(match: Match) -> str:
    return say_ordinal(int(match[1].replace(",", "")))


@rule(rf"(?:(\d{{1,3}}) )?(?:([1-9]\d?)/(100|[1-9]\d?)(?![\d/])|([{''.join(_FRACTIONS)}]))")
def fraction(match: Match) -> str:
    above, below = _FRACTIONS.get(match[4]) or (int(match[2]), int(match[3]))
    whole = f"{say_number(match[1])} " if match[1] else ""
    if (above, below) == (24, 7):
        return f"{whole}twenty-four seven"
    if above >= below or (below in (5, 10, 100) and not precedes(match, r"of\b")):
        link = "out of" if above <= below else "over"
        return f"{whole}{say_cardinal(above)} {link} {say_cardinal(below)}"
    part = {2: "half", 4: "quarter"}.get(below) or say_ordinal(below)
    if above == 1:
        return f"{whole}and a {part}" if whole else f"one {part}"
    return f"{whole and f'{whole}and '}{say_cardinal(above)} {plural(part)}"


@rule(_AMOUNT)
def number(match: Match) -> str:
    return say_number(match[0])


RULES = [money, ordinal, measure, fraction]
