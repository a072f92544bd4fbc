"""SSML to plain text for the front end, with a way back to places in the document."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, replace
from operator import attrgetter
from xml.parsers import expat

from kouji.documents import ssml_values
from kouji.documents.azure import is_azure_voice
from kouji.documents.utterances import Style
from kouji.errors import TextError
from kouji.text.english.stretches import english_stretches
from kouji.text.layout import Run, SourceMap

MAX_BREAK_SECONDS = 30

_BLANKS = r"[\ufeff\s]*+"
_COMMENTS = r"(?:(?:<!--.*?-->|<\?(?!xml\s).*?\?>)\s*+)*+"
_ROOT = r"<\?xml\s|<!DOCTYPE\s+speak|<(?:[\w.-]+:)?speak[\s/>]"
_OPENING = re.compile(rf"{_BLANKS}(?={_COMMENTS}(?:{_ROOT}))", re.DOTALL)
_UNDECIDED = re.compile(
    rf"{_BLANKS}{_COMMENTS}(?:<!--.*|<\?.*|<[-!A-Za-z\d_.:]*|<!DOCTYPE\s+[a-z]*)?", re.DOTALL
)
_ATTRIBUTES = {
    "speak": {"version"},
    "p": set(),
    "s": set(),
    "break": {"time", "strength"},
    "phoneme": {"ph", "alphabet"},
    "say-as": {"interpret-as", "format", "detail"},
    "sub": {"alias"},
    "prosody": {"rate", "pitch", "volume", "range", "contour"},
    "emphasis": {"level"},
    "voice": {"name", "effect", "gender"},
}
# These ask for nothing that a model could do. Their text is read, whatever their attributes.
_PASSED_OVER = {"mark", "bookmark", "lang", "w", "token", "lookup", "meta"}
_UNREAD = {"desc", "metadata"}
# Nothing is ever fetched, so these are reported as skipped.
_FETCHING = {"audio", "lexicon", "mstts:backgroundaudio"}
_REQUIRED = {"phoneme": "ph", "say-as": "interpret-as", "sub": "alias"}
_REWRITING = ("phoneme", "say-as", "sub")
_EDGE_MARKS = {"p": "\n", "s": "。"}
_BREAK_MARK = "；"  # It keeps sandhi and numbers from running on across a break.
_CONTEXT = 200  # characters


@dataclass
class Section:
    """The plain text from `plain_start` up to the next section."""

    plain_start: int
    style: Style
    break_seconds: float | None = None  # silence before it, in place of the usual pause


@dataclass(frozen=True)
class Markup:
    document: str
    runs: list[Run]  # its text; the tags lie between them
    source: SourceMap
    sections: list[Section]

    def section_at(self, plain_position: int) -> int:
        return bisect_right(self.sections, plain_position, key=attrgetter("plain_start")) - 1


@dataclass
class _Element:
    name: str
    attributes: dict[str, str]
    style: Style
    closing_seconds: float = 0.0


def parse_ssml(text: str, english: bool) -> Markup | None:
    """None unless `text` opens as an SSML document does, so that "a<b" and "A&B" stay text.

    `english` is for a model that has English phones.
    """
    opening = _OPENING.match(text)
    return _Parser(text, opening.end(), english).parse() if opening else None


def may_be_ssml(opening: str) -> bool:
    """Whether a text that opens so is SSML, or could still turn out to be."""
    return bool(_OPENING.match(opening) or _UNDECIDED.fullmatch(opening))


def total_break(sections: Iterable[Section]) -> float | None:
    seconds = sum(section.break_seconds or 0 for section in sections)
    if seconds > MAX_BREAK_SECONDS:
        raise TextError(f"SSML asks for a break of {seconds:g} s; the most is {MAX_BREAK_SECONDS}")
    return seconds or None


class _Parser:
    def __init__(self, document: str, start: int, english: bool) -> None:
        self._document, self._start, self._english = document, start, english
        self._bytes = document[start:].encode("utf-8", "surrogatepass")
        self._place = (0, start)  # the same point in bytes and in characters
        self._expat = expat.ParserCreate("utf-8")
        self._last_said = ""  # up to `_CONTEXT` characters
        self._length = 0  # of the plain text
        self._runs: list[Run] = []
        self._sections = [Section(0, Style())]
        self._open: list[_Element] = []
        self._unread = 0  # how many of them hide their text
        self._content: list[Run] = []  # of the open element, if it is one that is rewritten
        self._on_new_line = False
        self._prefix = ""  # the root's, as in <ssml:speak>
        self._for_azure = False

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
        return Markup(self._document, self._runs, SourceMap(self._runs), self._sections)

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
        if not self._open:
            self._prefix = name[: name.find(":") + 1]
        name = name.removeprefix(self._prefix)
        self._for_azure |= "xmlns:mstts" in attributes or is_azure_voice(attributes.get("name", ""))
        if not self._unread:
            self._check(name, attributes)
        self._unread += name in _UNREAD
        self._open.append(_Element(name, attributes, self._style(name, attributes)))
        if name == "break":
            self._add_break(ssml_values.break_seconds(attributes))
        elif name in _EDGE_MARKS:
            self._add_mark(_EDGE_MARKS[name])
        elif name == "mstts:silence":
            self._add_silence(attributes)
        elif name in _FETCHING:
            start = self._position()
            tag = self._document[start : self._document.index(">", start) + 1]
            self._add(Run(start, tag, skipped=True))

    def _style(self, name: str, attributes: dict[str, str]) -> Style:
        style = self._open[-1].style if self._open else Style()
        if name == "voice":
            return replace(style, voice=attributes.get("name", style.voice))
        if name == "prosody":
            return ssml_values.with_prosody(style, attributes, self._for_azure)
        return ssml_values.with_emphasis(style, attributes) if name == "emphasis" else style

    def _check(self, name: str, attributes: dict[str, str]) -> None:
        ignored = name in _PASSED_OVER | _UNREAD | _FETCHING or ":" in name  # a vendor's own
        if not (name in _ATTRIBUTES or ignored):
            raise TextError(f"<{name}> is not supported; use {', '.join(_ATTRIBUTES)}")
        if (name == "speak") == bool(self._open):
            raise TextError("<speak> must be the outermost element, and only that")
        if self._open and self._open[-1].name in _REWRITING:
            raise TextError(f"<{self._open[-1].name}> may hold only text")
        if name in _REQUIRED and _REQUIRED[name] not in attributes:
            raise TextError(f"<{name}> needs the attribute {_REQUIRED[name]}")
        for attribute in () if ignored else attributes:
            if not (attribute in _ATTRIBUTES[name] or ":" in attribute or attribute == "xmlns"):
                raise TextError(f"the attribute {attribute} of <{name}> is not supported")

    def _leave(self, _: str) -> None:
        element = self._open[-1]
        if element.name in _REWRITING:
            self._add_rewritten(element.name, element.attributes)
        elif element.name in _EDGE_MARKS:
            self._add_mark(_EDGE_MARKS[element.name])
        self._add_break(element.closing_seconds)
        self._unread -= element.name in _UNREAD
        self._open.pop()

    def _text(self, text: str) -> None:
        """Expat calls this apart for each line, each line end and each entity."""
        start = self._position()
        if text == "\n" or self._unread:
            self._on_new_line |= text == "\n"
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
            if self._last_said and (self._last_said[-1] + text[0]).isascii():
                self._add(Run(start, "", " ", " "))
        run = Run(start, self._document[start:end], text, text)
        if self._open[-1].name in _REWRITING:
            self._content.append(run)
        else:
            self._add(run)

    def _add_rewritten(self, name: str, attributes: dict[str, str]) -> None:
        runs, self._content = self._content, []
        content = "".join(run.shown for run in runs).strip()
        if name == "sub":
            said = attributes["alias"]
        elif name == "phoneme":
            alphabet = attributes.get("alphabet", "pinyin")
            said = ssml_values.with_pinyin(content, attributes["ph"], alphabet)
        else:
            kind, layout = attributes["interpret-as"], attributes.get("format", "")
            said = ssml_values.say_as(content, kind, layout, self._is_in_english(content))
            if kind == "ordinal" and self._last_said.endswith("第"):
                said = said.removeprefix("第")
        start, end = (runs[0].start, runs[-1].end) if runs else (self._position(),) * 2
        if name == "phoneme" and said.count("[") == end - start:
            # Each character keeps a span of its own, as it would without the element.
            for offset, note in enumerate(re.findall(r".+?\]", said), start):
                self._add(Run(offset, note[0], note, note[0]))
        else:
            self._add(Run(start, self._document[start:end], said, content))

    def _is_in_english(self, content: str) -> bool:
        """Whether `content` carries on an English sentence."""
        text, start = self._last_said + content, len(self._last_said)
        stretches = english_stretches(text, start, len(text)) if self._english else []
        return any(len(content) - 1 in stretch for stretch in stretches)

    def _add_silence(self, attributes: dict[str, str]) -> None:
        """Azure's pause before or after the element that holds it."""
        place = attributes.get("type", "").lower().removesuffix("-exact")
        if place in ("leading", "tailing"):
            seconds = ssml_values.break_seconds({"time": attributes.get("value", "")})
            if place == "leading":
                self._add_break(seconds)
            else:
                self._open[-2].closing_seconds = seconds

    def _add_break(self, seconds: float) -> None:
        if seconds:
            self._add_mark(_BREAK_MARK)
            self._sections.append(Section(self._length, self._sections[-1].style, seconds))
            total_break(self._sections[-1:])  # Refused now, not when a long text has come that far.

    def _add_mark(self, mark: str) -> None:
        self._add(Run(self._position(), "", mark))

    def _add(self, run: Run) -> None:
        if (style := self._open[-1].style) != self._sections[-1].style:
            self._sections.append(Section(self._length, style))
        self._runs.append(run)
        self._last_said = (self._last_said + run.said)[-_CONTEXT:]
        self._length += len(run.said)
