"""LaTeX to the words that a teacher would say, by way of MathML."""

import html
import re
import unicodedata
from collections.abc import Callable, Iterator
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

from kouji.text.normalization import say_number
from kouji.text.normalization.units import name_table

_OPERATORS = name_table("""
    +=加 −,-=减 ×,·,⋅,*,∗=乘 ÷,/=除以 ±=加减 ∓=减加 :=比 mod=模 ≠=不等于 ≈=约等于 ≡=恒等于
    <=小于 >=大于 ≤,⩽=小于等于 ≥,⩾=大于等于 ≪=远小于 ≫=远大于 ∝=正比于 ~,∼=相似于 ≅=全等于
    →,⟶=得到 ⇒,⟹=推出 ⇔,⟺=等价于 ∈=属于 ∉=不属于 ⊂,⊆=包含于 ⊃,⊇=包含 ∪=并 ∩=交
    ⊥,⟂=垂直于 ∥=平行于 ∀=任意 ∃=存在 ¬=非 ∧=且 ∨=或 ∵=因为 ∴=所以
""") | {"=": "等于", ",": "、", ";": "；"}
_SIGNS = {"减": "负", "加": "正", "加减": "正负"}
_NAMES = name_table("""
    ∞=无穷 ∅=空集 ∂=偏 ∇=梯度 ∠=角 △=三角形 ⊙=圆 !=的阶乘 ′=撇 ″=两撇 …=点点点 ⋯=点点点
    sin=正弦 cos=余弦 tan=正切 cot=余切 log=log ln=自然对数 max=最大值 min=最小值 det=行列式
    ℝ=实数集 ℤ=整数集 ℕ=自然数集 ℚ=有理数集 ℂ=复数集
""")
_BIG_OPERATORS = name_table("∑=求和 ∏=连乘 ∫=积分 ∬=二重积分 ∮=环路积分 lim=求极限")
_POWERS = {"2": "的平方", "3": "的立方", "T": "的转置", "⊤": "的转置", "*": "星", "∗": "星"}
_ACCENTS = {"→": "向量{}", "―": "{}拔", "¯": "{}拔", "^": "{}帽", "˙": "{}点"}
_RAISED = str.maketrans("0123456789+−n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿ")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_FIRST_TONE_ONE = re.compile("一(?![百千万亿])")
# The front end reads these from what stands round them: 3$\times$4, m$^2$, 2$\sim$5.
_NEEDS_ITS_NEIGHBOURS = re.compile("[×→~∼°℃%⁰¹²³⁴-⁹⁻ⁿ₀-₉]+")
_DEFINES_MACROS = re.compile(r"\\(?:def|let|(?:re)?new\w+|Declare\w+)\b")  # which may never end
_TIDYING: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    (r"\^\s*(?:\\circ|\{\s*\\circ\s*\})\s*(?:\\(?:text|mathrm)\{\s*C\}|C)", r"\\text{℃}"),
    (r"\^\s*(?:\\circ|\{\s*\\circ\s*\})|\\degree|°", r"\\text{°}"),
    (r"(?<=\d)(?:\{,\}|\\,)(?=\d{3}(?!\d))|(?<!\\)&|\\(?:tag|label)\{[^}]*\}", ""),
    (r"\\?%", r"\\text{％}"),  # The parser takes % for a comment, even in text.
    (r"\\mathrm\{([A-Za-z/]+)(\^[23])?\}", r"\\text{\1}\2"),
    (r"(?<![\d,.(\[{])\d{1,3}(?:,\d{3})+(?![\d,)\]])", lambda number: number[0].replace(",", "")),
    (r"(?<=\d)(?:\s|\\[, ])*\\Omega\b", r"\\text{Ω}"),
    (r"\\ce\b", ""),
]


class _Kind(Enum):
    NUMBER = auto()  # still in digits
    OPERATOR = auto()
    TEXT = auto()  # words or a unit, for the front end to read together with a number
    FRACTION = auto()
    ROOT = auto()
    OTHER = auto()


class _Term(NamedTuple):
    kind: _Kind
    said: str
    shown: str


_EDGE = _Term(_Kind.OPERATOR, "", "")


