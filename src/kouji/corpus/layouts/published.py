"""Folders as well-known corpora and toolkits lay them out."""

import re
from collections.abc import Iterator
from pathlib import Path

from kouji.corpus.layouts.listings import read_listing
from kouji.corpus.layouts.recording import (
    SOLE_SPEAKER,
    AudioFinder,
    Recording,
    without_word_spaces,
)
from kouji.files import read_text

# LJSpeech, Hugging Face's audio folders and Common Voice.
_LISTINGS = ("metadata.csv", "metadata.jsonl", "validated.tsv")


def read_published(folder: Path) -> list[Recording]:
    """The corpus in `folder`, or nothing if its layout is none of these."""
    if contents := sorted(folder.glob("*/content.txt")):
        return [row for content in contents for row in _read_aishell3(content)]
    if labels := sorted(folder.glob("ProsodyLabeling/*.txt")):
        return [row for file in labels for row in _read_csmsc(file, AudioFinder(folder))]
    if (folder / "wav.scp").is_file():
        return list(_read_kaldi(folder))
    for name in _LISTINGS:
        if (folder / name).is_file():
            return read_listing(folder / name)
    # Archives unpack into a folder or two of their own.
    inside = [path for path in folder.glob("[!.]*") if path.name != "__MACOSX"]
    if len(inside) == 1 and inside[0].is_dir() and not inside[0].is_symlink():
        return read_published(inside[0])
    return []


def _lines(path: Path) -> Iterator[tuple[str, str, str]]:
    """(origin, first word, the rest) of each line that is not blank."""
    for number, line in enumerate(read_text(path).split("\n"), start=1):
        if words := line.split(maxsplit=1):
            yield f"{path}:{number}", words[0], "".join(words[1:]).strip()


def _read_aishell3(content: Path) -> Iterator[Recording]:
    """Rows of a file name, then written units alternating with their pinyin."""
    for origin, name, rest in _lines(content):
        speaker, units = name[:7], rest.split()
        audio = content.parent / "wav" / speaker / name
        fault = "characters and pinyin do not alternate" if len(units) % 2 else ""
        yield Recording(origin, audio, speaker, "".join(units[::2]), " ".join(units[1::2]), fault)


def _read_csmsc(labels: Path, find: AudioFinder) -> Iterator[Recording]:
    """Rows of a number and a text with prosody marks such as #2, each above a row of pinyin."""
    lines = list(_lines(labels))
    for (origin, name, marked), (_, first, rest) in zip(
        lines, [*lines[1:], ("", "", "")], strict=True
    ):
        if name.isdigit():
            pinyin = "" if first.isdigit() else f"{first} {rest}".strip()
            yield Recording(origin, find(name), SOLE_SPEAKER, re.sub("#[1-4]", "", marked), pinyin)


def _read_kaldi(folder: Path) -> Iterator[Recording]:
    def table(name: str) -> dict[str, str]:
        lines = _lines(folder / name) if (folder / name).exists() else ()
        return {key: value for _, key, value in lines}

    sources, speakers, segments = table("wav.scp"), table("utt2spk"), table("segments")
    find, transcribed = AudioFinder(folder), set()
    for origin, utterance, text in _lines(folder / "text"):
        transcribed.add(utterance)
        source, *times = segments.get(utterance, utterance).split() or [""]
        written, span, fault = sources.get(source, ""), None, ""
        if not written:
            fault = f"wav.scp has no {source}"
        elif written.endswith("|"):
            fault = "wav.scp gives a command, which Kouji does not run; give the file itself"
        elif times:
            try:
                start, end = map(float, times)
                span = start, end if end >= 0 else float("inf")
            except ValueError:
                fault = f"the segment {utterance} has no start and end in seconds"
        speaker = speakers.get(utterance, SOLE_SPEAKER)
        yield Recording(origin, find(written), speaker, without_word_spaces(text), "", fault, span)
    listing = folder / ("segments" if segments else "wav.scp")
    for origin, utterance, _ in _lines(listing):
        if utterance not in transcribed:
            audio = find(sources.get(utterance, ""))
            yield Recording(origin, audio, SOLE_SPEAKER, "", fault=f"text has no {utterance}")
