"""Rules of grammar that decide a polyphone. They are written out in data/contexts.txt."""

import re
import zlib
from collections import defaultdict
from functools import cache
from typing import NamedTuple

from kouji.text.dictionary import DATA

REACH = 12  # characters on either side that a rule can see

# Python takes a millisecond to compile each [一-鿿], and no time over this.
_HANZI = r"[^\W\x00-\xff]"
_PATTERN = re.compile(r"(!?)(.*?)(?:<([a-z]+)>)?_(?:<([a-z]+)>)?(.*)")


class Rule(NamedTuple):
    name: str  # by which the polyphone model knows how far to trust it
    pinyin: str
    before: re.Pattern[str]
    after: re.Pattern[str]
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


@cache
def rules_for(character: str, settled: bool) -> list[Rule]:
    """The rules that apply within a settled word, or elsewhere; compiled when first needed."""
    rules = []
    for pinyin, pattern in written_rules().get(character, []):
        quick = pattern.replace("[一-鿿]", _HANZI).replace("[一-鿿0-9A-Za-z]", r"\w")
        overrules, before, tags_before, tags_after, after = _PATTERN.findall(quick)[0]
        if overrules or not settled:
            ending = re.compile(f"(?:{before})\\Z")
            name = f"{zlib.crc32(pattern.encode()):x}"
            rules.append(Rule(name, pinyin, ending, re.compile(after), tags_before, tags_after))
    return rules


def first_match(
    rules: list[Rule], text: str, index: int, tag_before: str, tag_after: str
) -> Rule | None:
    """The first rule that matches at text[index].

    A tag is that of the neighbouring word, or "-" where the character's own word goes on.
    """
    for rule in rules:
        _, _, before, after, tags_before, tags_after = rule
        if (
            after.match(text, index + 1)
            and (not tags_before or tag_before[0] in tags_before)
            and (not tags_after or tag_after[0] in tags_after)
            and before.search(text, max(index - REACH, 0), index)
        ):
            return rule
    return None
