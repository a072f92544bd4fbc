"""What a normalisation rule is, and how it looks at the text around its match."""

import re
from collections.abc import Callable
from functools import cache

Match = re.Match[str]
Say = Callable[[Match], str | None]

# In what a rule says, this is a short pause that does not show in the normalised text.
BREATH = "\x1f"
REACH = 16  # characters of context on either side

HANZI = "一-鿿"
NUMBER = r"(?:[1-9]\d{0,2}(?:,\d{3})+(?!\d|,\d)|\d+)(?:\.\d+)?"
DASH = "(?:--|——|[-~—–])"
WEEKDAY = "(?:周|星期|礼拜)[一二三四五六日天]"
PART_OF_DAY = "[上中下]午|[早晚]上|凌晨|傍晚|清晨|夜里|[今明昨][早晚]|次日"
_RANGE_TAIL = re.compile(rf" ?(?:{DASH}|[到至或]) ?-?[\d.,]*\d ?")
_RANGE_HEAD = re.compile(rf"\d+ ?(?:{DASH}|[到至、]) ?$")


class Rule:
    """Where `pattern` matches, `say` gives the words, or None to leave it to later rules."""

    def __init__(self, pattern: str, say: Say, opens: str = "(?s:.)") -> None:
        """`opens` is a regular expression for the first character of any match."""
        self.pattern, self.say, self.opens = pattern, say, opens
        # Not a cached_property, which is slower to look up: each number tries some sixty rules.
        self.match: Callable[..., Match | None] = self._compile_and_match

    def _compile_and_match(self, text: str, *span: int) -> Match | None:
        """Compiled on first use, because plain Chinese text needs no rule at all."""
        self.match = re.compile(self.pattern).match
        return self.match(text, *span)


def rule(pattern: str, opens: str = r"\d") -> Callable[[Say], Rule]:
    return lambda say: Rule(pattern, say, opens)


# There are more cues than the `re` module's own cache is sure to hold.
compiled = cache(re.compile)


@cache
def ending(cue: str) -> re.Pattern[str]:
    """For a search that finds `cue` only at the end of a text."""
    return re.compile(rf"(?:{cue})\Z")


def before(match: Match) -> str:
    return match.string[max(match.start() - REACH, 0) : match.start()].rstrip(" ")


def after(match: Match) -> str:
    return match.string[match.end() : match.end() + REACH].lstrip(" ")


def follows(match: Match, cue: str) -> bool:
    """Whether the text before the match ends in the regular expression `cue`."""
    return bool(ending(cue).search(before(match)))


def precedes(match: Match, cue: str) -> bool:
    return bool(compiled(cue).match(after(match)))


def mentions(match: Match, cue: str) -> bool:
    """Whether `cue` occurs near the match, on either side."""
    return bool(compiled(cue).search(f"{before(match)} {after(match)}"))


def is_about(match: Match, cue: str) -> bool:
    """Whether `cue` occurs anywhere in the sentence."""
    return bool(compiled(cue).search(match.string))


def before_range(match: Match) -> str:
    """What comes before the match or, if it ends a range, before that: 第 in 第1-2页."""
    return _RANGE_HEAD.sub("", before(match))


def after_range(match: Match) -> str:
    """What comes after the match or, if it opens a range, after that: 个 in 2-3个."""
    tail = _RANGE_TAIL.match(match.string, match.end())
    return match.string[tail.end() : tail.end() + REACH] if tail else after(match)
