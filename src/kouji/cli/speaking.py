"""`kouji say` and `kouji voices`."""

import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from kouji.audio import Samples
from kouji.audio.encoding import Encoder, FormatName
from kouji.audio.writing import format_of, write_audio, write_stream
from kouji.cli.text_input import given_text
from kouji.errors import OptionError, TextError
from kouji.files import PathLike
from kouji.outputs import check_named
from kouji.synthesis import Speech, Synthesizer
from kouji.synthesis.lines import INDEX, script_lines, speak_lines
from kouji.synthesis.model_folder import BUNDLED, files_of, read_description
from kouji.synthesis.sidecars import with_subtitles, with_timings
from kouji.text import Skipped

_STANDARD_STREAM = Path("-")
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
    model: Path | None = None,
    threads: int | None = None,
    noise_scale: float | None = None,
    duration_noise: float | None = None,
) -> None:
    """Speak text into an audio file.

    Parameters
    ----------
    text
        What to say, as plain text or SSML. Without it or --file, standard input is read.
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
    text = given_text(text, file)
    synthesizer = Synthesizer(model, threads, lexicon=lexicon)
    stream = partial(
        synthesizer.stream,
        voice=voice,
        speed=speed,
        seed=seed,
        pitch=pitch,
        volume=volume,
        noise_scale=noise_scale,
        duration_noise=duration_noise,
    )
    if each_line:
        return _say_lines(
            text, stream, output, format_name or "wav", sample_rate, synthesizer, inputs
        )

    chunks: Iterator[Speech] = stream(text)
    if subtitles:
        chunks = with_subtitles(chunks, subtitles)
    if timings:
        chunks = with_timings(chunks, timings)
    if len(text) > _LONG_TEXT and sys.stderr.isatty():
        chunks = _with_progress(chunks, len(text))
    samples = _reporting_skipped(chunks, text)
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
            bar.update(task, completed=chunk.timings[-1].end)
            yield chunk


def _reporting_skipped(chunks: Iterable[Speech], text: str) -> Iterator[Samples]:
    line, counted = 1, 0
    for chunk in chunks:
        for item in chunk.skipped:
            line, counted = line + text.count("\n", counted, item.start), item.start
            _report(item, line)
        yield chunk.samples


def _report(skipped: Skipped, line: int) -> None:
    print(f"Skipped {skipped.text!r} on line {line}: it cannot be spoken", file=sys.stderr)


def voices(*, model: Path | None = None) -> None:
    """List a model's voices with their pitch. The default comes first.

    Parameters
    ----------
    model
        A folder made by `kouji export`, in place of the bundled model.
    """
    for voice in read_description(model or BUNDLED).voices:
        print(f"{voice.name}\t{voice.pitch_hz:.0f} Hz")
