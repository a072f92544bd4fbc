"""What two numbers with a mark between them are: 3/15, 3-15, 3:15 and 3.15.

Their shape says which senses are possible and how likely, and the sentence then decides. Pairs in
a row, such as 21-15、18-21 or 10/1-10/7, are decided together.
"""

import re
from enum import IntEnum, auto
from functools import lru_cache
from math import gcd
from typing import NamedTuple

from kouji.text.dictionary import load_dictionary
from kouji.text.normalization.evidence import BESIDE, Cues, Place, likeliest
from kouji.text.normalization.rules import DASH, PART_OF_DAY, WEEKDAY, Match, compiled, ending
from kouji.text.normalization.units import MEASURE, NOT_A_MEASURE, TEMPERATURE, UNIT


class Sense(IntEnum):  # A plain Enum is slow to hash.
    DECIMAL = auto()
    DATE = auto()
    TIME = auto()  # of day
    DURATION = auto()
    SCORE = auto()  # or ratio
    RANGE = auto()
    DIFFERENCE = auto()
    FRACTION = auto()
    RATING = auto()  # so many out of so many
    LABEL = auto()  # 图3-1
    LIST = auto()  # two values side by side


class Pair(NamedTuple):
    left: str
    mark: str
    right: str


_SIDE = r"\d{1,16}(?:\.\d+)?"
_PAIRS = {
    ".": r"(\d{1,2})(\.)(\d{1,2})",
    ":": rf"({_SIDE}) ?(:) ?({_SIDE})",
    "/": rf"({_SIDE}) ?(/) ?({_SIDE})",
    "-": rf"({_SIDE}) ?(-) ?({_SIDE})",
}
_PLAIN_MARKS = str.maketrans("：∶⁄", "::/")
_IN_A_ROW = rf"(?:\(\d+\))?(?: ?(?:[、,，和及到至/]|{DASH}) ?| )"  # a tie-break may follow: 7-6(5)
_RUN_REACH = 80  # characters on either side

