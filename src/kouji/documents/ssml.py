"""SSML to plain text for the front end, with a way back to places in the document."""

import re
from bisect import bisect_right
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import NamedTuple
from xml.parsers import expat

from kouji.documents import ssml_values
from kouji.documents.utterances import Style
from kouji.errors import TextError

_OPENING = re.compile(r"[\ufeff\s]*(?=<\?xml\s|<!DOCTYPE\s+speak|<speak[\s/>])")
_ATTRIBUTES = {
    "speak": {"version"},
    "p": set(),
    "s": set(),
    "break": {"time", "strength"},
    "phoneme": {"ph", "alphabet"},
    "say-as": {"interpret-as", "format", "detail"},
    "sub": {"alias"},
    "prosody": {"rate", "pitch", "volume"},
    "voice": {"name"},
}
_REQUIRED = {"phoneme": "ph", "say-as": "interpret-as", "sub": "alias", "voice": "name"}
_REWRITING = ("phoneme", "say-as", "sub")
_EDGE_MARKS = {"p": "\n", "s": "。"}
_BREAK_MARK = "；"  # It keeps sandhi and numbers from running on across a break.


class Run(NamedTuple):
    """A stretch of the plain text, and where in the document it comes from."""

    plain_start: int
    start: int
    end: int
    visible: str  # what a reader of the document sees there
    verbatim: bool  # the plain text is the document's, character for character


@dataclass
class Section:
    """The plain text from `plain_start` up to the next section."""

    plain_start: int
    style: Style
    break_seconds: float | None = None  # silence before it, in place of the usual pause


@dataclass(frozen=True)
class Markup:
    plain: str
    runs: list[Run]
    sections: list[Section]

    def section_at(self, plain_position: int) -> int:
        return bisect_right(self.sections, plain_position, key=attrgetter("plain_start")) - 1

    def span(self, plain_start: int, plain_end: int) -> tuple[int, int]:
        """The place in the document of a span of the plain text."""
        first, last = (
            self.runs[bisect_right(self.runs, position, key=attrgetter("plain_start")) - 1]
            for position in (plain_start, plain_end - 1)
        )
        return (
            first.start + plain_start - first.plain_start if first.verbatim else first.start,
            last.start + plain_end - last.plain_start if last.verbatim else last.end,
        )

    def visible(self, start: int, end: int) -> str:
        """A span of the document without its tags."""
        first = bisect_right(self.runs, start, key=attrgetter("end"))
        after = bisect_right(self.runs, end - 1, key=attrgetter("start"))
        return "".join(
            run.visible[max(0, start - run.start) : end - run.start]
            if run.verbatim
            else run.visible
            for run in self.runs[first:after]
        )


def parse_ssml(text: str) -> Markup | None:
    """None unless `text` opens as an SSML document does, so that "a<b" and "A&B" stay text."""
    opening = _OPENING.match(text)
    return _Parser(text, opening.end()).parse() if opening else None


