"""Rules of grammar that decide a polyphone. They are written out in data/contexts.txt."""

import re
import zlib
from collections import defaultdict
from functools import cache

import msgspec

from kouji.text.dictionary import DATA
from kouji.text.patterns import HANZI

_PATTERN = re.compile(r"(!?)(.*?)(?:<([a-z]+)>)?_(?:<([a-z]+)>)?(.*)")


class Rule(msgspec.Struct, frozen=True):
    name: str  # by which the polyphone model knows how far to trust it
    pinyin: str
    before: re.Pattern[str] | None
    after: re.Pattern[str] | None
    tags_before: str  # first letters of the parts of speech allowed; "" for any
    tags_after: str


@cache
def written_rules() -> dict[str, list[tuple[str, str]]]:
    """Each character's (reading, pattern) pairs, in order, with the names in braces expanded."""
    names: dict[str, str] = {}
    rules: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for line in (DATA / "contexts.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("{"):
            name, _, names[name] = line.partition(" = ")
        elif line and not line.startswith("#"):
            heads, patterns = line.split("  ", 1)
            patterns = re.sub(r"\{[a-z]+\}", lambda name: names[name[0]], patterns)
            for character, pinyin in re.findall(r"(\S) ?(·?[a-z]+[1-5])", heads):
                rules[character] += [(pinyin, pattern) for pattern in patterns.split()]
    return dict(rules)


def overruling() -> set[str]:
    """The characters that have a rule which applies even within a settled word."""
    rules = written_rules()
    return {c for c in rules if any(pattern.startswith("!") for _, pattern in rules[c])}


@cache
def rules_for(character: str, settled: bool) -> list[Rule]:
    """The rules that apply within a settled word, or elsewhere; compiled when first needed."""
    rules = []
    for pinyin, pattern in written_rules().get(character, []):
        quick = pattern.replace("[一-鿿]", HANZI).replace("[一-鿿0-9A-Za-z]", r"\w")
        overrules, before, tags_before, tags_after, after = _PATTERN.findall(quick)[0]
        if overrules or not settled:
            ending = re.compile(f"(?:{before})\\Z") if before else None
            opening = re.compile(after) if after else None
            name = f"{zlib.crc32(pattern.encode()):x}"
            rules.append(Rule(name, pinyin, ending, opening, tags_before, tags_after))
    return rules
