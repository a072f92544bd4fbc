"""Line ends that only keep a line within a margin, as in mail and text copied from a PDF."""

from string import digits

from kouji.text.normalization.units import MEASURE
from kouji.text.patterns import HANZI, Pattern

# In columns, of which a Chinese character takes two. Verse and labels are narrower.
NARROWEST, WIDE, WIDEST = 36, 60, 200
_RAGGED = 8  # columns by which the lines of one paragraph differ

_PUNCTUATED = Pattern(r"[，。！？；] | [,.!?;](?:\s|\Z)")
_UNFINISHED = Pattern(r"(?: [^\W_][ ]? | [，、,“‘（(《%¥$] | [\d][.:/] | [^\W_]- ) \Z")
_HEADING = Pattern(r"\s*+ (?: [\#|<] | 第\w{1,6}[章节回卷][ ] )")
_ITEM = Pattern(r"""
    \s*+ (?: [-+*][ ] | [\#>|<`•·●■◆①-⒛【] | \*\* | \$\$ | \\\[ | ---
           | \d{1,3} (?:[、)）] | \.(?!\d)) | [(（\[] \w{1,3} [)）\]] | [一二三四五六七八九十]+、
           | 第\w{1,6}[章节回卷条][ ] )
""")
_BULLET = Pattern(r"\s*+ (?:[-+*][ ] | •)")
_NUMBERED = Pattern(r"\s*+ \d{1,3} [.、)）]")
_LABEL = Pattern(rf"\s*+ (?:{HANZI}|[A-Za-z]){{1,6}} (?:：(?!“) | :[ ])")
_FINISHED = Pattern(r"[。！？…：.!?:] [”’」』）)\"]* \s* \Z")

_NUMBER = r"\d[\d,]{0,20}+ (?:[.:]\d{0,20}+)?"
_NUMBER_IN_PROSE = Pattern(rf"{HANZI} [ ]? (?:[-¥$€£] | [-¥$€£]?{_NUMBER}) \Z")
# After these words a sentence needs more than a bare number.
_NUMBER_UNFINISHED = Pattern(rf"""
    [了为是有达约共于到至在计价费近超过出长高重宽深需要收付款资额从用] [ ]? [-¥$€£]?{_NUMBER} \Z
""")
_NO_SENTENCE = Pattern(r"[\d.,]*+ \w{0,3} [，。！？；]")  # too little to stand alone
_ONLY_ENDS_A_NUMBER = Pattern(r"[%％‰℃] | [.,]\d")
_DATE_OR_TIME = Pattern(r"(?:19|20)\d\d[-/.年] | \d\d?[月:：]")
_UNIT = Pattern(rf"(?:{MEASURE}|[年月日万亿]|[kmc]?[gml](?![A-Za-z]))")


def columns(line: str) -> int:
    return (len(line) + len(line.encode("utf-8", "surrogatepass"))) // 2


def may_be_wrapped(line: str, continued: bool) -> bool:
    """Whether the next line has to be seen. `continued` says that this one carries on another."""
    if not _UNFINISHED.search(line, max(0, len(line) - 2)) or _HEADING.match(line):
        return False
    return _fills_a_line(line, continued) or bool(_ends_in(_NUMBER_IN_PROSE, line))


def joint(line: str, following: str, continued: bool) -> str | None:
    """What stands for the end of a line that `may_be_wrapped`, or None if the line does end."""
    if not following.strip() or _ITEM.match(following):
        return None
    if _splits_a_number(line, following):
        return ""
    if not _fills_a_line(line, continued) or _LABEL.match(following):
        return None
    # An indent opens a paragraph, but carries on an item of a list.
    hanging = bool(_BULLET.match(line)) or (continued and line[0].isspace())
    if following[0].isspace() != hanging and not _NUMBERED.match(line):
        return None
    spare = columns(line) - columns(following)
    if spare < -_RAGGED or (spare > _RAGGED and not _FINISHED.search(following)):
        return None
    last, first = line[-1], following.lstrip()[0]
    if last.isdigit() and first.isdigit() and _DATE_OR_TIME.match(following.lstrip()):
        return None
    # Chinese is wrapped anywhere, even inside a number, but English only between words.
    between_words = line.isascii() or (last + first).isalpha()
    return " " if (last + first).isascii() and between_words and last not in " -" else ""


def _fills_a_line(line: str, continued: bool) -> bool:
    width = columns(line)
    prose = continued or width >= WIDE or _PUNCTUATED.search(line)
    return NARROWEST <= width <= WIDEST and bool(prose)


def _ends_in(pattern: Pattern, line: str) -> bool:
    return bool(pattern.search(line, max(0, len(line) - 48)))


def _splits_a_number(line: str, following: str) -> bool:
    """Even a short line may. Two whole numbers must not merge, so the signs have to be plain."""
    if not _ends_in(_NUMBER_IN_PROSE, line):
        return False
    if _ONLY_ENDS_A_NUMBER.match(following):
        return True
    if not _PUNCTUATED.search(following) or _DATE_OR_TIME.match(following):
        return False
    unfinished = _ends_in(_NUMBER_UNFINISHED, line) or bool(_NO_SENTENCE.match(following))
    if not following[0].isdigit():
        return unfinished and bool(_UNIT.match(following))
    if not line[-1].isdigit() or following[0] == "0":
        return True
    rest = following.lstrip(digits)
    return unfinished and bool(_UNIT.match(rest) or _ONLY_ENDS_A_NUMBER.match(rest))
