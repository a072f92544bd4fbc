"""Numbers in English words, as Americans say them."""

import re

_SMALL = (  # noqa: SIM905
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
).split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()  # noqa: SIM905
_SCALES = {
    10**12: "trillion", 10**9: "billion", 10**6: "million", 1000: "thousand", 100: "hundred",
}  # fmt: skip
_ORDINALS = {
    "one": "first", "two": "second", "three": "third", "five": "fifth", "eight": "eighth",
    "nine": "ninth", "twelve": "twelfth",
}  # fmt: skip
_MOST_DIGITS = 15


def say_cardinal(number: int) -> str:
    if number < 20:
        return _SMALL[number]
    if number < 100:
        return _TENS[number // 10 - 2] + (f"-{_SMALL[number % 10]}" if number % 10 else "")
    scale = next(scale for scale in _SCALES if number >= scale)
    count, rest = divmod(number, scale)
    return f"{say_cardinal(count)} {_SCALES[scale]}" + (f" {say_cardinal(rest)}" if rest else "")


def say_ordinal(number: int) -> str:
    def ordinal(last: re.Match[str]) -> str:
        return _ORDINALS.get(last[0]) or re.sub("y$", "ie", last[0]) + "th"

    return re.sub("[a-z]+$", ordinal, say_cardinal(number))


def say_digits(digits: str) -> str:
    return " ".join(_SMALL[int(digit)] for digit in digits if digit.isdigit())


def say_number(written: str) -> str:
    """Such as 1,250.75 or .5. One too long to have a name is said digit by digit."""
    whole, _, fraction = written.replace(",", "").partition(".")
    nameless = not 0 < len(whole) <= _MOST_DIGITS or whole[0] == "0"
    said = say_digits(whole) if nameless else say_cardinal(int(whole))
    return f"{said} point {say_digits(fraction)}".strip() if fraction else said


def say_pair(number: int) -> str:
    """The last two digits of a year, a time or a room's number: "oh five", "forty-two"."""
    return f"oh {_SMALL[number]}" if number < 10 else say_cardinal(number)


def say_year(year: int) -> str:
    """In pairs of digits, as "nineteen oh five". Rooms and models are said so too."""
    hundreds, rest = divmod(year, 100)
    if not hundreds or (hundreds % 10 == 0 and rest < 10):
        return say_cardinal(year)
    return f"{say_cardinal(hundreds)} {say_pair(rest) if rest else 'hundred'}"


def plural(words: str) -> str:
    return re.sub("y$", "ie", re.sub("x$", "xe", words)) + "s"
