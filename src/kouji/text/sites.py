"""A polyphone in its sentence, and the evidence there is for each of its readings."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kouji.text.contexts import Rule, first_match, rules_for
from kouji.text.dictionary import NOT_A_WORD, SETTLED, UNSTRESSED, Dictionary
from kouji.text.surroundings import FAR, STOP, padded

ALONE = "alone"  # the standing of a character that is a word by itself
CLOSE_MARGIN = 28  # quarters of a nat; a worse way of cutting the text is no rival

_IN_FOREIGN_NAMES = frozenset("斯尔克特拉德尼里罗卡布夫维纳姆奥瓦伊洛巴托莱蒂兹诺弗埃亚鲁塔普·")
_PLACE_ENDING = re.compile(".?(?:[镇乡村县市省州郡府河江溪山站寺庙]|街道|社区)")
_CONVERSATION = re.compile("[我你您咱吗呢吧啊呀啦]")
_SHORTEST_FORMAL = 14  # characters in the sentence


class Rival(NamedTuple):
    """The likeliest other way to cut a word and its neighbours: 拉/着/手 for 拉/着手."""

    margin: int  # how much less likely it is, in quarters of a nat
    cut: int  # where it parts the word
    reading: str  # that it gives the character; "" if that then stands alone


class Site(NamedTuple):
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

    @property
    def formal(self) -> bool:
        nearby = self.text[max(self.position - FAR, 0) : self.position + FAR]
        return len(self.text) >= _SHORTEST_FORMAL and not _CONVERSATION.search(nearby)

    def pairs(self) -> tuple[str, str]:
        """The character with each of its neighbours."""
        text, position = self.text, self.position
        return text[position - 1 : position + 1], text[position : position + 2]

    def surroundings(self) -> tuple[str, str]:
        """FAR characters on either side."""
        start = max(self.position - FAR, 0)
        around, middle = padded(self.text[start : self.position + FAR + 1]), self.position - start
        return around[middle : middle + FAR], around[middle + FAR + 1 : middle + 2 * FAR + 1]


def sites(
    text: str, words: list[str], characters: frozenset[str], dictionary: Dictionary
) -> Iterator[Site]:
    """Every place in `text`, which `words` join up to, where one of `characters` stands."""
    start = 0
    for before, word, after in zip(["", *words], words, [*words[1:], ""], strict=False):
        if not characters.isdisjoint(word):
            standing = dictionary.entries[word].source if len(word) > 1 else ALONE
            for offset, listed in enumerate(dictionary.pinyin(word)):
                if (character := word[offset]) in characters:
                    listed = listed.lstrip(UNSTRESSED)
                    place = text, start + offset, offset, word, before, after
                    yield Site(character, *place, listed, standing)
        start += len(word)


def rival_of(site: Site, dictionary: Dictionary) -> Rival | None:
    """The best cut beside the character, where each part may join the word next to it."""

    def cost(word: str) -> int:
        return entries[word].cost if word in entries else NOT_A_WORD.cost * len(word)

    entries, word, offset = dictionary.entries, site.word, site.offset
    before, after = site.word_before, site.word_after
    best = None
    for cut in range(max(offset, 1), min(offset + 2, len(word))):
        head, tail = word[:cut], word[cut:]
        left, right = (cost(head), head), (cost(tail), tail)
        for size in range(1, len(before) + 1):
            if (joined := before[-size:] + head) in entries:
                left = min(left, (cost(before[:-size]) + cost(joined) - cost(before), joined))
        for size in range(1, len(after) + 1):
            if (joined := tail + after[:size]) in entries:
                right = min(right, (cost(after[size:]) + cost(joined) - cost(after), joined))
        margin = left[0] + right[0] - cost(word)
        if margin < (best.margin if best else CLOSE_MARGIN):
            part, index = left[1] if offset < cut else right[1], offset - cut
            reading = dictionary.pinyin(part)[index].lstrip(UNSTRESSED) if len(part) > 1 else ""
            best = Rival(margin, cut, reading)
    return best


def part_of_speech(word: str, dictionary: Dictionary) -> str:
    if entry := dictionary.entries.get(word):
        return entry.tag
    return "m" if word.isdigit() else "e" if word.isalpha() else "."


def ruling(site: Site, dictionary: Dictionary) -> Rule | None:
    """The rule of grammar that speaks for a reading."""
    if not (rules := rules_for(site.character, site.standing == SETTLED)):
        return None
    before = after = "-"
    if site.standing == ALONE:
        before = part_of_speech(site.word_before, dictionary)
        after = part_of_speech(site.word_after, dictionary)
    return first_match(rules, site.text, site.position, before, after)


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
    if site.formal:
        found.append("formal")
    found += {*left[-6:], *right[:6]} - {STOP}
    if site.standing != ALONE:
        tag = part_of_speech(site.word, dictionary)
        return [*found, f"w={site.word}{site.offset}", f"t={tag}{min(site.offset, 1)}"]
    before = part_of_speech(site.word_before, dictionary)
    after = part_of_speech(site.word_after, dictionary)
    coarse = [f"c<{before[0]}", f"c>{after[0]}", f"c{before[0]}{after[0]}"]
    words = [f"w<{site.word_before}", f"w>{site.word_after}"]
    return [*found, f"t<{before}", f"t>{after}", *coarse, *words]
