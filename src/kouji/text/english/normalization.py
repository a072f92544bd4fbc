"""The rules that write out an English sentence's numbers, symbols and abbreviations."""

import re
import unicodedata
from functools import partial

from kouji.text.english import dates, quantities
from kouji.text.english.abbreviations import LEADING, NEW_SENTENCE, NUMBERING, TRAILING
from kouji.text.english.numerals import say_cardinal, say_digits, say_number, say_ordinal, say_year
from kouji.text.normalization import web
from kouji.text.normalization.rules import BREATH, Match, Rule, Say, follows, precedes, rule
from kouji.text.normalization.units import any_of

_ADDRESS_MARKS = {
    ".": "dot", "/": "slash", ":": "colon", "@": "at", "-": "dash", "_": "underscore",
    "?": "question mark", "=": "equals", "&": "and", "#": "hash", "%": "percent", "+": "plus",
    "~": "tilde",
}  # fmt: skip
_SYMBOLS = {
    "&": "and", "@": "at", "%": "percent", "+": "plus", "=": "equals", "×": "times",
    "÷": "divided by", "±": "plus or minus", "≈": "approximately", "≤": "at most", "≥": "at least",
    "≠": "is not equal to", "°": "degrees", "²": "squared", "³": "cubed", "√": "the square root of",
    "∞": "infinity", "§": "section", "©": "copyright", "$": "dollars", "€": "euros", "£": "pounds",
}  # fmt: skip
_BETWEEN_NUMBERS = {
    "-": "to", "–": "to", "~": "to", ":": "to", "x": "by", "*": "times", "/": "slash",
    "<": "is less than", ">": "is greater than", "^": "to the power of",
}  # fmt: skip
_CODE_CUE = r"(?i:\b(?:code|pin|password|zip|extension|ext\.?|call|dial|id|ending in)(?: is|:)?)"
_NEEDS_NO_SPACE = re.compile(r"""^|(?<=[\s(\["'“‘])|(?<=[A-Za-z]-)""")
_STAYS_A_LETTER = re.compile(r"(?!(?<=\d)x\d)[A-Za-z]")
_ROMAN = ["I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII", "XIII", "XIV"]


def _address(match: Match) -> str:
    parts = re.findall("[A-Za-z]+|.", match[0].rstrip("/"))
    return " ".join(_ADDRESS_MARKS.get(part) or say_digits(part) or part for part in parts)


@rule(rf"(?:St|Dr)\b(?:\.(?!{NEW_SENTENCE}))?")
def street(match: Match) -> str | None:
    """Main St. and 5th St., but not St. Louis."""
    named = follows(match, r"\b(?:[A-Z][a-z]+|\d+[a-z]{2})")
    if precedes(match, "[A-Z]") or not named:
        return None
    return "Street" if match[0][0] == "S" else "Drive"


@rule(rf"({any_of(LEADING)})(?:\.(?![A-Za-z]\b)|(?<=Mr|Dr|vs)\b|(?<=Mrs)\b)")
def leading_abbreviation(match: Match) -> str:
    return LEADING[match[1]]


@rule(rf"({any_of(NUMBERING)})\.(?= ?\d)")
def numbering_abbreviation(match: Match) -> str:
    return NUMBERING[match[1]]


@rule(rf"({any_of(TRAILING)})(?:(?=\.{NEW_SENTENCE})|\.|(?<=Ph\.D))")
def trailing_abbreviation(match: Match) -> str | None:
    is_a_name = match[1] == "Jan" and not precedes(match, r"\d")
    return None if is_a_name else TRAILING[match[1]]


@rule(rf"[A-Za-z](?:\.[A-Za-z])+\b(?:\.(?!{NEW_SENTENCE}))?|(?<!['’])[A-HJ-Z]\.(?!{NEW_SENTENCE})")
def dotted_initials(match: Match) -> str:
    return match[0].replace(".", "").upper()


@rule(r"[IVX]{1,4}\b")
def roman_numeral(match: Match) -> str | None:
    if match[0] not in _ROMAN:
        return None
    value = _ROMAN.index(match[0]) + 1
    if follows(match, r"\b(?:War|Chapter|Part|Volume|Act|Phase|Type|Class|Section|Stage)"):
        return say_cardinal(value)
    if len(match[0]) == 1:
        return None
    if follows(match, "Henry|Elizabeth|George|Charles|Edward|Louis|Richard|James|William|Paul"):
        return f"the {say_ordinal(value)}"
    return say_cardinal(value) if follows(match, r"\b[A-Z][a-z]+") else None


