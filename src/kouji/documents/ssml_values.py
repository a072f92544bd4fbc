"""What the attributes of SSML mean: lengths of time, prosody, pinyin and kinds of number."""

import math
import re
from collections.abc import Callable, Mapping

from kouji.errors import TextError
from kouji.text.characters import fold
from kouji.text.english.arpabet import parse_arpabet
from kouji.text.lexicon import inline_pinyin
from kouji.text.normalization import say_code, say_date, say_digits, say_number, say_time
from kouji.text.normalization.rules import BREATH
from kouji.text.pinyin import parse_pinyin

_QUANTITY = re.compile(r"([+-]?)(\d{1,9}(?:\.\d{0,9})?|\.\d{1,9}) ?([a-z%]*)", re.ASCII)
_STRENGTHS = {"none": 0, "x-weak": 0.12, "weak": 0.24, "medium": 0.45, "strong": 0.7, "x-strong": 1}
_RATES = {"x-slow": 0.6, "slow": 0.8, "medium": 1, "default": 1, "fast": 1.25, "x-fast": 1.6}
_PITCHES = {"x-low": -4, "low": -2, "medium": 0, "default": 0, "high": 2, "x-high": 4}
_VOLUMES = {"silent": -math.inf, "x-soft": -12, "soft": -6, "medium": 0, "default": 0}
_VOLUMES |= {"loud": 4, "x-loud": 8}
_PINYIN_ALPHABETS = ("py", "pinyin", "x-pinyin", "x-amazon-pinyin", "sapi")

Units = Mapping[str, Callable[[float], float]]


def _measure(name: str, written: str, names: Mapping[str, float], units: Units, like: str) -> float:
    """A named value, or a number in one of `units`. "+20%" is 1.2 times, as "120%" is."""
    value = written.strip().lower()
    if value in names:
        return names[value]
    if (match := _QUANTITY.fullmatch(value)) and match[3] in units:
        number = float(match[1] + match[2])
        if match[3] == "%":
            number = number / 100 + bool(match[1])
        if number > 0 or match[3] in ("st", "db") or (number == 0 and name == "time"):
            return units[match[3]](number)
    raise TextError(f"{name}={written!r} should be like {', '.join([like, *names])}")


def break_seconds(attributes: Mapping[str, str]) -> float:
    if "time" in attributes:
        units: Units = {"s": float, "ms": lambda count: count / 1000}
        return _measure("time", attributes["time"], {}, units, "500ms or 1.5s")
    return _measure("strength", attributes.get("strength", "medium"), _STRENGTHS, {}, "these")


def speed_factor(rate: str) -> float:
    return _measure("rate", rate, _RATES, {"": float, "%": float}, "1.2, 80%, +10%")


def semitones(pitch: str) -> float:
    units: Units = {"st": float, "%": lambda ratio: 12 * math.log2(ratio)}
    return _measure("pitch", pitch, _PITCHES, units, "+2st, -10%")


def decibels(volume: str) -> float:
    units: Units = {"db": float, "%": lambda ratio: 20 * math.log10(ratio)}
    return _measure("volume", volume, _VOLUMES, units, "+6dB, -50%")


def with_pinyin(content: str, pinyin: str, alphabet: str) -> str:
    """`content` with its reading written in, as the front end takes it: 重[chong2]庆[qing4]."""
    if alphabet.lower() in ("x-arpabet", "cmu-arpabet"):
        if not (parse_arpabet(pinyin) and re.fullmatch("[A-Za-z0-9]{2,}", content)):
            raise TextError(f"ph={pinyin!r} must be one English word's phones, such as 'R EH1 D'")
        return f"{content}[{pinyin}]"
    if alphabet.lower() not in _PINYIN_ALPHABETS:
        raise TextError(f"alphabet={alphabet!r} is not supported; use 'pinyin' or 'x-arpabet'")
    if not (syllables := parse_pinyin(re.sub(r"\s+(?=\d)", "", pinyin))):
        raise TextError(f"ph={pinyin!r} is not pinyin with tones, such as 'chong2 qing4'")
    if len(syllables) == len(content) and not content.isascii():
        notes = [f"{one}[{syllable}]" for one, syllable in zip(content, syllables, strict=True)]
    else:
        notes = [f"{content}[{' '.join(syllables)}]"]
    for note in notes:
        if [found.start for found in inline_pinyin(note, fold(note))] != [0]:
            raise TextError(f"ph={pinyin!r} needs one syllable for each character of {content!r}")
    return "".join(notes)


def _number(content: str, _: str) -> str | None:
    return say_number(content) if re.fullmatch(r"[+-]?\d[\d,]*(\.\d+)?", content) else None


def _ordinal(content: str, _: str) -> str | None:
    digits = content.removeprefix("第")
    return "第" + say_number(digits, liang=False) if digits.isdecimal() else None


def _characters(content: str, _: str) -> str:
    spelt = re.sub("[A-Za-z]", lambda letter: f" {letter[0].upper()} ", say_digits(content))
    return spelt.replace("一", "一[yi1]")  # A digit that is named keeps its own tone.


def _telephone(content: str, _: str) -> str | None:
    return say_code(content).replace(BREATH, "、") if re.search(r"\d", content) else None


def _date(content: str, order: str) -> str | None:
    numbers = re.findall(r"\d+", content)
    order = order.lower() or {3: "ymd", 2: "ym", 1: "y"}.get(len(numbers), "")
    if len(numbers) == 1 and order == "ymd" and len(content) == len("20260308"):
        numbers = [content[:4], content[4:6], content[6:]]
    elif order == "ym" and len(numbers) == 2 and len(numbers[0]) <= 2 and int(numbers[0]) <= 12:
        order = "md"
    parts = dict(zip(order, numbers, strict=False))
    if not (len(numbers) == len(order) == len(parts.keys() & set("ymd")) > 0):
        return None
    if re.search(r"[^\d\s年月日号./-]", content) or max(map(len, numbers)) > 4:
        return None
    month, day = (int(parts[part]) if part in parts else None for part in "md")
    in_range = month in (None, *range(1, 13)) and day in (None, *range(1, 32))
    return say_date(parts.get("y"), month, day) if in_range else None


def _time(content: str, _: str) -> str | None:
    match = re.fullmatch(r"([01]?\d|2[0-4])[:：]([0-5]\d)(?:[:：]([0-5]\d))?", content)
    return say_time(*(int(part or 0) for part in match.groups())) if match else None


_KINDS: dict[str, Callable[[str, str], str | None]] = {
    **dict.fromkeys(["cardinal", "number"], _number),
    "ordinal": _ordinal,
    **dict.fromkeys(["digits", "number_digit", "characters", "spell-out"], _characters),
    "telephone": _telephone,
    "date": _date,
    "time": _time,
    # The front end needs no hint to read these.
    **dict.fromkeys(["currency", "fraction", "unit", "measure"], lambda content, _: content),
}


def say_as(content: str, kind: str, layout: str) -> str:
    """`content` in words, read as a `kind` of thing. `layout` is the order of a date: "dmy"."""
    if kind not in _KINDS:
        raise TextError(f"interpret-as={kind!r} should be one of {', '.join(_KINDS)}")
    if (said := _KINDS[kind](fold(content), layout)) is None:
        raise TextError(f"{content!r} cannot be read as {kind} {layout}".rstrip())
    return said