def read_formula(latex: str) -> tuple[str, str] | None:
    """What is said for a formula and how it looks on one line, or None if it cannot be parsed."""
    if _DEFINES_MACROS.search(latex):
        return None
    for pattern, replacement in _TIDYING:
        latex = re.sub(pattern, replacement, latex)
    try:
        terms = list(_terms(convert_to_element(latex)))
    except Exception:  # The parser's errors share no narrower base.
        return None
    shown = _shown(terms)
    if [term.kind for term in terms] == [_Kind.NUMBER] or _NEEDS_ITS_NEIGHBOURS.fullmatch(shown):
        return shown, shown
    return re.sub("、+(?=[、；]|$)", "", _said(terms)), shown


def _terms(node: Element) -> Iterator[_Term]:
    """A node as a row of terms. Only fractions, roots and scripts nest."""
    text = html.unescape(node.text or "").replace("\xa0", " ").replace("％", "%")
    parts = [list(_terms(child)) for child in node]
    match node.tag, parts:
        case "mn", _ if re.fullmatch(r"\d*\.?\d+", text, re.ASCII):
            yield _Term(_Kind.NUMBER, text, text)
        case "mtext", _:
            yield _Term(_Kind.TEXT, text.strip(), text)
        case "mi" | "mo" | "mn", _ if text:
            yield _symbol(text, upright=node.get("mathvariant") == "normal")
        case "mspace", _ if node.get("linebreak") or node.get("width") in ("1em", "2em"):
            yield _Term(_Kind.OPERATOR, "；", " ")
        case "mfrac", [top, bottom] if node.get("linethickness") == "0":
            yield _Term(_Kind.OTHER, f"{_said(top)}选{_said(bottom)}", _shown([*top, *bottom], ","))
        case "mfrac", [top, bottom]:
            said = f"{_said(bottom)}分之{_said(top)}" + "、" * _is_sum(top)
            yield _Term(_Kind.FRACTION, said, f"{_grouped(top)}/{_grouped(bottom)}")
        case "msqrt", _:
            yield _root([term for part in parts for term in part], [])
        case "mroot", [radicand, index]:
            yield _root(radicand, index)
        case "msub" | "munder", [base, below]:
            yield from _scripted(base, below, [])
        case "mover", [base, [accent]] if accent.shown in _ACCENTS:
            yield _Term(_Kind.OTHER, _ACCENTS[accent.shown].format(_said(base)), _shown(base))
        case "msup" | "mover", [base, above]:
            yield from _scripted(base, [], above)
        case "msubsup" | "munderover", [base, below, above]:
            yield from _scripted(base, below, above)
        case "mphantom", _:
            pass
        case _:
            for part in parts:
                yield from part
            if node.tag == "mtr":
                yield _Term(_Kind.OPERATOR, "；", "; ")


def _symbol(text: str, upright: bool) -> _Term:
    if text in _OPERATORS:
        return _Term(_Kind.OPERATOR, _OPERATORS[text], text)
    if name := _NAMES.get(text) or _BIG_OPERATORS.get(text):
        return _Term(_Kind.OTHER, name, text)
    plain = unicodedata.normalize("NFKC", text).lstrip("\\")  # Bold and script letters too.
    if upright or plain >= "一":
        return _Term(_Kind.TEXT, plain, plain)
    # Spaces keep a product such as mc from being read as a word.
    return _Term(_Kind.OTHER, f" {plain} " if plain.isalpha() else plain, plain)


def _root(radicand: list[_Term], index: list[_Term]) -> _Term:
    name = f"{_said(index)}次根号" if index else "根号"
    said = f"{name}下{_said(radicand)}、" if _is_sum(radicand) else name + _said(radicand)
    return _Term(_Kind.ROOT, said, f"{_shown(index).translate(_RAISED)}√{_grouped(radicand)}")


