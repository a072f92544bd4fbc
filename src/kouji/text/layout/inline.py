"""Markup within a clause: formulas, code, links, tags, citation marks, emphasis and table cells."""

import html
import re
from dataclasses import dataclass

from kouji.text.layout.runs import Run
from kouji.text.layout.tags import tag_meaning
from kouji.text.patterns import HANZI, Pattern
from kouji.text.pinyin import parse_pinyin

_FILLER = "\0"
_BRACED = r"\{ (?:[^{}] | \{ (?:[^{}] | \{[^{}]*\})* \})* \}"
_FORMULA = Pattern(rf"""
    (?P<ticks>`++) .+? (?<!`)(?P=ticks)(?!`) | \\[$\\]  # Code and escapes hold no formula.
  | \$\$ (?P<display>[^$]+) \$\$
  | (?: (?<![A-Za-z\d$]) | (?=\$[\\^_]) ) \$ (?P<dollars>(?:\\.|[^\\$\r\n])+) \$
  | \\[(\[] (?P<bracketed>(?:[^\\] | \\[^()\[\]])++) \\[)\]]
  | (?P<bare>
        \\begin\{{(?P<environment>[a-z*]+)\}} [\s\S]+? \\end\{{(?P=environment)\}}
      | \\(?:[dt]?frac|sqrt|boxed) (?:\[\w+\])? (?:{_BRACED}){{1,2}}
      | (?<![:\\]) (?<![A-Za-z]{{2}}) \\
        (?:times|div|cdot|pm|[lg]eq|neq|approx|infty|pi|alpha|beta|gamma|theta|lambda|[Dd]elta)
        (?![A-Za-z\\/] | \.[a-z])
    )
""")
_NOT_MATHEMATICS = Pattern(rf"""
    \A \s .* \S \Z | \A \S .* \s \Z  # $5 and $6
  | [/:,、~] \Z | \w-\Z              # $HOME/$USER
  | \A [^\\=^_]* (?:{HANZI}(?<![Α-ω])|[，。；])  [^\\=^_]* \Z
""")
_SPACE_BY_CHINESE = Pattern(rf"(?<={HANZI})[ ] | [ ](?={HANZI})")
_SUPERSCRIPT = Pattern(r"(?i) <sup> ([-−+]?\w{1,4}) </sup> | <rp> .? </rp>")
_RAISED = str.maketrans("0123456789-−+n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁺ⁿ")
_ADDRESS = Pattern(r"[/.:\#] | \A\Z")
_TALKED_ABOUT = Pattern(r"[ ]?(?:标签|元素)")

_NUMBERS = r"(?: [1-9]\d? (?:[ ]?[-–~,，][ ]?[1-9]\d?)* | [1-9]\d\d )"
_CITATION_LINK = Pattern(r"\[ (?:\^?\d+\^? | \[\d+\] | citation:\d+) \] \(")
_CITATION = Pattern(rf"""
    (?: \[\^[\w-]+\^?\] | \[(?:citation|cite|ref|web|source)[:_][ ]?[\d, ]+\] | 【[\d:]+†[^】]*】
      | \^ (?:\[{_NUMBERS}\])+ \^?
      | (?P<bare> (?:\[{_NUMBERS}\] | ［{_NUMBERS}］ | 【{_NUMBERS}】)++ ) )
""")
# What a bare [1] can be a note to, and what makes it a value, an index or a key instead.
_CITED = Pattern(rf"(?: {HANZI} | [。，；！？”）》%>.)\d] | \*\* | [A-Za-z][ ] ) [ ]? \Z")
_BRACKETED_VALUE = Pattern(r"""
    (?: [是按选第=∈∪∩] | 区间|数组|列表|范围|向量|矩阵|集合|坐标|取值|[义值]域|输[入出]|返回|回复
      | 选择|点击|编号 ) [ ]? \[
  | [为在于到和与或] [ ]? \[ \d+ [,，]
""")
_REFERENCE_LINK = Pattern(rf"\[ (?=[^\[\]]*{HANZI}) ([^\[\]]+) (\]\[[A-Za-z\d_ -]*\])")

