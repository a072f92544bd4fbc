"""What the opening of a line makes of it, and the blocks that are not read aloud."""

import re

from kouji.text.patterns import HANZI, Pattern

HIDDEN_TAG = r"<(?:!--|(?i:script|style|head|pre|svg|think)(?=[\s>]))"

# Quotes, bullets, tick boxes and headings. A list's numbers are content, and are read.
_MARKERS = Pattern(r"""
    (?: [ \t\ufeff]*+
        (?: >(?![\d=_.<]) (?:[ ]?\[![A-Z]+\])?
          | [-+*][ \t]+ (?:\[[ xX]\](?!\())?
          | \#(?=[ \t]) | \#{2,6}+
          | \[\^[\w-]+\]:
        )
    )++ [ \t]*
""")
_RULE = Pattern(r"[ \t\ufeff]*+ (?P<mark>[-*_=~]) (?:[ \t]*(?P=mark)){2,}+ [ \t]* \Z")
_TABLE_RULE = Pattern(r"(?=.*\|) [ \t]*+ \|? (?:[ \t]*+:?-++:?[ \t]*+(?:\||\Z))++ [ \t]* \Z")
_TABLE_ROW = Pattern(rf"""
    [ \t\ufeff]*+ \| (?: [ \t] | .*?{HANZI}[ ]?\|.*\| | [^-+=<>]*\|.*\|[ \t]*\Z )
""")
_FENCE = Pattern(r"[ \t\ufeff]*+ (?:\d+\.[ ])? (?: (`{3,16}+)[^`]*\Z | (~{3,16}+)[ ]?[a-z]+\Z )")
_LATE_FENCE = Pattern(r"(?<!`) ```[a-z]+ \Z")
_LINK_DEFINITION = Pattern(r"[ ]{0,3} \[[^\]^]+\]: [ ]* <?(?:https?:|[./\#])")
# Not a tag that is only talked about.
_HIDDEN_ELEMENT = Pattern(rf"""
    <!-- | (?={HIDDEN_TAG}) <(\w++) (?!>[ ]?(?:标签|元素|[和与或、中里的是]))
""")
_FRONT_MATTER = Pattern(r"\r?\n [a-z_-]{1,24} :[ ]")

# The end of a hidden block is found within this many characters.
LONGEST_CLOSER = 64


def markers_end(line: str) -> int:
    """How much of the opening of a line is markup."""
    return markers.end() if (markers := _MARKERS.match(line)) else 0


def is_rule(line: str) -> bool:
    return bool(_RULE.match(line))


def is_table_rule(line: str) -> bool:
    return bool(_TABLE_RULE.match(line))


def opens_table_row(line: str) -> bool:
    """Whether a line that opens so is a row, and not an absolute value such as |x|=3."""
    return bool(_TABLE_ROW.match(line))


def hidden_lines(line: str) -> tuple[int, str] | None:
    """If a line opens a block that is not read: its opener's length, and a pattern for its end."""
    if fence := _FENCE.match(line):
        marks = fence[1] or fence[2]
        return fence.end(), rf"{marks}[ \t]{{0,16}}(?=[\r\n])"
    if definition := _LINK_DEFINITION.match(line):
        return definition.end(), r"(?=[\r\n])"
    return None


def late_fence(line_end: str) -> int | None:
    """Where a block of code opens, if it was not given a line of its own."""
    fence = _LATE_FENCE.search(line_end) if line_end.count("```") == 1 else None
    return fence.start() if fence else None


def hidden_element(clause: str) -> tuple[int, str] | None:
    """The same for HTML's comments, scripts and code, and a chat model's <think>."""
    if not (element := _HIDDEN_ELEMENT.match(clause)):
        return None
    return element.end(), f"(?i)</{re.escape(element[1])}>|(?=<body)" if element[1] else "-->"


def opens_front_matter(following: str) -> bool:
    """Whether the --- that opens a document is followed by YAML."""
    return bool(_FRONT_MATTER.match(following))