class _Parser:
    def __init__(self, document: str, start: int) -> None:
        self._document, self._start = document, start
        self._bytes = document[start:].encode("utf-8", "surrogatepass")
        self._place = (0, start)  # the same point in bytes and in characters
        self._expat = expat.ParserCreate("utf-8")
        self._plain: list[str] = []
        self._length = 0
        self._runs: list[Run] = []
        self._sections = [Section(0, Style())]
        self._open: list[tuple[str, dict[str, str], Style]] = []
        self._content: list[Run] = []  # of the open element, if it is one that is rewritten
        self._on_new_line = False

    def parse(self) -> Markup:
        self._expat.StartElementHandler = self._enter
        self._expat.EndElementHandler = self._leave
        self._expat.CharacterDataHandler = self._text
        self._expat.StartDoctypeDeclHandler = self._refuse_doctype
        try:
            self._expat.Parse(self._bytes, True)
        except expat.ExpatError as error:
            raise self._located(expat.ErrorString(error.code)) from error
        except TextError as error:
            raise self._located(str(error)) from error
        return Markup("".join(self._plain), self._runs, self._sections)

    def _located(self, problem: str) -> TextError:
        line = self._expat.CurrentLineNumber + self._document.count("\n", 0, self._start)
        return TextError(f"SSML, line {line}, column {self._expat.CurrentColumnNumber}: {problem}")

    def _refuse_doctype(self, *_: object) -> None:
        # Without one, no entity can be declared: none to expand without end, and none to fetch.
        raise TextError("a DOCTYPE is not allowed")

    def _position(self) -> int:
        byte, character = self._place
        reached = self._expat.CurrentByteIndex
        self._place = reached, character + len(self._bytes[byte:reached].decode())
        return self._place[1]

    def _enter(self, name: str, attributes: dict[str, str]) -> None:
        self._check(name, attributes)
        style = self._open[-1][2] if self._open else Style()
        if name == "voice":
            style = replace(style, voice=attributes["name"])
        elif name == "prosody":
            style = replace(
                style,
                speed=style.speed * ssml_values.speed_factor(attributes.get("rate", "default")),
                pitch=style.pitch + ssml_values.semitones(attributes.get("pitch", "default")),
                volume=style.volume + ssml_values.decibels(attributes.get("volume", "default")),
            )
        self._open.append((name, attributes, style))
        if name == "break":
            self._add_break(ssml_values.break_seconds(attributes))
        elif name in _EDGE_MARKS:
            self._add_mark(_EDGE_MARKS[name])

    def _check(self, name: str, attributes: dict[str, str]) -> None:
        if name not in _ATTRIBUTES:
            raise TextError(f"<{name}> is not supported; use {', '.join(_ATTRIBUTES)}")
        if (name == "speak") == bool(self._open):
            raise TextError("<speak> must be the outermost element, and only that")
        if self._open and self._open[-1][0] in _REWRITING:
            raise TextError(f"<{self._open[-1][0]}> may hold only text")
        if name in _REQUIRED and _REQUIRED[name] not in attributes:
            raise TextError(f"<{name}> needs the attribute {_REQUIRED[name]}")
        for attribute in attributes:
            if attribute not in _ATTRIBUTES[name] and not attribute.startswith(("xml", "xsi:")):
                raise TextError(f"the attribute {attribute} of <{name}> is not supported")

    def _leave(self, name: str) -> None:
        if name in _REWRITING:
            self._add_rewritten(name, self._open[-1][1])
        elif name in _EDGE_MARKS:
            self._add_mark(_EDGE_MARKS[name])
        self._open.pop()

    def _text(self, text: str) -> None:
        """Expat calls this apart for each line, each line end and each entity."""
        start = self._position()
        if text == "\n":
            self._on_new_line = True
            return
        verbatim = self._document.startswith(text, start) and not (
            text == "&" and self._document.startswith(("&amp;", "&#"), start)
        )
        end = start + len(text) if verbatim else self._document.index(";", start) + 1
        if self._on_new_line:
            # Line ends and indents are layout. They only keep Latin words and numbers apart.
            if not (text := text.lstrip()):
                return
            start, self._on_new_line = end - len(text) if verbatim else start, False
            if self._plain and (self._plain[-1][-1] + text[0]).isascii():
                self._add(" ", Run(0, start, start, " ", False))
        run = Run(0, start, end, text, verbatim)
        if self._open[-1][0] in _REWRITING:
            self._content.append(run)
        else:
            self._add(text, run)

    def _add_rewritten(self, name: str, attributes: dict[str, str]) -> None:
        runs, self._content = self._content, []
        content = "".join(run.visible for run in runs).strip()
        if name == "sub":
            said = attributes["alias"]
        elif name == "phoneme":
            alphabet = attributes.get("alphabet", "pinyin")
            said = ssml_values.with_pinyin(content, attributes["ph"], alphabet)
        else:
            kind, layout = attributes["interpret-as"], attributes.get("format", "")
            said = ssml_values.say_as(content, kind, layout)
            if kind == "ordinal" and self._plain and self._plain[-1].endswith("第"):
                said = said.removeprefix("第")
        start, end = (runs[0].start, runs[-1].end) if runs else (self._position(),) * 2
        if name == "phoneme" and said.count("[") == end - start:
            # Each character keeps a span of its own, as it would without the element.
            for offset, note in enumerate(re.findall(r".+?\]", said), start):
                self._add(note, Run(0, offset, offset + 1, note[0], False))
        else:
            self._add(said, Run(0, start, end, content, False))

    def _add_break(self, seconds: float) -> None:
        if seconds:
            self._add_mark(_BREAK_MARK)
            self._sections.append(Section(self._length, self._sections[-1].style, seconds))

    def _add_mark(self, mark: str) -> None:
        position = self._position()
        self._add(mark, Run(0, position, position, "", False))

    def _add(self, plain: str, run: Run) -> None:
        if (style := self._open[-1][2]) != self._sections[-1].style:
            self._sections.append(Section(self._length, style))
        self._runs.append(run._replace(plain_start=self._length))
        if plain:
            self._plain.append(plain)
            self._length += len(plain)