_STARS = Pattern(r"\*+")
_OPERANDS = Pattern(r"(?: [\d)] | (?<![A-Za-z])[A-Za-z] ) (?:\*+ | [ ]\*+[ ]) [-A-Za-z\d(]")
_CLOSING_STARS = Pattern(r"(?<=[^\s*]) \*{1,3}+ (?![*\d键号])")
_OTHER_EMPHASIS = Pattern(rf"""
    (?<![A-Za-z\d_^]) (__?) [^\W_] (?:[^_]*[^\s_])? (\1) (?![A-Za-z\d_^])
  | (?<![\d~]) (~~) [^\s~] (?:[^~]*[^\s~])? (~~) (?!~)
  | (?<![A-Za-z\d=)]) (==) (?={HANZI}) [^=]*[^\s=] (==) (?!=)
""")
_ESCAPE_OR_ENTITY = Pattern(r"\\ (?:[*_\#\[\]`~|$>!%&] | (?<=\d\\)\.) | &\#?\w{2,12};")
_CELL_EDGE = Pattern(r"[ \t]* \| [ \t|]*")
_HEADING_TAIL = Pattern(r"[ ]\#+[ ]*\Z")


@dataclass
class Line:
    """What the earlier clauses of a line mean for the later ones."""

    heading: bool = False
    table_row: bool = False
    bold: bool = False
    italic: bool = False


