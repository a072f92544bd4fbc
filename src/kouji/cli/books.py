"""`kouji book` and `kouji dub`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from kouji import books
from kouji.errors import OptionError
from kouji.outputs import check_named
from kouji.synthesis import Synthesizer
from kouji.synthesis.model_folder import files_of

_QUOTED = 40  # characters of what is skipped


def book(
    source: Path,
    /,
    *,
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    list_chapters: Annotated[bool, Parameter(name="--list")] = False,
    heading: str | None = None,
    voice: str | None = None,
    speed: float = 1.0,
    pitch: float = 0.0,
    volume: float = 0.0,
    seed: int = 0,
    lexicon: Path | None = None,
    format_name: Annotated[
        Literal["mp3", "opus", "aac", "flac", "wav"] | None, Parameter(name="--format")
    ] = None,
    sample_rate: int | None = None,
    model: Path | None = None,
    threads: int | None = None,
) -> None:
    """Turn a book into an audiobook. The same command resumes.

    Parameters
    ----------
    source
        An .epub, .md or .txt file.
    output
        An .m4b file with chapters, or a folder for a file of each.
    list_chapters
        Show the chapters and their lengths in characters, and speak nothing.
    heading
        A regular expression for the start of each line that opens a chapter, if --list is wrong.
    voice
        One of `kouji voices`.
    speed
        From 0.25 to 4.
    pitch
        Semitones up or down, from -12 to 12.
    volume
        Decibels louder or softer, at most 12.
    seed
        Another seed gives another reading.
    lexicon
        A file of words with your own readings.
    format_name
        Of the files in a folder. The default is mp3.
    sample_rate
        In Hz. The default is the model's own.
    model
        A folder made by `kouji export`, in place of the bundled model.
    threads
        How many cores to use. The default is all.
    """
    found = books.read_book(source, heading)
    for part in found.left_out:
        print(f"Left out {part}: the book sets it apart from its reading order", file=sys.stderr)
    if list_chapters:
        for number, chapter in enumerate(found.chapters, start=1):
            print(number, len(chapter.text), chapter.title, sep="\t")
        return
    if output is None:
        raise OptionError("give -o an .m4b file or a folder, or ask for --list")
    done = books.narrate(
        found,
        output,
        Synthesizer(model, threads, lexicon=lexicon),
        books.Narrator(voice, speed, pitch, volume, seed),
        format_name=format_name,
        sample_rate=sample_rate,
        inputs=[lexicon, *files_of(model)],
    )
    for text, count in done.skipped.most_common():
        print(f"Skipped {text[:_QUOTED]!r} ({count}×): it cannot be spoken", file=sys.stderr)
    print(f"Wrote {output}; chapters: {done.chapters}, of which {done.kept} were already made")


def dub(
    subtitles: Path,
    /,
    *,
    output: Annotated[Path, Parameter(alias="-o")],
    report: Path | None = None,
    voice: str | None = None,
    speed: float = 1.0,
    max_speed: float | None = None,
    pitch: float = 0.0,
    volume: float = 0.0,
    seed: int = 0,
    lexicon: Path | None = None,
    sample_rate: int | None = None,
    model: Path | None = None,
    threads: int | None = None,
) -> None:
    """Speak subtitles into one track, each line within its cue, and list those that do not fit.

    Parameters
    ----------
    subtitles
        An .srt, .vtt, .ass or .ssa file.
    output
        The file to write: .wav, .flac, .mp3, .opus or .aac.
    report
        Also write this table, with the time and speed of every line.
    voice
        One of `kouji voices`.
    speed
        Of a line that has room, from 0.25 to 4.
    max_speed
        The fastest that a line is said to fit its cue. The default is 1.5 times --speed.
    pitch
        Semitones up or down, from -12 to 12.
    volume
        Decibels louder or softer, at most 12.
    seed
        Another seed gives another reading.
    lexicon
        A file of words with your own readings.
    sample_rate
        In Hz. The default is the model's own.
    model
        A folder made by `kouji export`, in place of the bundled model.
    threads
        How many cores to use. The default is all.
    """
    check_named(output, report, inputs=[subtitles, lexicon, *files_of(model)])
    lines = books.dub(
        books.read_cues(subtitles),
        output,
        Synthesizer(model, threads, lexicon=lexicon),
        books.Narrator(voice, speed, pitch, volume, seed),
        max_speed=max_speed,
        sample_rate=sample_rate,
    )
    if report:
        books.write_report(lines, report)
    for line in lines:
        minutes, seconds = divmod(int(line.cue.start), 60)
        where = f"Cue {line.cue.number} at {minutes}:{seconds:02}"
        if line.overrun:
            print(f"{where} runs {line.overrun:.2f} s over: {line.cue.text}")
        for text in line.left_out:
            print(f"{where} leaves out {text[:_QUOTED]!r}")
    over = sum(line.overrun > 0 for line in lines)
    print(f"Wrote {output}; {len(lines) - over} of {len(lines)} lines fit their cues")
