"""Tones as they are spoken: repeated verbs, 一, 不, and third tones in a row."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from kouji.text.dictionary import NOT_A_WORD, load_dictionary
from kouji.text.normalization.units import LABELS, MEASURE
from kouji.text.patterns import Pattern
from kouji.text.reading import Boundary, Syllable

_DIGIT = "[零〇一二三四五六七八九幺]"
# Where 一 is a digit or an ordinal, or closes a word, and so keeps its first tone.
_PLAIN_YI = Pattern(
    "(?<=[第十零〇一初统唯惟])一|(?<=星期|礼拜|分之)一"
    "|(?<=[二三四五六七八九])一(?![百千万亿起定样直般共下些])|(?<=[百千万])一(?=十)"
    f"|一(?=点?{_DIGIT}(?<!点一))"  # 一九四八, 一点五, but not 一点一滴
    f"|一(?=[加减乘除]以?{_DIGIT})|(?<={_DIGIT}[加减乘比])一(?![百千万亿])"
    "|(?<=月)一(?=[日号])|一(?=[月级期](?!一)|[号楼审]|单元|路公交|班(?![人车飞])|年级|等[奖功])"
    "|^一(?=是)|一(?=队[和与对])|一(?=线城|季度|把手|战(?![成到])|[哥姐]|环路|中(?![午年]))"
    f"|一(?=[和与及或的]|[到至比](?:{_DIGIT}|[十两百]))|(?<=从)一(?=[数加写排念]到|开始[数编计])"
    "|(?<=[数说独以举杀挂闻])一(?=[数不无]二|[当知]十|反三|儆百|漏万)"
)
# After these, 一 says which one, unless it counts something or begins a word of its own.
_LABELLED_YI = Pattern(f"(?:{LABELS}|[等大小]于|[乘除]以)一")
_ENDS_A_LABEL = Pattern("[是为更最不没也可能有在里比已]|所[示列]")
_COUNTED_OR_AT_ONCE = Pattern(
    "(?!所[示列]|里|成[本功]|更|支持|包[含括]|分[为析别]|重)"
    f"(?:{MEASURE}|[下些共起直定样般切旦会])|.{{1,4}}[就便]"
)
# A word such as 这一 or 每一 only seems to end in 一: the measure word is still to come.
_BEFORE_A_COUNT = "这那哪每另上下前后同有某又再是了的任好就只看想"
_NO_QUESTION = Pattern("(?<=不.)|(?<=一[动眨瞬])|(?<=[爱似半].)不(?=[理懂笑生熟])")
_YI_OR_BU = re.compile("[一不]")
_THIRDS = re.compile("3(?:5?3)+")  # perhaps with an erhua between them
_VERB_TWICE = re.compile(r"(.)\1")
_ALSO_VERBS = "等比量数点尝"  # which the dictionary files under another part of speech
_NO_VERBS_TWICE = "整可统活死通框习融弯窝哗鼓安维断"  # 整整 and 统统 are words of their own
# Their weak second syllable was a third tone, but no longer changes the first.
_STAY_LOW = "姐奶婶嫂姥宝痒耳马"


def _in_tone(pinyin: str, tone: int) -> str:
    return f"{pinyin[:-1]}{tone}"


def _is_verb(character: str) -> bool:
    tag = load_dictionary().entry(character).tag
    return tag[0] == "v" or character in _ALSO_VERBS


def _is_a_label(phrase: list[Syllable], text: str, index: int) -> bool:
    """图一 and 方案一更好, but not 问题一解决就走 or 代表一个人."""
    if not any(found.end() == index + 1 for found in _LABELLED_YI.finditer(text)):
        return False
    if _COUNTED_OR_AT_ONCE.match(text, index + 1):
        return False
    return bool(phrase[index].boundary or _ENDS_A_LABEL.match(text, index + 1))


def _tone_of_yi(phrase: list[Syllable], text: str, index: int) -> int:
    if index + 1 == len(phrase) or _PLAIN_YI.match(text, index) or _is_a_label(phrase, text, index):
        return 1
    before, after = text[index - 1 : index], text[index + 1]
    if before == after and _is_verb(after) and text[index - 2 : index - 1] != "一":
        return 5  # 看一看, but not 一步一步
    closes_a_word = index and phrase[index].boundary and not phrase[index - 1].boundary
    if closes_a_word and before not in _BEFORE_A_COUNT:
        return 1
    return 2 if phrase[index + 1].citation[-1] == "4" else 4


def _tone_of_bu(phrase: list[Syllable], text: str, index: int) -> int:
    if index + 1 == len(phrase):
        return 4
    if text[index - 1 : index] == text[index + 1] != "不" and not _NO_QUESTION.match(text, index):
        return 5  # 好不好, but not 不管不管 or 一动不动
    return 2 if phrase[index + 1].citation[-1] == "4" else 4


def _lighten_repeated_verbs(phrase: list[Syllable], text: str, fixed: set[int]) -> None:
    """试试, 尝尝: the second is weak. Not across words, as in 开会/会议, nor in 说说笑笑."""
    for twice in _VERB_TWICE.finditer(text):
        index = twice.start()
        first, second = phrase[index : index + 2]
        alone = (not index or phrase[index - 1].boundary) and second.boundary
        tag = load_dictionary().entry(twice[0]).tag
        verb = (
            tag[0] in "vnxl"
            and tag != "nr"
            and twice[1] not in _NO_VERBS_TWICE
            and _is_verb(twice[1])
            and first.citation == second.citation
        )
        if alone and verb and id(second) not in fixed:
            second.pinyin = _in_tone(second.pinyin, 5)


def _raise_before_third(
    first: Syllable, second: Syllable, fixed: set[int], even_if_raised: bool = False
) -> None:
    if first.pinyin[-1] != "3" or second.citation[-1] != "3" or id(first) in fixed:
        return
    weakened = second.pinyin[-1] == "5" and first.character not in _STAY_LOW
    if second.pinyin[-1] == "3" or weakened or (even_if_raised and second.pinyin[-1] == "2"):
        first.pinyin = _in_tone(first.pinyin, 2)


def _pairs_in_word(word: list[Syllable]) -> list[tuple[Syllable, Syllable]]:
    """Neighbouring syllables, the most tightly bound first."""
    pairs = list(pairwise(word))
    if len(word) == 3:
        head, tail = (load_dictionary().entry(a.character + b.character).cost for a, b in pairs)
        prefixed = word[0].character in "小老好很总" and tail < NOT_A_WORD.cost
        return pairs[::-1] if prefixed or head == NOT_A_WORD.cost > tail else pairs
    return pairs[::2] + pairs[1::2]


def _words_in_phrases(syllables: list[Syllable]) -> Iterator[list[list[Syllable]]]:
    """The words between pauses, without any erhua."""
    phrase: list[list[Syllable]] = [[]]
    for syllable in syllables:
        if syllable.pinyin != "r5":
            phrase[-1].append(syllable)
        if syllable.boundary > Boundary.WORD:
            yield list(filter(None, phrase))
            phrase = [[]]
        elif syllable.boundary:
            phrase.append([])
    yield list(filter(None, phrase))


def _apply_third_tone_sandhi(words: list[list[Syllable]], fixed: set[int]) -> None:
    """From the inside out, so that 展览/馆 is 2-2-3 while 小/老虎 and 我/很/好 are 3-2-3."""
    for word in words:
        if len(word) > 1:
            for first, second in _pairs_in_word(word):
                _raise_before_third(first, second, fixed)
    for later, earlier in pairwise(reversed(words)):
        # Fluent speakers run on into a word of one syllable that is itself raised: 给/我/买.
        runs_on = len(later) == 1 and (len(earlier) > 1 or later[0].character not in "很好挺")
        _raise_before_third(earlier[-1], later[0], fixed, even_if_raised=runs_on)


def _change_words(phrase: list[Syllable], text: str, fixed: set[int]) -> None:
    _lighten_repeated_verbs(phrase, text, fixed)
    for found in _YI_OR_BU.finditer(text):
        syllable = phrase[found.start()]
        if syllable.pinyin in ("yi1", "bu4") and id(syllable) not in fixed:
            tone_of = _tone_of_yi if found[0] == "一" else _tone_of_bu
            syllable.pinyin = _in_tone(syllable.pinyin, tone_of(phrase, text, found.start()))


def apply_sandhi(syllables: list[Syllable], unchanging: Iterable[Syllable] = ()) -> None:
    """Change each syllable's `pinyin` to suit its neighbours. No change reaches over a pause."""
    fixed, word = set(map(id, unchanging)), Boundary.WORD
    text = "".join([syllable.character[0] for syllable in syllables])
    if "一" in text or "不" in text or _VERB_TWICE.search(text):
        pauses = [end for end, syllable in enumerate(syllables, 1) if syllable.boundary > word]
        for start, end in pairwise([0, *pauses, len(syllables)]):
            _change_words(syllables[start:end], text[start:end], fixed)
    for thirds in _THIRDS.finditer("".join([syllable.citation[-1] for syllable in syllables])):
        start, end = thirds.span()  # widened to whole words
        while start and not syllables[start - 1].boundary:
            start -= 1
        while end < len(syllables) and not syllables[end - 1].boundary:
            end += 1
        for words in _words_in_phrases(syllables[start:end]):
            _apply_third_tone_sandhi(words, fixed)