_COUNTED = rf"(?!{NOT_A_MEASURE}|晚上|晚\d\d?[点:：])(?:{MEASURE}|{UNIT}|[%‰])"
_TIME_OF_DAY = f"{PART_OF_DAY}|[早晚]"
_EVENT = (
    "开[学业幕售抢奖工播赛课班会始]|放假|[上下]线|上[映市架班课]|发[货售布车放薪]|截[止稿]|出发|到[期货账]"
    "|生效|结束|举[行办]|考试|入[住职学]|离[店职]|退房|返[程校]|报[到名]|预售|还款|扣款|交[稿付房]|停[水电课运]|下单|买的"
    "|复[工课诊]|面试|答辩|体检|闭[馆店幕]|毕业|首[发映播]|恢复|送达|过期|失效|启[程动用]|施行|实施|搬家"
)
_TICKET = "(?:活动|会议|[机车门]?票|航班|高铁|火车|酒店|房间|课|考试|订单)"
_CONTEST = (
    "比分|[比决联球]赛|[首次末二三四五胜]局|[首次末胜]盘|[半全主客]场|回合|加时|点球|队(?![员伍列长])|出局|[女男][排足篮单双]"
    "|国[足乒]|对手|[胜赢输]|不敌|告负|惜败|领先|落后|夺冠|晋级|逆转|扳[平回]|战[平成罢]|比[例率值]|之比|配比|稀释|勾?兑"
    "|模型|车模|手办|等比|还原|复刻|坡度|画幅"
)
_CUES = {
    Sense.DECIMAL: Cues(
        before="[A-Za-z¥$€£=+×÷*≈<>]|版本|[评得均]分|约|等于|值|率|数|价格?|视力|绩点|[升降涨跌][级]?[到至]",
        after=f"{_COUNTED}|[=+×÷*<>]|版|级|起(?![执实施生正，])|[A-Za-z]",
        topic="版本|升级|更新|系统|评分|指数|平均|数值|小数|浓度|系数|支持",
    ),
    Sense.DATE: Cues(
        before=f"[日展假档会]期|时间|生日|截[止至]到?|[定将已拟]于|[定约]在|[改延迟][到至在]|有效期[至到]?|[今明昨]天|[今明去]年|{WEEKDAY}[(（]?",
        after=rf"[日号](?![元线码楼])|[(（]?{WEEKDAY}|[当那]天|期间|起|为止|[一-鿿]{{2}}节(?![奏省约点])|的{_TICKET}|{_TIME_OF_DAY}|\d\d?[:：]\d\d"
        f"|(?:[之以]?[前后]|起|正式|就|才|要|再|统一|准时)*(?:{_EVENT})",
        topic=f"{_EVENT}|日期|活动|假期|会议|航班|[机车门]票|账单|预[约订计]|安排|[推延][迟期]|改[到期]|请假|出差|全场|大促",
    ),
    Sense.TIME: Cues(
        before=f"{_TIME_OF_DAY}|时间|[今明昨后每]天|[日号]|{WEEKDAY}|[可所]以|(?<![大小等高低])于|在",
        after="[开出起到结关准整]|[公发]布|[之以]?[前后]|左右|[AaPp]\\.?[Mm]",
        topic=f"{_TIME_OF_DAY}|[今明昨后每]天|闹钟|营业|直播|几点|现在",
    ),
    Sense.DURATION: Cues(
        before="[用耗历]时|(?<![校部市局组家队班])长[度达]?(?:只有|约)?|成绩|[纪记]录|配速|[倒]?计时|还剩下?|剩余(?:时间)?"
        "|[跑游][出进了]|[播快][放进]到|[跳拖拉]到|通话|持续|PB|[全半]马|圈速",
        after="处|的?(?:成绩|配速|视频|音频|录音|片段|位置)|完赛|冲线",
        topic="[这那首]歌|全曲|[副主]歌|[前间]奏|时长|歌曲|曲子|视频|音频|录音|语音|进度条|马拉松|[全半]马|配速|[百千]米|[自蛙蝶仰]由?泳|[纪记]录|成绩",
    ),
    Sense.SCORE: Cues(
        before="(?:比分|比例|比率|比值|之比|配比|比例尺|赔率|得分|战绩)[^，。,;；]{0,5}|比|屏幕|[和与][水油醋糖米]"
        "|(?<![可所])以|按照?|[战打踢扳追改写]成|[胜负]|[半全]场|[首次末一二三四五][局盘节]",
        after="(?!负责|输[入液])(?:的?(?:比分|比例|优势|战绩)|分?[战打踢扳追][胜平成]|[获险大完力小惜告不绝轻][胜负败敌克杀取]"
        "|击败|领先|落后|淘汰|逆转|横扫|拿下|取胜|[胜负赢输])",
        topic=_CONTEST,
    ),
    Sense.RANGE: Cues(
        before="[第从约]|大[约概]|范围|区间|介于|[气温]温|温度|尺[码寸]",
        after=f"(?!分?[战获])(?:{_COUNTED}|[月日号时楼级题课℃°A-Za-z]|之间|不等)",
    ),
    Sense.DIFFERENCE: Cues(
        before=r"(?<![年期届])满|[=+×÷*]|计算|算一[下算]",
        after=r"[-+×÷*/()\d. a-z²]*(?:[=≈<>]|等于|得多少|得几|是多少)"
        "|元?的?(?:优惠|满减|[神消费]*券)",
        topic="券|满减|凑单",
    ),
    Sense.FRACTION: Cues(
        before="占[比到]?|约|近|超过|不[到足]|剩下?|有|[少多加减的]|(?<![得考打给订买])了|概率|分数|等于|[=+×÷*]",
        after=f"(?![日号]|{TEMPERATURE}){_COUNTED}|[=+×÷*]|的(?!{_EVENT}|{_TICKET})|[处拍]|[大小茶汤][勺匙]|决赛",
        topic="分[数子母]|[约通]分|比例|概率|几分之",
    ),
    Sense.RATING: Cues(before="[评打得]分|[评星]级|指数|[打给考得]了?", after="[分星](?![钟之])"),
    Sense.LABEL: Cues(
        before="[图表式例第][(（]?|[习例]题|练习|附[录件]|[编型序房牌]号|房间|门牌|[车座床]位|[路街巷弄]",
        after="室|班|题|单元|号[房门]",
    ),
    Sense.LIST: Cues(
        before="血压[^，。]{0,4}|[尺号][码寸]|规格|型号|视力|可选|进度|血量|生命值|经验值?|耐久度?",
        after="mmHg|毫米汞柱|[GT]B?(?![A-Za-z])|[号路]线?(?=[^，。])|[A-Z]\\d|两[种款个档]|[Vv伏]|Hz",
        topic="血压|轮胎",
    ),
}
# Only a forecast writes a range with a slash.
_SLASH_CUES = _CUES | {Sense.RANGE: Cues("[气温]温 ?-?|温度 ?-?", f"{TEMPERATURE}|[度°]")}
_BEFORE_A_DAY = r"[我你他她咱]们?[是在]?|预计|计划|打算|准备|\d[./]\d\d?[一-鿿]{1,4}[，、]"
_VERBS_OF_AMOUNTS = r"[是有为比加减乘除升降涨跌增变占]|[等大小]于|表示|到\d"


def _is_date(pair: Pair) -> bool:
    left, _, right = pair
    whole = left.isdigit() and right.isdigit() and len(left) < 3 and len(right) < 3
    return whole and 1 <= int(left) <= 12 and 1 <= int(right) <= 31


def _colon_shapes(pair: Pair) -> dict[Sense, float]:
    left, _, right = pair
    shapes = {}
    if left.isdigit() and re.fullmatch(r"[0-5]\d(?:\.\d+)?", right):
        if int(left) <= 24 and len(left) < 3 and right.isdigit():
            shapes[Sense.TIME] = 2.0 if right[1] in "05" else 1.0
        shapes[Sense.DURATION] = 0.5 if int(left) < 7 else -0.5
    padded = re.match(r"0\d", left) or re.match(r"0\d", right)
    return shapes if shapes and padded else shapes | {Sense.SCORE: 0.0}


