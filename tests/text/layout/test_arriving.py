"""However a text is cut into fragments, it is read as it would be whole."""

from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kouji.text import Reader, read

ANSWERS = Path(__file__).with_name("answers.md").read_text("utf-8").split("\n<!-- next -->\n")
PARTS = [
    *"，，。。！？；、：“”…\n\n\n\r *_`~$[]()<>|#!-\\&;:,.?=+{}【】😀",
    *["你好", "银行", "花了", "长", "一", "不", "元", "年", "等于", "3", "35", "00", "3.14", "15%"],
    *["3:2", "**", "~~", "$$", "```", "\n```py\n", "\n- ", "\n> ", "\n1. ", "\n# ", "\n| ", " |\n"],
    *["|---|", "\r\n", "---", "\ntitle: ", "[1]", "[^a]", "](http://a.cn/b,c)", "![", "[hang2]"],
    *["&amp;", "<p>", "</p>", "<br/>", '<img alt="猫，狗">', "<!--", "-->", "<think>", "</think>"],
    *["<sup>2</sup>", "\\(", "\\)", "\\[", "\\]", "x^2", "\\frac{1}{2}", "\\text{米，"],
    *["\\begin{cases}", "\\end{cases}", "The price is", " words. ", "Then"],
    "这一行写得很长很长，一直写到了页面的最右边",
]


def outcome(fragments):
    reader, readings = Reader(), []
    for fragment in fragments:
        reader.feed(fragment)
        readings += reader.pieces(final=False)
    readings += reader.pieces(final=True)
    assert "".join(run.written for run in reader.runs) == "".join(fragments)
    return (
        "".join(reading.text for reading in readings),
        [syllable for reading in readings for syllable in reading.syllables],
        [skipped for reading in readings for skipped in reading.skipped],
        "".join(run.shown for run in reader.runs),
    )


def check(text, cuts):
    whole = read(text)
    by_character = outcome(list(text))
    assert by_character[:3] == (whole.text, whole.syllables, whole.skipped)
    edges = [0, *sorted(cut % len(text) for cut in cuts), len(text)]
    assert outcome([text[start:end] for start, end in pairwise(edges)]) == by_character
    starts = [syllable.start for syllable in whole.syllables]
    assert starts == sorted(starts)
    assert all(0 <= s.start < s.end <= len(text) for s in [*whole.syllables, *whole.skipped])
    assert all(text[s.start : s.end] == s.text for s in whole.skipped)


@settings(max_examples=400)
@given(
    st.lists(st.sampled_from(PARTS), max_size=30).map("".join).filter(str.strip),
    st.lists(st.integers(0, 200), max_size=4),
)
def test_any_jumble_of_markup(text, cuts):
    check(text, cuts)


@pytest.mark.parametrize("answer", ANSWERS, ids=lambda answer: answer[:8])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_chat_models_answers(answer, line_end):
    check(answer.replace("\n", line_end), range(0, len(answer), 7))


@pytest.mark.parametrize(
    "unit", ["我去银行取钱", "共有12345.6元", "hello world ", "好，", "[a", "<a"]
)
def test_long_text_without_a_full_stop(unit):
    check(unit * (700 // len(unit)), [199, 200, 201, 404])


@pytest.mark.parametrize(
    "opening",
    ["你好，", "好。", "好?", "好,", "标题\n", "π是3.14，", "售价$5，", "**注意，", "# 标题，",
     "- 甲，", "| 甲 | 乙 |\n", "见[手册](a.md)，", "解得$x=3$，", "<p>你好，", "Well, ",
     "```\nx\n```\n好，"],
)  # fmt: skip
def test_a_clause_is_read_as_soon_as_it_ends(opening):
    reader = Reader()
    reader.feed(opening)
    early = [s.pinyin for piece in reader.pieces(final=False) for s in piece.syllables]
    assert early == [s.pinyin for s in read(opening).syllables]


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    st.text("你好银行长一不髮著儿５Ａπ²の㐂", min_size=1, max_size=8),
    st.sampled_from(["", *"。！？"]),
)
def test_one_clause_is_read_alike_with_and_without_a_reader(clause, mark):
    whole = read(clause + mark)
    assert outcome([clause + mark])[:3] == (whole.text, whole.syllables, whole.skipped)
