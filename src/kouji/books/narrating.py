"""A book to a folder with a file for each chapter, or to one M4B. The same call resumes.

book.json      the settings, and what each chapter's file is to say
0001 TITLE.*   a chapter, which appears only when it is whole
"""

import hashlib
import logging
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from msgspec.structs import asdict, replace

from kouji.audio import Samples
from kouji.audio.encoding import FORMATS, Encoder
from kouji.audio.m4b import write_m4b
from kouji.audio.writing import is_labelled, write_audio
from kouji.books.chapters import Book, Chapter
from kouji.books.narrator import Narrator
from kouji.documents.passage import Passage
from kouji.errors import OptionError, TextError
from kouji.files import PathLike, Record, read_record, write_record
from kouji.outputs import check_named, claim, is_record, wrote
from kouji.progress import progress_bar, track
from kouji.synthesis import Synthesizer

FORMAT_VERSION = 1
PLAN = "book.json"
_CLOSING_SECONDS = 1.5  # of silence after a chapter
_UNSAFE_IN_A_NAME = re.compile(r'[\x00-\x20\x7f<>:"/\\|?*]+')
_log = logging.getLogger(__name__)


class _Part(Record, frozen=True):
    file: str
    reading: str  # a hash of the chapter's text and of how it is read


class _Plan(Record, frozen=True):
    format_version: int
    title: str
    model: str  # a hash of its description
    format: str
    sample_rate: int
    narrator: Narrator
    chapters: list[_Part]


class Narration(NamedTuple):
    chapters: int
    kept: int  # of them, from an earlier call
    skipped: Counter[str]  # each thing that could not be spoken, and how often it came


def narrate(
    book: Book,
    output: PathLike,
    synthesizer: Synthesizer,
    narrator: Narrator | None = None,
    *,
    format_name: str | None = None,
    sample_rate: int | None = None,
    inputs: Iterable[PathLike | None] = (),
) -> Narration:
    """Write `output`: an .m4b file, or else a folder of chapters in `format_name`, by default MP3.

    A chapter that is already there is kept, unless its text or its reading has changed.
    """
    target, inputs, narrator = Path(output), [book.source, *inputs], narrator or Narrator()
    folder, format_name = _place(target, format_name)
    sample_rate = sample_rate or synthesizer.sample_rate
    # All that can be refused is, before hours of work.
    check_named(target, inputs=inputs)
    narrator.check(synthesizer)
    Encoder(format_name, synthesizer.sample_rate, sample_rate).finish()
    chapters, readings, skipped = _read_through(book, synthesizer)

    parts = [
        _Part(f"{number:04} {_file_name(chapter.title)}".strip() + f".{format_name}", reading)
        for number, (chapter, reading) in enumerate(zip(chapters, readings, strict=True), start=1)
    ]
    model = hashlib.sha256(msgspec.json.encode(synthesizer.description)).hexdigest()[:16]
    narrator = replace(narrator, voice=narrator.voice or synthesizer.voices[0])
    plan = _Plan(FORMAT_VERSION, book.title, model, format_name, sample_rate, narrator, parts)
    _adopt(plan, folder, inputs)
    files = [folder / part.file for part in parts]
    missing = {file: each for file, each in zip(files, chapters, strict=True) if not file.exists()}
    _speak(missing, synthesizer, narrator, sample_rate)

    if folder != target:
        titled = [(chapter.title, file) for chapter, file in zip(chapters, files, strict=True)]
        write_m4b(target, titled, book.title, book.author, book.cover)
        for file in [*files, folder / PLAN]:
            file.unlink()
        with suppress(OSError):  # The user may have put something there.
            folder.rmdir()
    return Narration(len(chapters), len(chapters) - len(missing), skipped)


