"""A polyphone in its sentence, and the evidence there is for each of its readings."""

import re
from bisect import bisect
from collections.abc import Iterator
from itertools import compress, count
from typing import NamedTuple

import msgspec

from kouji.text.contexts import Rule, rules_for
from kouji.text.dictionary import NOT_A_WORD, SETTLED, UNSTRESSED, Cut, Dictionary

ALONE = "alone"  # the standing of a character that is a word by itself
CLOSE_MARGIN = 28  # quarters of a nat; a worse way of cutting the text is no rival

_IN_FOREIGN_NAMES = frozenset("斯尔克特拉德尼里罗卡布夫维纳姆奥瓦伊洛巴托莱蒂兹诺弗埃亚鲁塔普·")
_PLACE_ENDING = re.compile(".?(?:[镇乡村县市省州郡府河江溪山站寺庙]|街道|社区)")
_CONVERSATION = re.compile("[我你您咱吗呢吧啊呀啦]")
_RULE_REACH = 12  # characters that a rule can look back
_SHORTEST_FORMAL = 14  # characters in the sentence


class Rival(msgspec.Struct, frozen=True, gc=False):
    """The likeliest other way to cut a word and its neighbours: 拉/着/手 for 拉/着手."""

    margin: int  # how much less likely it is, in quarters of a nat
    cut: int  # where it parts the word
    reading: str  # that it gives the character; "" if that then stands alone


class Watched(NamedTuple):
    """Where to stop and look at a reading."""

    characters: frozenset[str]
    in_settled_words: frozenset[str]  # those of them that any settled word may have wrong
    settled_words: frozenset[str] = frozenset()  # that may have any of them wrong


class Site(msgspec.Struct, frozen=True, gc=False):
    """A character in its word and sentence."""

    character: str
    text: str
    position: int  # in `text`
    offset: int  # in `word`
    word: str
    word_before: str
    word_after: str
    listed: str  # the dictionary's reading of it in this word
    standing: str  # what vouches for that reading

    def pairs(self) -> tuple[str, str]:
        """The character with each of its neighbours."""
        text, position = self.text, self.position
        return text[position - 1 : position + 1], text[position : position + 2]


def sites(text: str, cut: Cut, watched: Watched) -> Iterator[Site]:
    """The watched places in a text."""
    anywhere, in_settled_words, settled_words = watched
    words = cut.words
    for position in compress(count(), map(anywhere.__contains__, text)):
        index = bisect(cut.ends, position)
        character, word, end = text[position], words[index], cut.ends[index]
        standing = cut.entries[index].source if len(word) > 1 else ALONE
        if standing != SETTLED or character in in_settled_words or word in settled_words:
            before = words[index - 1] if index else ""
            after = words[index + 1] if end < len(text) else ""
            offset, listed = position + len(word) - end, cut.readings[position].lstrip(UNSTRESSED)
            yield Site(character, text, position, offset, word, before, after, listed, standing)


def rival_of(site: Site, dictionary: Dictionary) -> Rival | None:
    """The best cut beside the character, where each part may join the word next to it."""

    def cost(word: str) -> int:
        entry = dictionary.entry(word)
        return entry.cost * (len(word) if entry is NOT_A_WORD else 1)

    word, offset, before, after = site.word, site.offset, site.word_before, site.word_after
    best = None
    for cut in range(max(offset, 1), min(offset + 2, len(word))):
        head, tail = word[:cut], word[cut:]
        left, right = (cost(head), head), (cost(tail), tail)
        for size in range(1, len(before) + 1):
            if dictionary.entry(joined := before[-size:] + head) is not NOT_A_WORD:
                left = min(left, (cost(before[:-size]) + cost(joined) - cost(before), joined))
        for size in range(1, len(after) + 1):
            if dictionary.entry(joined := tail + after[:size]) is not NOT_A_WORD:
                right = min(right, (cost(after[size:]) + cost(joined) - cost(after), joined))
        margin = left[0] + right[0] - cost(word)
        if margin < (best.margin if best else CLOSE_MARGIN):
            part, index = left[1] if offset < cut else right[1], offset - cut
            reading = dictionary.pinyin(part)[index].lstrip(UNSTRESSED) if len(part) > 1 else ""
            best = Rival(margin, cut, reading)
    return best


def part_of_speech(word: str, dictionary: Dictionary) -> str:
    if (entry := dictionary.entry(word)) is not NOT_A_WORD:
        return entry.tag
    return "m" if word.isdigit() else "e" if word.isalpha() else "."


def ruling(site: Site, dictionary: Dictionary) -> Rule | None:
    """The first rule of grammar that speaks for a reading."""
    text, position, alone = site.text, site.position, site.standing == ALONE
    for rule in rules_for(site.character, site.standing == SETTLED):
        if rule.after and not rule.after.match(text, position + 1):
            continue
        if rule.before and not rule.before.search(text, max(position - _RULE_REACH, 0), position):
            continue
        for word, tags in (site.word_before, rule.tags_before), (site.word_after, rule.tags_after):
            if tags and not (alone and part_of_speech(word, dictionary)[0] in tags):
                break
        else:
            return rule
    return None


def votes(site: Site, rule: Rule | None, rival: Rival | None) -> list[tuple[str, str]]:
    """Who speaks for which reading. A voter's first word is its kind."""
    found = [(site.standing, site.listed)]
    if rule:
        found.append((f"rule {rule.name}", rule.pinyin.lstrip(UNSTRESSED)))
    if rival:
        closeness = max(rival.margin, 0) // 7
        found.append((f"cut{closeness}", site.listed))
        if rival.reading:
            found.append((f"rival{closeness}", rival.reading))
    return found


def features(
    site: Site, left: str, right: str, voters: list[tuple[str, str]], dictionary: Dictionary
) -> list[str]:
    """What is particular to a site, given its surroundings and the votes."""
    found = [
        "bias",
        f"<{left[-1]}",
        f">{right[0]}",
        f"<{left[-2:]}",
        f">{right[:2]}",
        f"{left[-1]}_{right[0]}",
        f"<{left[-2]}_",
        f">_{right[1]}",
        *map(" ".join, voters),
    ]
    if left[-1] in _IN_FOREIGN_NAMES or right[0] in _IN_FOREIGN_NAMES:
        found.append("foreign")
    if _PLACE_ENDING.match(right):
        found.append("place")
    if len(site.text) >= _SHORTEST_FORMAL and not _CONVERSATION.search(left + right):
        found.append("formal")
    if site.standing != ALONE:
        tag = part_of_speech(site.word, dictionary)
        return [*found, f"w={site.word}{site.offset}", f"t={tag}{min(site.offset, 1)}"]
    before = part_of_speech(site.word_before, dictionary)
    after = part_of_speech(site.word_after, dictionary)
    coarse = [f"c<{before[0]}", f"c>{after[0]}", f"c{before[0]}{after[0]}"]
    words = [f"w<{site.word_before}", f"w>{site.word_after}"]
    return [*found, f"t<{before}", f"t>{after}", *coarse, *words]
