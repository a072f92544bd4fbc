"""Model-labelled cases: what is left of a document once its layout has gone."""

import textwrap
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kouji.text import read
from kouji.text.layout import Layout

HERE = Path(__file__).parent
REPORTED = [row.split("\t") for row in (HERE / "reported.tsv").read_text("utf-8").splitlines()[1:]]


def runs(text):
    layout = Layout()
    layout.feed(text)
    return list(layout.runs(final=True))


def plain(text):
    return "".join(run.said for run in runs(text))


def words(text):
    return "".join(filter(str.isalnum, read(text).text))


@pytest.mark.parametrize(("kind", "text", "accepted"), REPORTED)
def test_reported_faults(kind, text, accepted):
    assert words(text.replace("\\n", "\n")).upper() in accepted.split("|")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("**注意：**这里有***2***个，*斜体，两句*和__20__%", "注意：这里有2个，斜体，两句和20%"),
        ("**2028年，新馆**开放，==重点==", "2028年，新馆开放，重点"),
        ("**代码**：```py\n1\n```\n的确存在[1]，在[1,2]上", "代码：\n的确存在，在[1,2]上"),
        ("仓库里还剩3\n60箱。", "仓库里还剩360箱。"),
        ("~~199~~99元", "199，99元"),
        ("## 标题 ##\n标题\n===\n* * *\n> > [!TIP]\n> 甲", "标题\n标题\n\n\n\n甲"),
        ("1. **甲**\n   + -5℃\n* [ ] 乙", "1. 甲\n-5℃\n乙"),
        ("| 甲 | 2 |\n|:-|-:|\n|3|`a|b`|\n\n|x|=3", "甲，2\n\n3，a|b\n\n|x|=3"),
        ("甲 | 乙\n--- | ---\n1 | 2", "甲 | 乙\n\n1，2"),
        ('[![图，一](a.png)](http://a.cn/(b) "题")和<https://a.cn>', "图，一和https://a.cn"),
        ("见[手册][doc]。\n[doc]: https://a.cn", "见手册。\n"),
        ("用`**a**`和``$b$``，\\*不\\*是&amp;lt;", "用**a**和$b$，*不*是&lt;"),
        ("<UL><li>3个</li></UL><td>1</td><td>2</td>", "\n\n3个\n\n1，2，"),
        ('5m<sup>2</sup>H<sub>2</sub>O<img src="a" alt="猫&amp;狗">', "5m²H2O猫&狗"),
        ("<ruby>行<rp>(</rp><rt>háng</rt><rp>)</rp></ruby>", "行(háng)"),
        ("3$\\times$4，5 m$^2$，设 $2$ 个", "3×4，5 m²，设2个"),
        ("气温-\n5℃，生于19\r\n98年，重70\n公斤。", "气温-5℃，生于1998年，重70公斤。"),
    ],
)
def test_markup_goes(text, expected):
    assert plain(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "2*3*4=24，2**3，2 * 3 * 4，a*b*c，S=长*宽*高，2米*3米*4米，按*键或*号",
        "尾号****8890，账户*3629和*1234，138****1234，已向***4567发送，卡号**1234",
        "$5和$10，$5 - $10，$5-$10，US$300，5$和6$，$HOME/$USER",
        "a_b_c，^_^，____，3~5天，7~~9天，好的~~谢谢，a==b，C:\\times\\alpha.txt",
        "a<b，b>c，a<b and c>d，List<String>，使用<div>标签，<script>是脚本，A&B;C&notes;",
        "范围是[120,150]，区间[1,2]，a[1]，国发[2020]5号，按[1]键\n[1] 张三\n【2】李四",
        "重庆[chong2 qing4]，行[hang2](a.b)，[微笑](开心)，a[i](x)",
        ">3岁\n-5℃\n#1\n#话题#\n|x|+|y|=3\n    他说。\n1. 甲\n2) 乙",
        "100\n200\n300",
        "我今年25\n3年前来到北京。\n得分为85\n2024年入学。",
        "床前明月光，\n疑是地上霜。",
        "订单已发货，快递单号见下方，请注意查收短信通知\n顺丰速运，预计明天送达",
        "第二步：点击账户，然后选择安全中心里面的修改密码\n第三步：输入新密码。",
    ],
)
def test_plain_text_stays_as_it_was(text):
    assert plain(text) == text
    assert read(text) == read(text, layout=False)