def _say_code(code: str) -> str:
    groups = re.findall(r"\d{3,4}(?=(?:\d{4})*\b)|\d{1,4}", code) if len(code) > 6 else [code]
    return f" {BREATH}".join(map(say_digits, groups))


@rule(
    r"(?:\+\d{1,3}[- ]?|1-)?(?:\(\d{3}\) ?|\d{3}[-. ])\d{3,4}[-.]\d{4}(?!\d)"
    r"|\+\d{1,3}(?:[- ]\d{2,11}){2,4}|\d{3}-(?!\d\d00)\d{4}(?![\d-])"
)
def telephone(match: Match) -> str:
    return "plus " * (match[0][0] == "+") + _say_code(match[0])


@rule(r"\d{3,}(?![.,]?\d)")
def code(match: Match) -> str | None:
    """Digits that name something: a code, a room, a flight or a model."""
    digits = match[0]
    lettered = match.string[: match.start()][-1:].isalpha()
    if digits[0] == "0" or follows(match, _CODE_CUE) or (len(digits) > 6 and digits[-3:] != "000"):
        return _say_code(digits)
    if lettered or follows(match, r"(?i:\b(?:room|flight|route|gate|boeing|error))|\b[A-Z]{2,}"):
        return say_year(int(digits)) if len(digits) < 5 else _say_code(digits)
    return None


@rule(r"([Vv](?=\d+\.\d))?(\d{1,4}(?:\.\d{1,5}){2,}|(?<=[Vv])\d{1,4}\.\d{1,4})")
def version(match: Match) -> str:
    return "version " * bool(match[1]) + " point ".join(map(say_number, match[2].split(".")))


@rule(rf"(?<=[\d%]) ?({any_of(_BETWEEN_NUMBERS)}) ?(?=[$€£]?\d)")
def between_numbers(match: Match) -> str | None:
    if match[0] in (": ", " -"):
        return None
    subtracts = match[1] == "-" and precedes(match, r"[\d.]+ ?=")
    return "minus" if subtracts else _BETWEEN_NUMBERS[match[1]]


@rule(r"(?<![\w%-])[-~<>](?=[$€£]?\.?\d)|#(?=\d)|(?<=\b[CF])#|(?<=\d)/(?=[a-z]{2})")
def sign(match: Match) -> str:
    if match[0] == "#":
        return "number" if precedes(match, r"\d") else "sharp"
    return {"-": "minus", "~": "about", "<": "less than", ">": "more than", "/": "per"}[match[0]]


@rule(any_of(_SYMBOLS))
def symbol(match: Match) -> str:
    return _SYMBOLS[match[0]]


@rule("(?<![Α-Ωα-ω])[Α-ΡΣ-Ωα-ρσ-ω](?![Α-Ωά-ώ])")
def greek_letter(match: Match) -> str:
    return unicodedata.name(match[0]).split()[-1].lower().replace("lamda", "lambda")


@rule("[Ⅰ-ⅿ①-⒛₀-₉]")
def other_numeral(match: Match) -> str:
    return say_cardinal(int(unicodedata.numeric(match[0])))


def _set_apart(say: Say, match: Match) -> str | None:
    """With spaces where the words would run into their neighbours: B2B is "B two B"."""
    if (said := say(match)) is None:
        return None
    text, (start, end) = match.string, match.span()
    space_before = not _NEEDS_NO_SPACE.match(text, start)
    space_after = text[end - 1] == " " or bool(_STAYS_A_LETTER.match(text, end))
    return " " * space_before + said + " " * space_after


# The first rule that matches and says something wins.
_RULES = [
    *(Rule(address.pattern, _address) for address in web.RULES),
    street,
    leading_abbreviation,
    numbering_abbreviation,
    telephone,
    *dates.RULES,
    trailing_abbreviation,
    dotted_initials,
    roman_numeral,
    version,
    *quantities.RULES,
    code,
    dates.year,
    quantities.number,
    between_numbers,
    sign,
    symbol,
    greek_letter,
    other_numeral,
]
RULES = [Rule(each.pattern, partial(_set_apart, each.say)) for each in _RULES]
