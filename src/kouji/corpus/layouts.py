"""The ways in which corpora list their recordings."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path

from kouji.errors import CorpusError
from kouji.files import TEXT_HEADINGS, PathLike, header_columns, read_text

_SEPARATORS = "\t,;|"
_COLUMN_NAMES = {
    "path": ("path", "audio", "audiopath", "file", "filename", "wav"),
    "text": TEXT_HEADINGS,
    "speaker": ("speaker", "speakerid", "clientid"),
    "pinyin": ("pinyin",),
}
SOLE_SPEAKER = "speaker"  # The name given where a corpus has none.


@dataclass(frozen=True)
class Recording:
    """One row of a corpus, not yet checked."""

    origin: str  # file and line, for reports
    audio: Path
    speaker: str
    text: str
    pinyin: str = ""  # syllables between spaces, where the corpus supplies them
    fault: str = ""  # why the row itself cannot be used


def read_corpus(corpus: PathLike) -> list[Recording]:
    """The rows of a manifest, an AISHELL-3 folder or an LJSpeech-style folder."""
    path = Path(corpus)
    if not path.is_dir():
        recordings = list(_read_listing(path))
    elif contents := sorted(path.glob("*/content.txt")):
        recordings = [row for content in contents for row in _read_aishell3(content)]
    elif (path / "metadata.csv").exists():
        recordings = list(_read_listing(path / "metadata.csv"))
    else:
        raise CorpusError(
            f"{path} has neither train/content.txt (AISHELL-3) nor metadata.csv (LJSpeech); "
            "for a manifest, name the file itself"
        )
    if not recordings:
        raise CorpusError(f"{path} lists no recordings")
    return recordings


def _lines(path: Path) -> list[tuple[str, str]]:
    """(origin, line) for each line that holds more than separators."""
    numbered = enumerate(read_text(path).split("\n"), start=1)
    blank = _SEPARATORS + ' "\u3000\xa0'
    return [(f"{path}:{number}", line) for number, line in numbered if line.strip(blank)]


def _cells(line: str, separator: str) -> list[str]:
    # Line by line, so that a stray quotation mark cannot swallow the rows after it.
    row = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in row]


def _read_listing(path: Path) -> Iterator[Recording]:
    lines = _lines(path)
    for index, (origin, line) in enumerate(lines[:20]):  # A title may stand above the header.
        for separator in _SEPARATORS:
            header = _cells(line, separator)
            columns = header_columns(header, _COLUMN_NAMES)
            if {"path", "text"} <= columns.keys():
                rows = lines[index + 1 :]
                return _read_manifest(path.parent, rows, separator, columns, len(header))
            if "path" in columns and len(columns) > 1:
                # As rows of id|text, the pinyin or the speaker's name would pass for the text.
                raise CorpusError(f"{origin}: the header has no text column")
    # Without a header, commas and semicolons could as well be part of the text.
    for separator in "|\t":
        if any(separator in line for _, line in lines):
            return _read_ljspeech(path.parent, lines, separator)
    raise CorpusError(f"{path} has neither a header with path and text nor rows of id|text")


def _read_manifest(
    folder: Path, rows: list[tuple[str, str]], separator: str, columns: dict[str, int], width: int
) -> Iterator[Recording]:
    for origin, line in rows:
        cells = _cells(line, separator)
        row = {field: cells[at] if at < len(cells) else "" for field, at in columns.items()}
        speaker = row.get("speaker", SOLE_SPEAKER)
        fault = ""
        if any(cells[width:]):
            fault = "the row has more cells than the header; quote cells that hold the separator"
        elif line.count('"') % 2 and f'{separator}"' in line:
            fault = "a quoted cell does not end on its line"
        elif not (row["path"] and speaker):
            fault = "the row lacks a path or a speaker"
        audio = folder / row["path"].replace("\\", "/")
        yield Recording(origin, audio, speaker, row["text"], row.get("pinyin", ""), fault)


def _read_ljspeech(
    folder: Path, lines: list[tuple[str, str]], separator: str
) -> Iterator[Recording]:
    """Rows of id|text, id|text|normalised text, or id|speaker|text."""
    rows = [
        [bare for cell in line.split(separator) if (bare := cell.strip(' "'))] for _, line in lines
    ]
    triples = [row for row in rows if len(row) == 3]
    # A text has much in common with its normalised form; a speaker's name has not.
    alike = sum(SequenceMatcher(None, row[1], row[2]).quick_ratio() > 0.4 for row in triples)
    names_speakers = alike < len(triples) / 2
    wavs = folder / "wavs" if (folder / "wavs").is_dir() else folder
    by_stem = {file.stem: file for file in sorted(wavs.iterdir()) if file.suffix != ".txt"}
    for (origin, _), row in zip(lines, rows, strict=True):
        audio = by_stem.get(row[0], wavs / row[0])
        speaker = row[1] if names_speakers and len(row) == 3 else SOLE_SPEAKER
        fault = "" if len(row) in (2, 3) else "the row is not id|text or id|text|normalised text"
        yield Recording(origin, audio, speaker, row[-1], fault=fault)


def _read_aishell3(content: Path) -> Iterator[Recording]:
    """Rows of a file name, then written units alternating with their pinyin."""
    for origin, line in _lines(content):
        name, *units = line.split()
        speaker = name[:7]
        audio = content.parent / "wav" / speaker / name
        fault = "characters and pinyin do not alternate" if len(units) % 2 else ""
        yield Recording(origin, audio, speaker, "".join(units[::2]), " ".join(units[1::2]), fault)
