import pytest
from hypothesis import given
from hypothesis import strategies as st

from kouji.text.normalization import say_cardinal, say_date, say_digits, say_number, say_time

DIGITS = {**{name: value for value, name in enumerate("零一二三四五六七八九")}, "两": 2}


def value_of(said):
    for name, scale in [("亿", 10**8), ("万", 10**4), ("千", 1000), ("百", 100), ("十", 10)]:
        if name in said:
            count, _, rest = said.rpartition(name)
            return (value_of(count) or 1) * scale + value_of(rest)
    return DIGITS[said[-1]] if said else 0


@given(st.lists(st.sampled_from("0001259"), min_size=1, max_size=16).map("".join).map(int))
def test_a_cardinal_reads_back_as_its_number(number):
    said = say_cardinal(number)
    assert value_of(said) == number
    assert "零零" not in said
    assert number == 0 or not said.endswith("零")


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        (say_cardinal(12200), "一万两千二百"),
        (say_cardinal(2000, liang=False), "二千"),
        (say_cardinal(100010), "十万零一十"),
        (say_number("-4,567.80"), "负四千五百六十七点八零"),
        (say_digits("110", yao=True), "幺幺零"),
        (say_date("2026", 3, 8), "二零二六年三月八日"),
        (say_time(2, 5), "两点零五分"),
    ],
)
def test_verbalisers(said, expected):
    assert said == expected
