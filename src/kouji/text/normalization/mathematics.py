"""Powers, factorials, absolute values, remainders and the like."""

import re
import unicodedata
from math import factorial

from kouji.text.characters import SUPERSCRIPTS
from kouji.text.normalization.numerals import say_number
from kouji.text.normalization.rules import Match, follows, is_about, precedes, rule
from kouji.text.normalization.units import UNIT

VARIABLE = "(?<![A-Za-z])[A-Za-z](?![A-Za-z])"
_TERMS = r"[-+\dA-Za-z./ ]{1,16}"
_DOTS = r"(?:[…⋯]{1,2}|\.{3,6}|·{3,6})"
_OPERATORS = {"+": "加", "-": "减", "/": "除以", " ": ""}


def _say_terms(terms: str) -> str:
    """A short sum without brackets, such as -3, 1/2 or n+1."""
    terms = terms.replace("−", "-").strip("(){} ")
    sign = {"-": "负", "+": "正"}.get(terms[:1], "")
    terms = re.sub(r"(\d+)/(\d+)", r"\2分之\1", terms[bool(sign) :])
    terms = re.sub(r"\d+(?:\.\d+)?", lambda number: say_number(number[0], liang=False), terms)
    return sign + "".join(_OPERATORS.get(character, character) for character in terms)


@rule(rf"(?<![A-Za-z])(\d+(?:\.\d+)?)[eE]([-+]?\d{{1,3}})(?!\d|\.\d)(?={UNIT}|[^A-Za-z]|$)")
def scientific_notation(match: Match) -> str | None:
    if (
        "E" in match[0]
        and re.fullmatch(r"\d+E\d+", match[0])
        and follows(match, "[号位室码][是为:：]?")
    ):
        return None
    return f"{say_number(match[1])}乘十的{_say_terms(match[2].lstrip('+'))}次方"


@rule(r"[1-9]\d{2,}(?=(?: ?[-+×÷*] ?[\d.]+){1,8} ?(?:[=≈]|等于))")
def term_of_a_sum(match: Match) -> str | None:
    """In 2025-1990=35 it is an amount, however like a year or a telephone it looks."""
    return None if follows(match, "[A-Za-z]") else say_number(match[0])


@rule("[²³⁴]?[⁺⁻](?![⁰¹²³⁴-⁹ⁿⁱᵃᵇᵏᵐᵗˣʸ])", opens="[²³⁴⁺⁻]")
def charge(match: Match) -> str | None:
    """Ca²⁺."""
    if not follows(match, "[A-Za-z₀-₉]"):
        return None
    sign = "正" if match[0][-1] == "⁺" else "负"
    return sign + (say_number(str(unicodedata.digit(match[0][0]))) + "价" if match[0][1:] else "")


@rule(
    rf" ?(?:\^|(?<=[\da-z)])\*\*(?=-?\d+(?![\d*]))) ?"
    rf"(\({_TERMS}\)|\{{{_TERMS}\}}|[-+]?(?:\d+(?:\.\d+)?|[A-Za-z](?![A-Za-z])))"
    rf"|([{SUPERSCRIPTS}]+)",
    opens=f"[ ^*{SUPERSCRIPTS}]",
)
def power(match: Match) -> str | None:
    if not follows(match, r"[\dA-Za-z)）Α-ω米秒]"):
        return None
    exponent = _say_terms(match[1] or unicodedata.normalize("NFKC", match[2]))
    if exponent and follows(match, "[×*xX] ?10"):
        return f"的{exponent}次方"
    return {"二": "的平方", "三": "的立方", "": None}.get(exponent, f"的{exponent}次方")