def _place(target: Path, format_name: str | None) -> tuple[Path, str]:
    """The folder for the chapters' files, and their format."""
    if target.suffix.lower() == ".m4b":
        if format_name not in (None, "aac") or target.is_dir():
            raise OptionError(f"{target} names one file of AAC, not a folder of another format")
        return target.with_name(f"{target.name}.parts"), "aac"
    if target.suffix.lower()[1:] in (*FORMATS, "m4a") and not target.is_dir():
        raise OptionError(f"a book goes to an .m4b file or to a folder, not to {target}")
    if format_name == "pcm":
        raise OptionError("a chapter cannot be raw PCM, which has no room for its label")
    return target, format_name or "mp3"


def _file_name(title: str) -> str:
    return _UNSAFE_IN_A_NAME.sub(" ", title)[:50].strip(" .")


def _passage(chapter: Chapter, synthesizer: Synthesizer) -> Passage:
    return synthesizer.passage(chapter.text, ssml=False)


def _read_through(
    book: Book, synthesizer: Synthesizer
) -> tuple[list[Chapter], list[str], Counter[str]]:
    """The chapters that have something to say, a hash of each one's reading, and what is skipped.

    Reading costs little beside speaking. After a change to the lexicon, it tells which chapters
    have to be spoken again.
    """
    chapters, readings, skipped = [], [], Counter[str]()
    for chapter in track([each for each in book.chapters if each.text.strip()], "Reading"):
        said = []
        for utterance in _passage(chapter, synthesizer).utterances():
            said += [syllable.pinyin for syllable in utterance.syllables]
            skipped.update(item.text for item in utterance.skipped)
        if said:
            chapters.append(chapter)
            readings.append(hashlib.sha256(" ".join([chapter.text, *said]).encode()).hexdigest())
    if not chapters:
        raise TextError(f"{book.title} has nothing that can be spoken")
    return chapters, readings, skipped


def _adopt(plan: _Plan, folder: Path, inputs: list[PathLike | None]) -> None:
    """Make `plan` the folder's, leaving only those chapters of an earlier one that it shares."""
    claim(folder, {PLAN: is_record("narrator", "chapters")}, inputs)
    former = read_record(folder / PLAN, _Plan, FORMAT_VERSION) if (folder / PLAN).exists() else None
    made = [
        part
        for part in (former.chapters if former else [])
        if part.file == Path(part.file).name and wrote(folder / part.file, is_labelled)
    ]
    if former and made:
        before, now = (asdict(each) | asdict(each.narrator) for each in (former, plan))
        for key in now:
            if key not in ("narrator", "chapters") and before[key] != now[key]:
                raise OptionError(
                    f"{folder} was started with {key} = {before[key]}, not {now[key]}; "
                    "repeat its command to resume, or choose another place"
                )
    own = {part.file for part in made}
    names = [part.file for part in plan.chapters]
    claim(folder, dict.fromkeys([*own, *names], lambda file: file.name in own), inputs)
    for part in set(made) - set(plan.chapters):
        (folder / part.file).unlink()
    for cut_off in folder.glob(f".*.partial.{plan.format}") if former else ():
        cut_off.unlink()  # by a kill or a loss of power
    write_record(folder / PLAN, plan)


def _speak(
    chapters: dict[Path, Chapter], synthesizer: Synthesizer, narrator: Narrator, sample_rate: int
) -> None:
    def samples(chapter: Chapter, advance: Callable[[int], None]) -> Iterator[Samples]:
        reached = 0
        for chunk in narrator.stream(synthesizer, _passage(chapter, synthesizer)):
            end = chunk.timings[-1].end if chunk.timings else reached
            advance(end - reached)
            reached = end
            yield chunk.samples
        advance(len(chapter.text) - reached)
        yield np.zeros(round(_CLOSING_SECONDS * synthesizer.sample_rate), np.float32)

    with progress_bar() as bar:
        task = bar.add_task("", total=sum(len(chapter.text) for chapter in chapters.values()))
        for number, (file, chapter) in enumerate(chapters.items(), start=1):
            bar.update(task, description=f"Chapter {number} of {len(chapters)}")
            spoken = samples(chapter, partial(bar.advance, task))
            write_audio(file, spoken, sample_rate, source_rate=synthesizer.sample_rate)
            if bar.disable:
                _log.info("Spoke %s (%d of %d)", file.name, number, len(chapters))