@pytest.mark.parametrize(
    "left_out",
    [
        "\n```python\nprint('好')\n\n# 注释\n```",
        "\n````md\n```\n好\n```\n````",
        "```sh\nls\n```",
        "\n~~~js\n好\n~~~",
        "<!-- 注，\n释 -->",
        "<think>\n想。\n</think>",
        '<SCRIPT type="a">好</SCRIPT>',
        *["[1]", "[2][3]", "[4-6]", "[1,2]", "【3】", "[^a]", "[citation:3]", "【4:0†source】"],
        *["[1](http://a.cn)", "<sup>1</sup>", "$x^$", "$\\def\\a{\\a\\a}\\a$"],
    ],
)
def test_what_is_left_out_is_reported(left_out):
    reading = read(f"甲{left_out}\n乙")
    assert [s.character for s in reading.syllables] == ["甲", "乙"]
    assert [s.text for s in reading.skipped] == [left_out.lstrip()]


def test_front_matter_and_an_unclosed_fence_are_reported():
    reading = read("---\ntitle: 题\n---\n甲\n```\n乙")
    assert [s.text for s in reading.skipped] == ["---\ntitle: 题\n---", "```\n乙"]


@pytest.mark.parametrize(
    ("latex", "said", "shown"),
    [
        (r"\frac{1}{2}+2\frac34", "二分之一加二又四分之三", "1/2+2 3/4"),
        (r"\frac{-b\pm\sqrt{b^2-4}}{2a}", "二a分之负b加减根号下b的平方减四", "(−b±√(b²−4))/(2a)"),
        (r"3\sqrt{2}\neq\sqrt[3]{8}", "三倍根号二不等于三次根号八", "3√2≠³√8"),
        (r"1.5\times10^{-3}\le 2^n", "一点五乘十的负三次方小于等于二的n次方", "1.5×10⁻³≤2ⁿ"),
        (r"\alpha+\beta=\pi", "阿尔法加贝塔等于派", "α+β=π"),
        (r"(a+b)^2>|x-1|", "括号a加b括号的平方大于x减一的绝对值", "(a+b)²>|x−1|"),
        (r"x_1\in[0,1]", "x一属于零一", "x₁∈[0,1]"),
        (r"25\%\approx 16,289", "百分之二十五约等于一万六千二百八十九", "25%≈16289"),
        (r"5\,\text{cm}^2", "五平方厘米", "5cm²"),
        (r"\angle A=30^\circ", "角A等于三十度", "∠A=30°"),
        (r"\sum_{i=1}^n i", "从i等于一到n求和i", "∑_(i=1)ⁿi"),
        (r"\lim_{x\to0}\sin x", "x趋于零求极限正弦x", "lim_(x→0)sinx"),
        (r"\log_2 8", "以二为底的对数八", "log₂8"),
        (r"面积=长\times宽", "面积等于长乘宽", "面积=长×宽"),
    ],
)
@pytest.mark.parametrize("delimited", ["${}$", "$$\n{}\n$$", "\\({}\\)", "\\[ {} \\]"])
def test_formulas(latex, said, shown, delimited):
    text = delimited.format(latex)
    assert words(text) == said
    assert "".join(run.shown for run in runs(text)) == shown


def test_a_one_in_a_formula_keeps_its_tone():
    assert [s.pinyin for s in read("$1+1$").syllables] == ["yi1", "jia1", "yi1"]


def test_spans_are_places_in_the_document():
    text = "# 涨**15**%&#x4e86;[图](a.b)$x^2$😀"
    spans = [(s.character, text[s.start : s.end]) for s in read(text).syllables]
    assert [written for _, written in spans[:8]] == ["涨", *["15**%"] * 5, "&#x4e86;", "图"]
    assert spans[-1] == ("方", "$x^2$")
    assert [(s.text, s.start) for s in read(text).skipped] == [("😀", len(text) - 1)]


@given(st.integers(18, 40))
def test_a_paragraph_reads_the_same_at_any_margin(margin):
    paragraph = (
        "据统计，今年前三季度全国居民人均可支配收入为30941元比上年同期名义增长5.2%"
        "扣除价格因素实际增长4.9%其中农村居民收入的增长连续12个季度快于城镇。"
    )
    lines, line = [], ""
    for character in paragraph:
        line += character
        if len(line) + len(line.encode()) >= 4 * margin:
            lines, line = [*lines, line], ""
    assert plain("\n".join([*lines, line])).rstrip() == paragraph


def test_english_is_unwrapped_between_words():
    paragraph = (
        "It was built in 1931 by 300 men, and for 40 years no tower in the world was taller."
    )
    assert plain(textwrap.fill(paragraph, 44)) == paragraph


def test_layout_can_be_turned_off(kouji_command):
    assert "amp" in read("&amp;", layout=False).text
    assert "amp" in kouji_command("read", "好&amp;", "--plain")[1].splitlines()[0]
    assert "amp" not in kouji_command("read", "好&amp;")[1].splitlines()[0]
