"""Subtitles to one track in which each line is said within its cue."""

import html
import logging
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pysubs2
from msgspec.structs import replace

from kouji.audio import Samples
from kouji.audio.writing import write_audio
from kouji.books.narrator import Narrator
from kouji.errors import FileError, OptionError
from kouji.files import PathLike, read_text, write_table
from kouji.progress import track
from kouji.synthesis import Speech, Synthesizer
from kouji.synthesis.options import FASTEST

USUAL_HURRY = 1.5  # times the narrator's own speed
_LONGEST_TRACK = 24 * 3600  # seconds
_TRIES = 5  # at a line's speed. Its edges do not shorten with it, so one does not always do.
_CHINESE = re.compile("[一-鿿]")
_SOUND_NOTE = re.compile(r"[\[【(（][^\[\]【】()（）]*[\]】)）]")  # as a whole line: [音乐]
_NEW_SPEAKER = re.compile(r"^[-–—－]+(?!\d)\s*")
# pysubs2 takes these for words of the cue before.
_NO_PART_OF_A_CUE = re.compile(
    r"""(?<=\n\n) NOTE (?=\s) (?:(?!-->).)*+ (?:\n(?!.*-->).+)*+ $  # WebVTT's comments,
      | (?<=\n\n) (?!.*-->) .+ \n (?=.*-->)                       # its names for cues,
      | <(?:\d+:)?\d\d:\d\d\.\d+>                                # and its times of words
      | ^ \d+ [ ]* \n (?=.*-->)                                   # a number with no gap above it
    """,
    re.VERBOSE | re.MULTILINE,
)
_log = logging.getLogger(__name__)


class Cue(NamedTuple):
    number: int  # its place in the file, from 1
    start: float  # seconds
    end: float
    text: str
    notes: Sequence[str] = ()  # of sounds, which are shown but not said


class DubbedLine(NamedTuple):
    cue: Cue
    start: float  # seconds, in the track
    end: float
    speed: float
    left_out: list[str]

    @property
    def overrun(self) -> float:
        """Seconds past the end of its cue; 0 if it fits."""
        return max(0.0, round(self.end - self.cue.end, 3)) if self.end > self.start else 0.0


def read_cues(path: PathLike) -> list[Cue]:
    """The cues of an SRT, WebVTT or ASS file, in order of time."""
    kind = Path(path).suffix.lower()[1:]
    if kind not in ("srt", "vtt", "ass", "ssa"):
        raise FileError(f"{path} must end in .srt, .vtt or .ass")
    text = _NO_PART_OF_A_CUE.sub("", read_text(path))
    try:
        with warnings.catch_warnings(action="ignore"):  # Broken times are refused below.
            events = pysubs2.SSAFile.from_string(text, format_=kind).get_text_events()
    except (pysubs2.Pysubs2Error, ValueError) as error:
        raise FileError(f"{path} cannot be read as subtitles: {error}") from error
    if not events:
        raise FileError(f"{path} holds no cues")
    shown = [_lines(event.plaintext) for event in events]
    mixed = sum(len({bool(_CHINESE.search(line)) for line in lines}) == 2 for lines in shown)
    if translated := mixed > max(1, len(events) / 2):
        _log.warning("%s is in two languages; only its Chinese is spoken", path)

    cues = []
    for number, (event, lines) in enumerate(zip(events, shown, strict=True), start=1):
        # The parser takes a line of times that it cannot read for more of the cue before.
        if broken := next((line for line in lines if "-->" in line), None):
            raise FileError(f"{path} has times that cannot be read: {broken}")
        if not 0 <= event.start <= event.end <= 1000 * _LONGEST_TRACK:
            raise FileError(f"cue {number} of {path} ends before it starts, or after 24 hours")
        chinese = list(filter(_CHINESE.search, lines))
        lines = chinese if translated and chinese else lines
        notes = list(filter(_SOUND_NOTE.fullmatch, lines))
        said = " ".join(_NEW_SPEAKER.sub("，", line) for line in lines if line not in notes)
        cues.append(Cue(number, event.start / 1000, event.end / 1000, said.lstrip("，"), notes))
    return sorted(cues, key=lambda cue: cue.start)


