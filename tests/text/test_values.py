"""A number keeps its value when it is written out: the words are read back and compared."""

import re
from decimal import Decimal

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from kouji.text import Boundary, read
from kouji.text.normalization.units import UNITS

DIGITS = {**{name: value for value, name in enumerate("零一二三四五六七八九")}, "两": 2, "幺": 1}
SCALES = {"亿": 10**8, "万": 10**4, "千": 1000, "百": 100, "十": 10}
NUMERAL = f"[{''.join(DIGITS)}{''.join(SCALES)}]+(?:点[{''.join(DIGITS)}]+)?"
SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
SYMBOLS_OF_UNITS = [unit for unit in UNITS if "米" not in unit]
BETWEEN = [
    *"→⇒➡←↔↑↓-–—~/\\|:：;,、*×·^_#&@+=<>≈±'\"`!?()[]{}…•°$ \t\n\u3000😀★✓",
    *["->", "=>", "--", "**", "||", "  ", " - ", " / ", "……", "\u2009", " 😀 "],
]

wholes = st.one_of(st.integers(1, 30), st.integers(1, 999), st.sampled_from([100, 200, 1000]))
amounts = st.one_of(
    st.integers(1, 99_999).map(str), st.from_regex(r"[1-9][0-9]{0,2}\.[0-9]?[1-9]", fullmatch=True)
)
frames = st.sampled_from(["{}", "结果是{}。", "他说{}，对吗？", "我们测得 {} 上下"])


def whole_value(said):
    if not SCALES.keys() & set(said):
        return int("".join(str(DIGITS[digit]) for digit in said) or 0)
    name = next(name for name in SCALES if name in said)
    count, _, rest = said.rpartition(name)
    return (whole_value(count) or 1) * SCALES[name] + whole_value(rest)


def value_of(said):
    whole, _, decimals = said.partition("点")
    return Decimal(f"{whole_value(whole)}.{''.join(str(DIGITS[digit]) for digit in decimals)}")


def as_heard(text):
    """The syllables' characters, with a space wherever there is a pause."""
    syllables = read(text).syllables
    return "".join(s.character + " " * (s.boundary > Boundary.WORD) for s in syllables)


@settings(max_examples=600)
@given(wholes, st.sampled_from(BETWEEN), wholes, frames)
def test_two_numbers_never_merge(first, between, second, frame):
    written = f"{first}{between}{second}"
    assume(not re.fullmatch(r"\d\d?·\d\d?", written))  # The name of a day: 9·18 is 九一八.
    heard = as_heard(frame.format(written))
    if re.fullmatch(r"\d{1,3},\d{3}", written):
        expected = [[first * 1000 + second], [first, second]]  # thousands, or a list
    else:
        expected = [[first, second], [second, first]]  # A fraction is said from below.
    heard = re.sub("的平方", "的二次方", heard).replace("的立方", "的三次方").replace("点", " ")
    assert [value_of(numeral) for numeral in re.findall(NUMERAL, heard)] in expected


@settings(max_examples=400)
@given(
    st.sampled_from(["", "-", "−", "－", "+", "±"]),
    amounts,
    st.none() | st.integers(-30, 30).filter(lambda exponent: exponent not in (2, 3)),
    st.sampled_from(["×10{raised}", "×10^{0}", "×10^({0})", "*10^{{{0}}}", "e{0}"]),
    st.sampled_from(["", *SYMBOLS_OF_UNITS]),
    frames,
)
def test_no_sign_exponent_or_unit_vanishes(sign, amount, exponent, notation, unit, frame):
    raised = str(exponent).translate(SUPERSCRIPT)
    power = "" if exponent is None else notation.format(exponent, raised=raised)
    heard = read(frame.format(f"{sign}{amount}{power}{unit}")).text
    name = UNITS.get(unit, "")
    found = re.search(rf"(正负|正|负|零下)?({NUMERAL})(?:乘十的(负?)({NUMERAL})次方)?{name}", heard)
    assert found, heard
    signs = {"": [None], "+": ["正"], "±": ["正负"]}.get(sign, ["负", "零下"])
    assert found[1] in signs
    assert value_of(found[2]) == Decimal(amount)
    assert exponent == (found[4] and value_of(found[4]) * (-1 if found[3] else 1))


@pytest.mark.parametrize("text", ["共3^", "*7号"])
def test_a_symbol_left_out_beside_a_number_is_reported(text):
    (skipped,) = read(text).skipped
    assert skipped.text in "^*"
