"""Whether a bare number names something or is an amount: 返回502 against 花了502."""

import re
from typing import NamedTuple

from kouji.text.normalization.codes import say_code
from kouji.text.normalization.counting import is_counted
from kouji.text.normalization.evidence import Cues, Place, weigh
from kouji.text.normalization.numerals import say_digits
from kouji.text.normalization.rules import Match, precedes, rule


class Kind(NamedTuple):
    """One kind of identifier."""

    shape: str  # a regular expression for its digits
    likelihood: float  # of such digits being one, against their being an amount
    cues: Cues


_USUAL = -1.5  # A cue in the same clause outweighs this, and one in another clause does not.
_MAKERS = (
    "波音|空客|骁龙|麒麟|天玑|[锐速]龙 ?\\d?|酷睿|至强|英伟达"
    "|诺基亚|保时捷|宝马|奔驰|标致|沃尔沃|法拉利|极氪|歼|图-|伊尔-?|安-"
)
_MARKETS = (
    "股|[涨跌][停幅]|[大收领][涨跌]|[高低]开|[开收]盘|[停复]牌|财报|分红|市盈率|基金|ETF|净值|转债|定投"
    "|[持加减建清]仓|[买卖][入出]"
)
_SHARE = r"(?:00|30|60|68|8[37]|1[156]|5[0168])\d(?!000)\d{3}"
_KINDS = [
    Kind(  # HTTP statuses
        r"20[0-6]|30[1-8]|4[01]\d|42[2-9]|50[0-5]",
        _USUAL,
        Cues(
            before="状态码?|返回|响应码?|报错?|HTTP",
            after="错误|报错|异常|页面|重定向|跳转|状态|响应|[A-Z][a-zK]",
            topic="服务[器端]|接口|重试|再试|限流|权限|重定向|鉴权|请求|网[页站关]|页面|浏览器|状态码|报错|(?i:http|nginx|api)",
        ),
    ),
    Kind(  # ports
        r"\d{3,5}", _USUAL, Cues("端口号?|监听在?|(?i:port)", "号?端口", "端口|监听")
    ),
    Kind(  # the ports that programmers know by heart
        "443|1433|1521|3306|3389|5432|6379|8080|8443|8888|9090|9200|27017",
        _USUAL,
        Cues(topic="[A-Za-z]{3}|默认|服务|防火墙|数据库|代理|映射"),
    ),
    Kind(  # rooms
        r"[12]?\d[01][1-9]",
        -2.5,
        Cues("住在?|房间|病房|宿舍|隔壁|对门", "的?(?:住户|业主|房客|客人)"),
    ),
    Kind(  # shares
        _SHARE,
        -0.5,
        Cues("[一-鿿A-Z][(（]", r"\.[A-Z]{2}", _MARKETS),
    ),
    Kind(
        r"[1-7]\d\d(?!000)\d{3}",
        _USUAL,
        Cues("基金|转债|定投的?|赎回|申购|持有|买[了入]", topic=_MARKETS),
    ),
    Kind(r"(?!\d+00)\d{4}", _USUAL, Cues("(?:(?:信用|储蓄|借记|行)卡|[账帐]户)[(（]?")),
    Kind(  # what is known by its number
        r"(?!\d00)\d{3}",
        -2.5,
        Cues(
            before="[国省县]道",
            after="医院|部队|研究所|大[楼厦促]|公司|集团|工[厂程](?!师)|厂|计划|事[件变]|购物|艺术|邮箱",
        ),
    ),
    Kind("360", _USUAL, Cues(after="浏览器|安全|杀毒|卫士|搜索")),
    Kind("52[01]", _USUAL, Cues("[今明昨][天年]", "快乐|[当那]天|礼物", "[表告]白|情人|领证")),
    Kind("163|126", _USUAL, Cues(topic="邮[箱件]")),
    Kind("666|999", _USUAL, Cues("[太真扣]|直呼", "感冒")),
    Kind(_SHARE, -6.5, Cues("^", "[一-鿿]")),  # as the subject of a sentence
    Kind(r"\d{4,5}", -3.0, Cues("港股", r"\.HK")),
    Kind(  # models of things
        r"(?!\d+000)\d{3,5}",
        _USUAL,
        Cues(
            f"{_MAKERS}|型号|机型",
            "型|系列?(?!统|数)|显卡|处理器|芯片|不锈钢|铝合金|锂?电池|纯?银(?![行币两元])|客机|Ti",
            "型号|显卡|处理器",
        ),
    ),
    Kind(  # any other code, away from the word that announces it
        r"(?!\d+000)\d{3,}",
        _USUAL,
        Cues(
            "(?:错误|故障|[退取]出|报错|异常|邀请|兑换|提货|校验)(?:代?码|代号)?|(?i:error|code|errno)",
            "号?(?:错误|报错|故障)|[取提][件货餐票]|核销",
            "[证密号编代件误障]码|[尾编卡账单工学区房]号|邮编|门牌|分机|口令",
        ),
    ),
]
_AMOUNT = Cues(
    before="[¥$€£=+×÷*]|[约共达近仅满省剩差]|超过|[不多少高低大小等]于|[价费额量数值度]|[花赚卖存亏涨跌付]了?|[增减][加少]了?",
    after=r"[=+×÷*]|[多余来]|[~-]\d+ ?[一-鿿]",
    topic="价|[金余总差]额|[费薪钱]|收入|成本|[数销总流]量|[人次总个]数|[上下]限|有效期|长度|频率|并发|耗时|延迟|一共|合计|成交",
)


@rule(r"(\d{3,9})(?:-(\d{1,4})(?![\d.]))?(?!\d|[.,:：/]\d)")
def identifier(match: Match) -> str | None:
    """With a variant after a hyphen, if it is a model: 波音747-400."""
    digits, variant = match.groups()
    if is_counted(match) and not precedes(match, "页面|系列|代[码表]|行情|股[票价]|表示|只是"):
        return None
    place = Place(match.string, *match.span())
    fitting = [kind for kind in _KINDS if re.fullmatch(kind.shape, digits)]
    best = max((kind.likelihood + weigh(kind.cues, place) for kind in fitting), default=0.0)
    if len(digits) > 3 and digits.endswith(("00", "99")):
        best -= 1  # as prices and settings do
    if best <= 0 or best <= weigh(_AMOUNT, place) + _USUAL:
        return None
    if not variant:
        return say_code(digits)
    ranged = len(variant) == len(digits) and variant > digits and "端口" in match.string
    return say_code(digits) + ("到" if ranged else "杠") + say_digits(variant)


RULES = [identifier]
