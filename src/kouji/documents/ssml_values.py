"""What the attributes of SSML mean: lengths of time, prosody, pinyin and kinds of number."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import NamedTuple

from kouji.documents.utterances import Style
from kouji.errors import TextError
from kouji.text.characters import fold
from kouji.text.english import numerals
from kouji.text.english.arpabet import parse_arpabet
from kouji.text.lexicon import inline_pinyin
from kouji.text.normalization import say_code, say_date, say_digits, say_number, say_time
from kouji.text.normalization.numerals import say_count
from kouji.text.normalization.rules import BREATH
from kouji.text.pinyin import parse_pinyin

_QUANTITY = re.compile(r"([+-]?)(\d{1,9}(?:\.\d{0,9})?|\.\d{1,9}) ?([a-z%]*)", re.ASCII)
_STRENGTHS = {"none": 0, "x-weak": 0.12, "weak": 0.24, "medium": 0.45, "strong": 0.7, "x-strong": 1}
_RATES = {"x-slow": 0.6, "slow": 0.8, "medium": 1, "default": 1, "fast": 1.25, "x-fast": 1.6}
_PITCHES = {"x-low": -4, "low": -2, "medium": 0, "default": 0, "high": 2, "x-high": 4}
_VOLUMES = {"silent": -math.inf, "x-soft": -12, "soft": -6, "medium": 0, "default": 0}
_VOLUMES |= {"loud": 4, "x-loud": 8}
_TIME = re.compile(r"(?i)([01]?\d|2[0-4])[:：]([0-5]\d)(?:[:：]([0-5]\d))?(?: ?([ap])\.?m\.?)?")
_PINYIN_ALPHABETS = ("py", "pinyin", "x-pinyin", "x-amazon-pinyin", "sapi")
# Level: a factor of speed, and dB.
_EMPHASES = {"none": (1, 0), "reduced": (1.05, -3), "moderate": (0.92, 2), "strong": (0.85, 4)}


class _Quantity(NamedTuple):
    number: float
    unit: str | None  # None if it is no quantity at all
    signed: bool

    @property
    def change(self) -> float:
        """A percentage as a factor: 20% is 1.2."""
        return 1 + self.number / 100


def _quantity(written: str) -> _Quantity:
    match = _QUANTITY.fullmatch(written.strip().lower())
    if not match:
        return _Quantity(0, None, False)
    return _Quantity(float(match[1] + match[2]), match[3], bool(match[1]))


def _named[Value](name: str, written: str, names: Mapping[str, Value], like: str) -> Value:
    if (value := names.get(written.strip().lower())) is None:
        raise TextError(f"{name}={written!r} should be like {', '.join([like, *names])}")
    return value


def break_seconds(attributes: Mapping[str, str]) -> float:
    if "time" not in attributes:
        return _named("strength", attributes.get("strength", "medium"), _STRENGTHS, "these")
    number, unit, _ = _quantity(attributes["time"])
    if (unit in ("s", "ms") and number > 0) or (unit in ("s", "ms", "") and number == 0):
        return number / 1000 if unit == "ms" else number
    return _named("time", attributes["time"], {}, "500ms or 1.5s")


def with_prosody(style: Style, attributes: Mapping[str, str], for_azure: bool) -> Style:
    """To Azure a rate or volume of 20% is a fifth more; to the standard it is a fifth."""
    speed = _speed_factor(attributes.get("rate", "default"), for_azure)
    volume = _decibels(attributes.get("volume", "default"), for_azure)
    style = replace(style, speed=style.speed * speed, volume=style.volume + volume)
    written = attributes.get("pitch", "default")
    pitch = _quantity(written)
    if pitch.unit == "hz" and (pitch.signed or not pitch.number):
        return replace(style, added_hertz=style.added_hertz + pitch.number)
    if pitch.unit == "hz":
        return replace(style, pitch=0.0, base_hertz=pitch.number, added_hertz=0.0)
    if pitch.unit == "st" or (pitch.unit == "" and not pitch.number):
        return replace(style, pitch=style.pitch + pitch.number)
    if pitch.unit == "%" and pitch.change > 0:
        return replace(style, pitch=style.pitch + 12 * math.log2(pitch.change))
    semitones = _named("pitch", written, _PITCHES, "+2st, -10%, +20Hz")
    return replace(style, pitch=style.pitch + semitones)


def with_emphasis(style: Style, attributes: Mapping[str, str]) -> Style:
    speed, volume = _named("level", attributes.get("level", "moderate"), _EMPHASES, "these")
    return replace(style, speed=style.speed * speed, volume=style.volume + volume)


def _share(percentage: _Quantity, for_azure: bool) -> float:
    relative = percentage.signed or for_azure or not percentage.number
    return percentage.change if relative else percentage.number / 100


def _speed_factor(written: str, for_azure: bool) -> float:
    rate = _quantity(written)
    if rate.unit == "%" and _share(rate, for_azure) > 0:
        return _share(rate, for_azure)
    if rate.unit == "" and rate.number >= 0:
        return rate.number or 1
    return _named("rate", written, _RATES, "1.2, 80%, +10%")


def _decibels(written: str, for_azure: bool) -> float:
    volume = _quantity(written)
    if volume.unit == "db":
        return volume.number
    if volume.unit == "%":
        share = _share(volume, for_azure)
    elif volume.unit == "":  # on a scale whose usual level is 100
        share = volume.change if volume.signed else volume.number / 100
    else:
        return _named("volume", written, _VOLUMES, "+6dB, -50%")
    return 20 * math.log10(share) if share > 0 else -math.inf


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
    if not (match := _TIME.fullmatch(content)):
        return None
    hour, minute, second = (int(part or 0) for part in match.groups()[:3])
    if match[4] and hour <= 12:
        hour = hour % 12 + 12 * (match[4] in "pP")
    return say_time(hour, minute, second)


def _duration(content: str, units: str) -> str | None:
    counts = content.replace("：", ":").split(":")
    units = units.lower() or "hms"[: len(counts)]
    if (
        len(counts) != len(units)
        or units not in "hms"
        or not re.fullmatch(r"[\d:：]{1,12}", content)
    ):
        return None
    names = {"h": "小时", "m": "分", "s": "秒"}
    parts = [(int(count or 0), names[unit]) for count, unit in zip(counts, units, strict=True)]
    return "".join(say_count(str(count)) + name for count, name in parts if count) or "零秒"


def _as_it_is(content: str, _: str) -> str:
    return content


_KINDS: dict[str, Callable[[str, str], str | None]] = {
    **dict.fromkeys(["cardinal", "number"], _number),
    "ordinal": _ordinal,
    **dict.fromkeys(["digits", "number_digit", "characters", "spell-out"], _characters),
    **dict.fromkeys(["alphanumeric", "verbatim"], _characters),
    "telephone": _telephone,
    "date": _date,
    "time": _time,
    "duration": _duration,
    # The front end needs no hint to read these.
    **dict.fromkeys(["currency", "fraction", "unit", "measure", "address", "name"], _as_it_is),
}


def _in_english(content: str, kind: str) -> str:
    """Dates, times and amounts are left as they are, since English has its own rules for them."""
    if _KINDS[kind] in (_characters, _telephone):
        spelt = re.sub(r"[A-Za-z]", lambda letter: f" {letter[0].upper()} ", content)
        return re.sub(r"\d+", lambda digits: f" {numerals.say_digits(digits[0])} ", spelt)
    if kind == "ordinal" and re.fullmatch(r"\d{1,9}", content):
        return numerals.say_ordinal(int(content))
    if _KINDS[kind] is _number and re.fullmatch(r"\d[\d,]*(\.\d+)?", content):
        return numerals.say_number(content)
    return content


def say_as(content: str, kind: str, layout: str, in_english: bool) -> str:
    """`content` in words, read as a `kind` of thing. `layout` is the order of a date: "dmy"."""
    if kind not in _KINDS:
        raise TextError(f"interpret-as={kind!r} should be one of {', '.join(_KINDS)}")
    if in_english and kind != "duration":
        return _in_english(fold(content), kind)
    if (said := _KINDS[kind](fold(content), layout)) is None:
        raise TextError(f"{content!r} cannot be read as {kind} {layout}".rstrip())
    return said