def _scripted(base: list[_Term], below: list[_Term], above: list[_Term]) -> Iterator[_Term]:
    under, over, written = _said(below), _said(above), _shown(above)
    shown = _script(below, _LOWERED, "_") + _script(above, _RAISED, "^")
    name = _shown(base)
    if name in _BIG_OPERATORS:
        limits = f"从{under}到{over}" if above else under
        yield _Term(_Kind.OPERATOR, f"{limits}{_BIG_OPERATORS[name]}、", name + shown)
        return
    if name == "log" and below:
        yield _Term(_Kind.OPERATOR, f"以{under}为[wei2]底的对数、", name + shown)
        return
    if [term.kind for term in base] == [_Kind.OPERATOR]:  # the conditions of a reaction
        yield _Term(_Kind.OPERATOR, f"、{under}{over}、{base[0].said}", name)
        return
    yield from base
    if base and base[-1].kind == _Kind.TEXT and name.isascii() and written in ("2", "3"):
        over = written.translate(_RAISED)  # cm²
    elif above and below and name in ("C", "A"):  # combinations and arrangements
        over = "、" + over
    elif above and written not in ("′", "″"):
        over = _POWERS.get(written) or f"的{over}次方"
    yield _Term(_Kind.OTHER, "下标" * _is_sum(below) + under + over, shown)


def _script(terms: list[_Term], small: dict[int, int], mark: str) -> str:
    shown = _shown(terms)
    fits = all(ord(character) in small or character in "′″" for character in shown)
    return shown.translate(small) if fits else mark + _grouped(terms)


def _is_sum(terms: list[_Term]) -> bool:
    return any(term.said in _SIGNS for term in terms[1:])


def _shown(terms: list[_Term], between: str = "") -> str:
    return between.join(
        " " + term.shown
        if before.kind == _Kind.NUMBER and term.kind == _Kind.FRACTION
        else term.shown
        for before, term in pairwise([_EDGE, *terms])
    )


def _grouped(terms: list[_Term]) -> str:
    simple = len(terms) == 1 and terms[0].kind != _Kind.FRACTION
    return _shown(terms) if simple else f"({_shown(terms)})"


def _said(terms: list[_Term]) -> str:
    words = list(map(_words, [_EDGE, *terms], terms, [*terms[1:], _EDGE], strict=False))
    _say_brackets(terms, words)
    return re.sub(r"(?<![A-Za-z ]) +| +(?![A-Za-z ])|(?<= ) ", "", "".join(words))


def _words(before: _Term, term: _Term, after: _Term) -> str:
    """A term as it is said between its neighbours."""
    opens = before.kind == _Kind.OPERATOR or before.shown in "([{"
    if term.said in _SIGNS and opens:
        return _SIGNS[term.said]
    if term.shown == "→" and before.kind == _Kind.OTHER and before.shown.islower():
        return "趋于"
    if term.said == "相似于" and after.kind == _Kind.NUMBER:
        return "到"
    if before.kind == _Kind.NUMBER and term.kind == _Kind.ROOT:
        return "倍" + term.said
    if before.kind == _Kind.NUMBER and term.kind == _Kind.FRACTION:
        return ("又" if re.fullmatch(r"\d+/\d+", term.shown) else "乘") + term.said
    if term.kind not in (_Kind.NUMBER, _Kind.FRACTION):
        return term.said
    said = term.said
    if term.kind == _Kind.NUMBER and after.kind != _Kind.TEXT:
        said = _FIRST_TONE_ONE.sub("一[yi1]", say_number(said, liang=False))
    # Two numbers side by side must not be heard as one.
    return "、" + said if before.shown[-1:].isdigit() and not opens else said


def _say_brackets(terms: list[_Term], words: list[str]) -> None:
    """Brackets are named only round a sum, where they matter, and bars as an absolute value."""
    opened: list[int] = []
    for index, term in enumerate(terms):
        in_bars = opened and terms[opened[-1]].shown == "|"
        if in_bars and term.shown in (")", "]"):  # P(A|B)
            opened.pop()
        if in_bars and term.shown == "|":
            words[opened.pop()], words[index] = "", "的绝对值"
        elif term.shown in ("(", "[", "|"):
            opened.append(index)
        elif term.shown in (")", "]") and opened:
            start = opened.pop()
            inside = terms[start + 1 : index]
            if not any(each.shown == "," for each in inside):
                words[start] = words[index] = "括号" if _is_sum(inside) else " "
