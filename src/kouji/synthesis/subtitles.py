"""Timings to SRT and WebVTT, showing the text as the caller wrote it, without its markup."""

import html
import re
import sys
import textwrap
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from kouji.errors import OptionError
from kouji.synthesis.timings import Timing
from kouji.text.layout import Run, SourceMap

# Phrases share a cue up to this many characters, of which Latin ones count half. One phrase is
# never split, but a long one in English is wrapped.
CUE_CHARACTERS = 18
_ENGLISH_LINE = 42  # characters
_CUE_SILENCE = 0.4  # seconds; a longer pause always ends a cue

_ENDS_SENTENCE = re.compile(r"[。！？!?…\n]|\.\s")
_PINYIN_NOTE = re.compile(r"[\[［(（][^\[\]［］()（）]*[A-Za-zà-ǜ][^\[\]［］()（）]*[\]］)）]")
_OPENING_MARKS = re.compile(r"""(?:[“‘「『《〈（(\[【]|(?<=\s)["'])*\Z""")
_BLANKS = re.compile(r"[\s\x00-\x1f\x7f\ufeff\ud800-\udfff]+")
# SRT has no escapes, and players take these for tags. Their full-width forms look the same.
_SRT_SAFE = str.maketrans("<>{}\\", "＜＞｛｝＼")


class _Syntax(NamedTuple):
    header: str
    decimal_mark: str
    escape: Callable[[str], str]


SUBTITLE_FORMATS = {
    "srt": _Syntax("", ",", lambda text: text.translate(_SRT_SAFE)),
    "vtt": _Syntax("WEBVTT\n\n", ".", lambda text: html.escape(text, quote=False)),
}


@dataclass
class _Cue:
    text: str
    start_seconds: float
    end_seconds: float


def _width(text: str) -> float:
    return len(text) - sum(map(str.isascii, text)) / 2


def _in_lines(text: str) -> str:
    if len(text) <= _ENGLISH_LINE or _width(text) > 0.6 * len(text):  # Chinese is not wrapped.
        return text
    return textwrap.fill(text, _ENGLISH_LINE, break_long_words=False, break_on_hyphens=False)


def unspoken(source: SourceMap, start: int, end: int) -> str:
    """What a reader should see between two syllables: punctuation, but no inline pinyin."""
    return _PINYIN_NOTE.sub("", source.shown(start, end))


class Subtitler:
    """Makes one file: call `add` for each chunk, then `finish`, and join what they return."""

    def __init__(self, format_name: str) -> None:
        if format_name not in SUBTITLE_FORMATS:
            raise OptionError(f"subtitles are {' or '.join(SUBTITLE_FORMATS)}, not {format_name!r}")
        self._source, self._syntax = SourceMap(), SUBTITLE_FORMATS[format_name]
        self._ready = [self._syntax.header]
        self._count = 0
        self._shown = 0  # characters of the text
        self._phrase: _Cue | None = None  # the speech since the last pause
        self._cue: _Cue | None = None  # the phrases before it that are not yet written

    def add(self, timings: Iterable[Timing], runs: Iterable[Run]) -> str:
        """The cues that a chunk's `timings` and `runs` complete."""
        self._source.forget(self._shown)
        self._source.extend(runs)
        for timing in timings:
            if self._phrase is None or timing.start >= self._shown:  # not the rest of a number
                self._phrase = self._advance_to(timing)
            self._phrase.end_seconds = timing.end_seconds
        return self._take()

    def finish(self) -> str:
        if self._phrase:
            self._phrase.text += self._unspoken(sys.maxsize)
            self._close(self._phrase)
            self._write_cue()
        return self._take()

    def _unspoken(self, end: int) -> str:
        return unspoken(self._source, self._shown, end)

    def _advance_to(self, timing: Timing) -> _Cue:
        between = self._unspoken(timing.start)
        phrase = self._phrase
        if phrase and timing.start_seconds > phrase.end_seconds:
            closing = _OPENING_MARKS.sub("", between)
            phrase.text += closing
            self._close(phrase)
            if _ENDS_SENTENCE.search(closing):
                self._write_cue()
            phrase, between = None, between[len(closing) :]
        phrase = phrase or _Cue("", timing.start_seconds, timing.end_seconds)
        phrase.text += between + self._source.shown(timing.start, timing.end)
        self._shown = timing.end
        return phrase

    def _close(self, phrase: _Cue) -> None:
        cue = self._cue
        long_silence = cue and phrase.start_seconds - cue.end_seconds > _CUE_SILENCE
        if cue and not long_silence and _width((cue.text + phrase.text).strip()) <= CUE_CHARACTERS:
            cue.text += phrase.text
            cue.end_seconds = phrase.end_seconds
        else:
            self._write_cue()
            self._cue = phrase

    def _write_cue(self) -> None:
        cue, self._cue = self._cue, None
        if cue and (text := self._syntax.escape(_in_lines(_BLANKS.sub(" ", cue.text).strip()))):
            self._count += 1
            times = f"{self._clock(cue.start_seconds)} --> {self._clock(cue.end_seconds)}"
            self._ready.append(f"{self._count}\n{times}\n{text}\n\n")

    def _clock(self, seconds: float) -> str:
        whole, milliseconds = divmod(round(seconds * 1000), 1000)
        clock = f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}"
        return f"{clock}{self._syntax.decimal_mark}{milliseconds:03}"

    def _take(self) -> str:
        ready, self._ready = self._ready, []
        return "".join(ready)