@rule("[!！]", opens="[!！]")
def factorial_sign(match: Match) -> str | None:
    """Not an exclamation, nor the != of a program, though 3!=6 is a factorial."""
    if not follows(match, rf"\d|{VARIABLE}|[\da-z][)）]"):
        return None
    if precedes(match, "="):
        sides = re.search(r"(?<!\d)(\d\d?)[!！]= ?(\d{1,20})$", _through_next_number(match))
        holds = sides and factorial(int(sides[1])) == int(sides[2])
        sure = holds or precedes(match, r"= ?\w ?[×*·(]")
    else:
        # No sentence opens with most of these, and few cheer a small number with the rest.
        small = match[0] == "!" and follows(
            match, r"(?<![第\d.])[12]?\d|(?<![A-Za-z])[a-z]|[\da-z]\)"
        )
        sure = (
            precedes(match, r"[×÷/+]|等于|的(?!确)|表示|是多少|读作|[乘除]以")
            or (small and precedes(match, "[是种个和与]"))
            or follows(match, r"[!！][×÷/+(]+[\w()-]+|(?:求|计算)\d+")
        )
    likely = follows(match, "(?<![A-Za-z])[nkm]") or is_about(match, "阶乘|排列|复杂度")
    return "的阶乘" if sure or (match[0] == "!" and likely) else None


def _through_next_number(match: Match) -> str:
    following = re.compile(r"= ?\d*").match(match.string, match.end())
    return match.string[max(match.start() - 3, 0) : following.end() if following else match.end()]


@rule(r"\|([-+\dA-Za-z.]{1,12}|[a-z] [-+] \w{1,3})\|", opens=r"\|")
def absolute_value(match: Match) -> str | None:
    in_a_sum = precedes(match, "[-+=<>≤≥≠]|的值|等于|表示|是") or follows(
        match, "[-+=<>≤≥]|求|计算"
    )
    if not (in_a_sum or is_about(match, "绝对值")) or re.search("[A-Za-z]{3}", match[1]):
        return None
    return _say_terms(match[1]) + ("" if precedes(match, "的绝对值") else "的绝对值")


@rule(rf" ?{_DOTS} ?", opens="[ …⋯.·]")
def dots(match: Match) -> str | None:
    """The remainder in 7÷2=3……1, and the terms left out of 1+2+…+100."""
    if (
        precedes(match, r"\d")
        and is_about(match, "[÷/]|除|商")
        and follows(match, r"(?:[=＝]|等于|得|商[是为]?) ?\d+(?:[(（][一-鿿]{1,2}[)）]|[一-鿿])?")
    ):
        return "余"
    return "点点点" if follows(match, r"\w ?[+×]") and precedes(match, "[+×]") else None


@rule(r"['′]{1,2}(?=\([a-z\d]\)| ?=)", opens="['′]")
def prime(match: Match) -> str | None:
    """f'(x)."""
    return ("撇" if len(match[0]) == 1 else "两撇") if follows(match, VARIABLE) else None


@rule(r" ?/ ?", opens="[ /]")
def division(match: Match) -> str | None:
    """In a formula, as against a choice such as A/B."""
    operand = r"(?<![A-Za-z])[a-zπ](?![A-Za-z])"
    left, right = follows(match, rf"[\d)²³!]|{operand}"), precedes(match, rf"[\d(√]|{operand}")
    formula = is_about(match, "[=≈<>≤≥π√²]|函数|公式|分式|等于")
    formula = formula or follows(match, r"\([\da-z]+ ?[-+] ?[a-z]\)|\(\d*[a-z] ?[-+] ?\d+\)")
    chain = follows(match, r"\d") and precedes(match, r"\d") and not is_about(match, "[=≈]|等于")
    return "除以" if left and right and formula and not chain else None


@rule(r" ?[·⋅∙] ?", opens="[ ·⋅∙]")
def dot_product(match: Match) -> str | None:
    between = follows(match, rf"[\d)²³]|{VARIABLE}") and precedes(match, rf"[\d(]|{VARIABLE}")
    return "乘" if between and is_about(match, "[=≈]|等于|向量") else None


RULES = [charge, power, factorial_sign, absolute_value, dots, prime, division, dot_product]