class Clause:
    """`text` from `start` on. What comes before that is earlier in its line, and only context."""

    def __init__(self, text: str, start: int, line: Line) -> None:
        self._text, self._start, self._line = text, start, line
        self._unclaimed = text  # Each step sees what earlier ones took as filler.
        self._found: list[Run] = []

    def runs(self) -> list[Run]:
        """Runs that cover the clause, with their places in `text`."""
        for characters, step in (
            ("$\\", self._formulas),
            ("<", self._superscripts),
            ("`[<", self._commonmark),
            ("\\&", self._escapes_and_entities),
            ("[［【", self._citations),
            ("*", self._stars),
            ("_~=", self._other_emphasis),
            ("|" * self._line.table_row, self._cells),
            ("#" * self._line.heading, self._heading_tail),
        ):
            if any(self._unclaimed.find(each, self._start) >= 0 for each in characters):
                step()
        runs, position = [], self._start
        for run in sorted(self._found):
            if position < run.start:
                runs.append(Run.plain(position, self._text[position : run.start]))
            runs.append(run)
            position = run.end
        if position < len(self._text):
            runs.append(Run.plain(position, self._text[position:]))
        return runs

    def _claim(
        self, start: int, end: int, said: str = "", shown: str | None = None, skipped: bool = False
    ) -> None:
        if self._unclaimed.find(_FILLER, start, end) >= 0:  # It takes in what was found inside it.
            self._found = [run for run in self._found if not start <= run.start < end]
        shown = said if shown is None else shown
        self._found.append(Run(start, self._text[start:end], said, shown, skipped))
        self._unclaimed = self._unclaimed[:start] + _FILLER * (end - start) + self._unclaimed[end:]

    def _matches(self, pattern: Pattern) -> list[re.Match[str]]:
        return list(pattern.finditer(self._unclaimed, self._start))

    def _formulas(self) -> None:
        position = self._start
        while found := _FORMULA.search(self._text, position):
            position = found.end()
            latex = next(filter(None, found.group("display", "dollars", "bracketed", "bare")), "")
            if not latex.strip():
                continue
            priced = self._text[position : position + 1].isdigit() and latex[0] != "\\"
            if found["dollars"] and (priced or _NOT_MATHEMATICS.search(latex)):
                position = found.start() + 1
                continue
            from kouji.text.layout.formulas import read_formula  # Its parser is slow to load.

            said, shown = read_formula(latex) or ("", "")
            self._claim(*found.span(), said, shown, skipped=not said)
            # Typists set a formula off with spaces, which are not pauses.
            for place in (found.start() - 1, position):
                if place >= self._start and _SPACE_BY_CHINESE.match(self._unclaimed, place):
                    self._claim(place, place + 1, "", " ")

    def _superscripts(self) -> None:
        for found in self._matches(_SUPERSCRIPT):
            before = self._text[found.start() - 1 : found.start()]
            if not found[1] or found[1] in ("st", "nd", "rd", "th"):
                self._claim(*found.span(), found[1] or "")
            elif before.isascii() or before in "米里":
                self._claim(*found.span(), found[1].translate(_RAISED))
            elif found[1].isdigit():
                self._claim(*found.span(), skipped=True)  # the number of a note

    def _commonmark(self) -> None:
        import pyromark

        # The parser counts bytes, so it is shown one for each character. The first keeps it from
        # taking the clause for the start of a block.
        clause = self._unclaimed[self._start :].replace(_FILLER, "x")
        narrow = "x" + re.sub(r"[^ -~]", lambda one: " " if one[0].isspace() else "x", clause)
        for event, place in pyromark.events_with_range(narrow):
            start, end = (self._start + place[edge] - 1 for edge in ("start", "end"))
            match event:
                case {"Code": _}:
                    self._code(start, end)
                case {"InlineHtml": _}:
                    meaning = tag_meaning(self._text[start:end])
                    if meaning and not _TALKED_ABOUT.match(self._text, end):
                        self._claim(start, end, *meaning)
                case {"Start": {"Link": {"link_type": "Autolink" | "Email"}}}:
                    self._code(start, end)
                case {"Start": {"Link": target} | {"Image": target}}:
                    self._link(start, end, target["dest_url"])

    def _code(self, start: int, end: int) -> None:
        """The content is read as it stands, whatever markup it resembles."""
        written = self._text[start:end]
        edge = max(1, len(written) - len(written.lstrip("`")))
        self._claim(start, start + edge)
        self._claim(start + edge, end - edge, written[edge:-edge])
        self._claim(end - edge, end)

    def _link(self, start: int, end: int, address: str) -> None:
        opening = self._text.index("[", start) + 1
        closing = self._text.rindex("](", start, end)
        label, target = self._text[opening:closing], self._text[closing:end]
        worded = target.isascii() and not label.isascii()
        if opening == start + 1 and (
            parse_pinyin(label) or not (worded or _ADDRESS.search(address))
        ):
            return  # 行[hang2](银行), [微笑](开心), a[i](x)
        if _CITATION_LINK.match(self._text, start):
            self._claim(start, end, skipped=True)
        else:
            self._claim(start, opening)
            self._claim(closing, end)

    def _escapes_and_entities(self) -> None:
        for found in self._matches(_ESCAPE_OR_ENTITY):
            meant = found[0][1] if found[0][0] == "\\" else html.unescape(found[0])
            if len(meant) <= 2:  # not "&notes;", of which HTML knows "&not"
                self._claim(*found.span(), meant)

    def _citations(self) -> None:
        for link in self._matches(_REFERENCE_LINK):
            self._claim(link.start(), link.start(1))
            self._claim(*link.span(2))
        for found in self._matches(_CITATION):
            before = self._text[max(0, found.start() - 4) : found.start()]
            value = _BRACKETED_VALUE.search(before[-3:] + "[" + found[0][1:])
            if not found["bare"] or (_CITED.search(before) and not value):
                self._claim(*found.span(), skipped=True)

    def _stars(self) -> None:
        """CommonMark's own rules miss **注意：**这里, and have to see where the emphasis ends."""
        line, text = self._line, self._unclaimed
        for stars in self._matches(_STARS):
            start, end = stars.span()
            bold, italic = end - start in (2, 3), end - start in (1, 3)
            closes = (line.bold if bold else line.italic) and not text[start - 1].isspace()
            if (bold or italic) and (closes or self._opens_emphasis(start, end)):
                line.bold ^= bold
                line.italic ^= italic
                self._claim(start, end)

    def _opens_emphasis(self, start: int, end: int) -> bool:
        """Not a product, a power, a masked number or a telephone's key."""
        text, single = self._unclaimed, end - start == 1
        following = text[end : end + 1]
        if any(_OPERANDS.match(text, start - back) for back in (1, 2) if start >= back):
            return False
        if single and (following in " 键号" or "=" in text[:start]):
            return False
        return not (single or following.isdigit()) or bool(_CLOSING_STARS.search(text, end))

    def _other_emphasis(self) -> None:
        for found in self._matches(_OTHER_EMPHASIS):
            for marks in (group for group in range(1, 7) if found[group]):
                self._claim(*found.span(marks))

    def _cells(self) -> None:
        for edge in self._matches(_CELL_EDGE):
            inner = edge.start() > 0 and edge.end() < len(self._text)
            self._claim(*edge.span(), "，" * inner, " ")

    def _heading_tail(self) -> None:
        for tail in self._matches(_HEADING_TAIL):
            self._claim(*tail.span())
