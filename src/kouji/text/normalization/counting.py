"""Whether a number says how many, by the words on either side of it."""

from kouji.text.dictionary import load_dictionary
from kouji.text.normalization.rules import (
    Match,
    after_range,
    before,
    before_range,
    compiled,
    ending,
    follows,
)
from kouji.text.normalization.units import LABELS, MEASURE, NOT_A_MEASURE, RANK, UNIT

_LOOK_AHEAD = 6  # characters, enough to show where the next word ends
_SELDOM_A_MEASURE = "大[学会厦楼]|晚(?![上餐])|期"
_PARTS_OF_A_PLACE = "排座栋幢区组层室号床厅门列行"
_PLACE = rf"[\dA-Z]+(?:号?车厢?|[{_PARTS_OF_A_PLACE}]|单元)"
_BEFORE_A_COUNT = "[有共这那剩差近约每仅]|剩下|至[少多]|最[少多]|[买吃用花换]了"
_NOT_A_THING = "[的了吗呢吧啊和与或跟是就也还在都加减乘除比等到至时后前中里不没可能会要对为胎孩]"
_BEFORE_A_RANK = (
    r"第|[周初高大]|星期|礼拜|排名|No\.|[比乘除加减]|[\d)][-+×÷*/=:：]|[块毛]|\d点"
    r"|(?<![\d一-鿿])-|(?:[到为是在至停温度低]|[今明昨后白]天|夜[间里])-"  # a minus sign
)
_COUNTS_LABELS = "[个张份幅种套道次]"  # 方案2个 is two plans


def opens_with_a_measure(following: str) -> bool:
    """Of the text after a number. The 大 of 大学 and the 对 of 对比 only look like one."""
    if not compiled(f"(?!{NOT_A_MEASURE})(?:{MEASURE})").match(following):
        return bool(compiled(UNIT).match(following))
    # After a numeral, the likeliest words show the difference: 两对/夫妻, but 两/对比.
    cut = load_dictionary().cut(f"两{following[:_LOOK_AHEAD]}")
    if cut.words[0] != "两" or compiled(MEASURE).fullmatch(cut.words[1]):
        return True
    # A noun may still be counted, or hold its own measure word: 2女儿, 2本书.
    return cut.entries[1].tag != "v" and not compiled(_SELDOM_A_MEASURE).match(following)


def is_counted(match: Match) -> bool:
    """Whether a measure word or a unit shows that a number is no code, name or date."""
    following = after_range(match)
    sized = compiled("%|[KMGT]B(?![A-Za-z])").match(following)
    return bool(sized) or opens_with_a_measure(following) or follows(match, "第")


def _is_a_label(match: Match, following: str) -> bool:
    """图2 and 表3-2, but not 代表2人."""
    named = ending(rf"(?:{LABELS}) ?(?:\d+[-.])?").search(before(match))
    if not named or compiled(_COUNTS_LABELS).match(following):
        return False
    word = load_dictionary().cut(before(match).rstrip(" -.0123456789")).words[-1]
    return bool(compiled(f"[如见由从在附]?(?:{LABELS})").fullmatch(word))


def counts_something(match: Match) -> bool:
    """Whether a number says how many, so that 2 is 两 and 一 changes its tone."""
    following = after_range(match)
    if ending(_BEFORE_A_RANK).search(before_range(match)):
        # 加2个 and 比1米 count, while 3加2 and 第2个 do not.
        arithmetic = follows(match, r"\d ?[比乘除加减]")
        if arithmetic or not follows(match, "[比乘除加减高大周]"):
            return False
    if compiled(f"[排栋幢区层组车]{_PLACE}").match(following) or (
        following[:1] in tuple("排座层组床门") and follows(match, rf"(?!\d+[室厅行列]){_PLACE}")
    ):
        return False  # 2排2座
    if follows(match, "[升降跳分连差]了?") and following[:1] in tuple("级期班档"):
        return True
    if follows(match, _BEFORE_A_COUNT) and compiled(f"(?!{RANK}|{_NOT_A_THING})[一-鿿]").match(
        following
    ):
        return True  # whatever the thing is: 剩2菜
    if compiled(RANK).match(following) or (
        following[:1] == "层" and follows(match, "[在到下上楼B]")
    ):
        return False
    return opens_with_a_measure(following) and not _is_a_label(match, following)