def _slash_shapes(pair: Pair) -> dict[Sense, float]:
    left, _, right = pair
    shapes = {Sense.LIST: -0.5, Sense.RANGE: -1.0}
    if left.isdigit() and right.isdigit() and int(right):
        usual = int(left) < int(right) <= 10 and gcd(int(left), int(right)) == 1
        shapes[Sense.FRACTION] = 2.0 if usual else 0.0
        if (left, right) == ("24", "7") or int(left) > max(int(right), 31):
            shapes[Sense.FRACTION] = -1.0
    if right in ("5", "5.0", "10", "100", "120", "150") and float(left) <= float(right):
        shapes[Sense.RATING] = -1.0 if left.isdigit() else 0.0
    if _is_date(pair):
        padded = "0" in (left[0], right[0])
        shapes[Sense.DATE] = 3.5 if padded else 0.5 if int(right) > max(int(left), 16) else -0.25
    return shapes


def _dash_shapes(pair: Pair) -> dict[Sense, float]:
    left, _, right = pair
    rising = float(left) < float(right)
    discount = len(left) > 2 and left[-1] in "09"
    flat = re.fullmatch(r"[12]?\d-\d\d?0[1-9]", f"{left}-{right}")
    shapes = {
        Sense.RANGE: 0.0 if rising else -2.5,
        Sense.DIFFERENCE: -2.5 if rising else -0.75 if discount else -1.75,
        Sense.LABEL: 0.5 if flat else -1.5,
        Sense.LIST: -1.4,
    }
    if left.isdigit() and right.isdigit() and max(int(left), int(right)) < 200:
        shapes[Sense.SCORE] = -1.25 if rising else -1.0
    if _is_date(pair):
        shapes[Sense.DATE] = 3.5 if left[0] == "0" or right[0] == "0" else -4.25 if rising else -2.0
    return shapes


def _point_shapes(pair: Pair) -> dict[Sense, float]:
    if not _is_date(pair):
        return {Sense.DECIMAL: 0.0}
    for_shopping = (pair.left, pair.right) in (("6", "18"), ("11", "11"), ("12", "12"))
    padded = pair.left[0] == "0"
    return {Sense.DECIMAL: 0.0, Sense.DATE: 3.0 if padded else -1.5 if for_shopping else -3.5}


_SHAPES = {":": _colon_shapes, "/": _slash_shapes, "-": _dash_shapes, ".": _point_shapes}


def _says_when(place: Place) -> bool:
    """Between who and a verb, it can hardly be an amount: 我12.25回国."""
    after = place.after
    if not (after and ending(_BEFORE_A_DAY).search(place.before)):
        return False
    dictionary = load_dictionary()
    verb = "v" in (dictionary.cut(after).entries[0].tag[0], dictionary.entry(after[0]).tag[0])
    return verb and not compiled(_VERBS_OF_AMOUNTS).match(after)


@lru_cache(maxsize=8)
def _runs(mark: str) -> re.Pattern[str]:
    pair = re.sub(r"\((?!\?)", "(?:", _PAIRS[mark])
    return re.compile(rf"(?<![\d.]){pair}(?:{_IN_A_ROW}{pair}(?!\d))*")


@lru_cache(maxsize=1)  # Several rules in turn ask about the same pair.
def sense_at(text: str, position: int) -> Sense | None:
    """The sense of the pair that covers text[position], which is its mark; None if no pair does."""
    offset = max(position - _RUN_REACH, 0)
    text, position = text[offset : position + _RUN_REACH].translate(_PLAIN_MARKS), position - offset
    mark = text[position]
    run = next((run for run in _runs(mark).finditer(text) if run.end() > position), None)
    if not run or run.start() > position:
        return None
    found = list(compiled(_PAIRS[mark]).finditer(text, *run.span()))
    each = [_SHAPES[mark](Pair(*pair.groups())) for pair in found]
    # In a row, a sense must suit every pair, and is as likely as its worst fit.
    shapes = {s: min(e[s] for e in each) for s in each[0] if all(s in e for e in each)}
    if not shapes:
        own = next((pair for pair in found if pair.end() > position), found[-1])
        run, shapes = own, each[found.index(own)]
    elif mark in "/." and Sense.DATE in shapes and re.search(f"{DASH}|[到至]", run[0]):
        shapes[Sense.DATE] += 2.0 if mark == "/" else 1.5
    place = Place(text, *run.span())
    if Sense.DATE in shapes and mark != "-" and _says_when(place):
        shapes[Sense.DATE] += BESIDE
    return likeliest(shapes, _SLASH_CUES if mark == "/" else _CUES, place)


def sense_of(match: Match) -> Sense | None:
    """The sense of the pair whose mark is the group named "mark"."""
    return sense_at(match.string, match.start("mark"))
