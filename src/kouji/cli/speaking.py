"""`kouji say` and `kouji voices`."""

import re
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from kouji.audio import Samples
from kouji.audio.encoding import Encoder, FormatName
from kouji.audio.writing import format_of, write_audio, write_stream
from kouji.cli.text_input import arriving_text, given_text
from kouji.errors import OptionError, TextError
from kouji.files import PathLike
from kouji.outputs import check_named
from kouji.synthesis import Speech, Synthesizer
from kouji.synthesis.lines import INDEX, script_lines, speak_lines
from kouji.synthesis.model_folder import BUNDLED, files_of, read_description
from kouji.synthesis.sidecars import with_subtitles, with_timings
from kouji.text import Skipped

_STANDARD_STREAM = Path("-")
_QUOTED = 40  # characters of what is skipped
_LONG_TEXT = 1000  # characters; anything shorter is done before a progress bar could be seen


def say(
    text: str | None = None,
    /,
    *,
    output: Annotated[Path, Parameter(alias="-o", allow_leading_hyphen=True)],
    file: Path | None = None,
    voice: str | None = None,
    speed: float = 1.0,
    pitch: float = 0.0,
    volume: float = 0.0,
    seed: int | None = None,
    lexicon: Path | None = None,
    format_name: Annotated[FormatName | None, Parameter(name="--format")] = None,
    sample_rate: int | None = None,
    subtitles: Path | None = None,
    timings: Path | None = None,
    each_line: bool = False,
    plain: bool = False,
    model: Path | None = None,
    threads: int | None = None,
    noise_scale: float | None = None,
    duration_noise: float | None = None,
) -> None:
    """Speak text into an audio file.

    Parameters
    ----------
    text
        What to say: plain text, Markdown, HTML or SSML. Without it or --file, standard input is
        spoken as it comes.
    output
        The file to write: .wav, .flac, .mp3, .opus, .aac or .pcm. With `-`, standard output.
    file
        A text file to speak, of any length.
    voice
        One of `kouji voices`.
    speed
        From 0.25 to 4.
    pitch
        Semitones up or down, from -12 to 12.
    volume
        Decibels louder or softer, at most 12.
    seed
        The same seed gives the same audio.
    lexicon
        A file of words with your own readings.
    format_name
        For standard output and --each-line, which have no extension to go by. The default is wav.
    sample_rate
        In Hz, from 8000 to 48000. The default is the model's own.
    subtitles
        Also write this .srt or .vtt file.
    timings
        Also write this .json file, with the time of each character.
    each_line
        Write a numbered file for each line, into the folder that --output names.
    plain
        Take the text as it stands, not as Markdown, HTML, LaTeX or SSML.
    model
        A folder made by `kouji export`, in place of the bundled model.
    threads
        How many cores to use. The default is all.
    noise_scale
        How much the sound varies, from 0 to 2.
    duration_noise
        How much the rhythm varies, from 0 to 2.
    """
    piped = output == _STANDARD_STREAM
    if each_line and (piped or subtitles or timings):
        raise OptionError("--each-line writes a folder, and no subtitles or timings")
    if piped and sys.stdout.isatty():
        raise OptionError("standard output is a terminal; pipe it, or give -o a file")
    if not (piped or each_line) and (format_name or format_of(output)) != format_of(output):
        raise OptionError(f"--format is {format_name}, but the file is {output}")
    if text is None and file is None and sys.stdin.isatty():
        raise OptionError("give TEXT or --file, or pipe text in")
    inputs = [file or "/dev/stdin", lexicon, *files_of(model)]
    check_named(None if piped else output, subtitles, timings, inputs=inputs)
    live = text is None and file is None and not each_line
    text = "" if live else given_text(text, file)
    synthesizer = Synthesizer(model, threads, lexicon=lexicon)
    stream = partial(
        synthesizer.stream,
        voice=voice,
        speed=speed,
        seed=seed,
        ssml=not plain,
        layout=not plain,
        pitch=pitch,
        volume=volume,
        noise_scale=noise_scale,
        duration_noise=duration_noise,
    )
    if each_line:
        return _say_lines(
            text, stream, output, format_name or "wav", sample_rate, synthesizer, inputs
        )

    lines = _Lines()
    chunks: Iterator[Speech] = stream(
        map(lines.note, arriving_text()) if live else lines.note(text)
    )
    if subtitles:
        chunks = with_subtitles(chunks, subtitles)
    if timings:
        chunks = with_timings(chunks, timings)
    if len(text) > _LONG_TEXT and sys.stderr.isatty():
        chunks = _with_progress(chunks, len(text))
    samples = _reporting_skipped(chunks, lines)
    if piped:
        return write_stream(
            sys.stdout.buffer,
            samples,
            Encoder(format_name or "wav", synthesizer.sample_rate, sample_rate),
        )
    return write_audio(output, samples, sample_rate, source_rate=synthesizer.sample_rate)


def _say_lines(
    script: str,
    stream: Callable[[str], Iterator[Speech]],
    folder: Path,
    format_name: str,
    sample_rate: int | None,
    synthesizer: Synthesizer,
    inputs: Iterable[PathLike | None],
) -> None:
    from kouji.progress import track

    lines = script_lines(script, format_name)
    spoken = speak_lines(
        lines, stream, folder, synthesizer.sample_rate, sample_rate, synthesizer.threads, inputs
    )
    problems = []
    for line, skipped, problem in track(spoken, "Speaking", len(lines)):
        problems += [f"line {line.number}: {problem}"] if problem else []
        for item in skipped:
            _report(item, line.number)
    if problems:
        raise TextError(
            f"{problems[0]}; {len(problems)} of {len(lines)} lines have no file, "
            f"as {folder / INDEX} shows"
        )


def _with_progress(chunks: Iterable[Speech], characters: int) -> Iterator[Speech]:
    from kouji.progress import progress_bar

    with progress_bar() as bar:
        task = bar.add_task("Speaking", total=characters)
        for chunk in chunks:
            if chunk.timings:
                bar.update(task, completed=chunk.timings[-1].end)
            yield chunk


class _Lines:
    """The lines of places in a text, asked for in order."""

    def __init__(self) -> None:
        self._ends: deque[int] = deque()
        self._length, self._number = 0, 1

    def note(self, fragment: str) -> str:
        self._ends.extend(self._length + end.start() for end in re.finditer("\n", fragment))
        self._length += len(fragment)
        return fragment

    def number(self, position: int) -> int:
        while self._ends and self._ends[0] < position:
            self._ends.popleft()
            self._number += 1
        return self._number


def _reporting_skipped(chunks: Iterable[Speech], lines: _Lines) -> Iterator[Samples]:
    for chunk in chunks:
        for item in chunk.skipped:
            _report(item, lines.number(item.start))
        if chunk.timings:
            lines.number(chunk.timings[0].start)  # so that the earlier ones are let go
        yield chunk.samples


def _report(skipped: Skipped, line: int) -> None:
    text = skipped.text if len(skipped.text) <= _QUOTED else skipped.text[:_QUOTED] + "…"
    print(f"Skipped {text!r} on line {line}: it cannot be spoken", file=sys.stderr)


def voices(*, model: Path | None = None) -> None:
    """List a model's voices with their pitch. The default comes first.

    Parameters
    ----------
    model
        A folder made by `kouji export`, in place of the bundled model.
    """
    for voice in read_description(model or BUNDLED).voices:
        print(f"{voice.name}\t{voice.pitch_hz:.0f} Hz")