def _lines(text: str) -> list[str]:
    return [line.strip() for line in html.unescape(text).split("\n") if line.strip()]


class _Take(NamedTuple):
    samples: Samples
    speed: float
    left_out: list[str]


def dub(
    cues: Sequence[Cue],
    output: PathLike,
    synthesizer: Synthesizer,
    narrator: Narrator | None = None,
    *,
    max_speed: float | None = None,
    sample_rate: int | None = None,
) -> list[DubbedLine]:
    """Write a track that lasts until the last cue ends, and tell when each line is said.

    A line is hurried only as much as its cue needs, up to `max_speed`. One that is still too long
    is never cut: it runs over, and the next waits for it.
    """
    narrator, rate = narrator or Narrator(), synthesizer.sample_rate
    narrator.check(synthesizer)
    fastest = min(FASTEST, USUAL_HURRY * narrator.speed) if max_speed is None else max_speed
    if not narrator.speed <= fastest <= FASTEST:
        raise OptionError(
            f"max speed must be from {narrator.speed:g} to {FASTEST}, not {fastest:g}"
        )

    def take(cue: Cue, not_before: int = 0) -> _Take:
        room = round(cue.end * rate) - max(round(cue.start * rate), not_before)
        return _fit(cue.text, room, synthesizer, narrator, fastest)

    lines: list[DubbedLine] = []

    def samples(takes: Iterable[_Take]) -> Iterator[Samples]:
        written = 0
        for cue, spoken in zip(track(cues, "Dubbing"), takes, strict=True):
            start = max(written, round(cue.start * rate))
            if start > round(cue.start * rate):
                spoken = take(cue, written)
            yield from _silence(start - written, rate)
            yield spoken.samples
            written = start + len(spoken.samples)
            left_out = [*cue.notes, *spoken.left_out]
            lines.append(DubbedLine(cue, start / rate, written / rate, spoken.speed, left_out))
        yield from _silence(round(max(cue.end for cue in cues) * rate) - written, rate)

    with ThreadPoolExecutor(synthesizer.threads) as pool:
        takes = pool.map(take, cues, buffersize=2 * synthesizer.threads)
        write_audio(output, samples(takes), sample_rate, source_rate=rate)
    return lines


def write_report(lines: Iterable[DubbedLine], path: PathLike) -> None:
    def row(line: DubbedLine) -> list[object]:
        cue = line.cue
        figures = cue.start, cue.end, line.start, line.end, line.overrun, line.speed
        return [cue.number, *(round(x, 3) for x in figures), cue.text, " ".join(line.left_out)]

    times = "cue_start", "cue_end", "start", "end", "overrun"
    write_table(path, ["cue", *times, "speed", "text", "left_out"], map(row, lines))


def _fit(
    text: str, room: int, synthesizer: Synthesizer, narrator: Narrator, fastest: float
) -> _Take:
    """`text` in at most `room` samples, or else at the `fastest` speed."""
    passage, speed = synthesizer.passage(text or "。", ssml=False, layout=False), narrator.speed
    for tries in count(1):
        speech = Speech.join(replace(narrator, speed=speed).stream(synthesizer, passage))
        samples = speech.samples if speech.timings else speech.samples[:0]
        if len(samples) <= max(room, 0) or speed == fastest:
            break
        needed = speed * len(samples) / max(room, 1) * (1 + 0.01 * tries)
        speed = min(needed, fastest) if tries < _TRIES else fastest
    return _Take(samples, speed, [item.text for item in speech.skipped])


def _silence(length: int, rate: int) -> Iterator[Samples]:
    """A second at a time, since a film can go for an hour without a word."""
    for left in range(length, 0, -rate):
        yield np.zeros(min(left, rate), np.float32)
