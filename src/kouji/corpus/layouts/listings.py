"""Files with a row for each clip: manifests, JSON Lines, and lists without a header."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from difflib import SequenceMatcher
from pathlib import Path

from kouji.corpus.layouts.recording import CHINESE, SOLE_SPEAKER, AudioFinder, Recording
from kouji.errors import CorpusError
from kouji.files import read_text
from kouji.tables import (
    PATH_HEADINGS,
    SPEAKER_HEADINGS,
    TEXT_HEADINGS,
    Columns,
    named_columns,
    parse_table,
)
from kouji.text.pinyin import parse_pinyin

HEADINGS = {
    "path": PATH_HEADINGS,
    "text": TEXT_HEADINGS,
    "speaker": SPEAKER_HEADINGS,
    "pinyin": ("pinyin", "拼音"),
    "offset": ("offset",),
    "duration": ("duration",),
}
_REQUIRED = ("path", "text")
_LANGUAGES, _OTHER_LANGUAGES = {"zh", "en"}, {"ja", "jp", "ko", "yue"}  # as GPT-SoVITS writes them
_PUNCTUATION = re.compile("[，。！？；,!?;]|[.]$")
_IDENTIFIER = re.compile(r"[A-Za-z0-9_-]+")
_ROWS_TO_SAMPLE = 2000


def read_listing(path: Path) -> list[Recording]:
    text, find = read_text(path), AudioFinder(path.parent)
    if text.lstrip().startswith("{"):
        lines = enumerate(text.split("\n"), start=1)
        return [_json_row(f"{path}:{at}", line, find) for at, line in lines if line.strip()]

    def layout(rows: list[list[str]]) -> Columns:
        is_data = sum(map(bool, rows[0])) > 1 and not named_columns(rows[0][:1], HEADINGS)
        return _certain_columns(rows, path) if is_data else {}

    table = parse_table(text, path, HEADINGS, _REQUIRED, layout)
    if not table.columns:
        raise CorpusError(f"{path} has neither a header with path and text nor rows of id|text")
    return [
        _recording(
            f"{path}:{row.line}",
            {role: row.get(role) for role in table.columns},
            find,
            row.fault and f"the row {row.fault}",
        )
        for row in table.rows
    ]


def _recording(origin: str, row: Mapping[str, str], find: AudioFinder, fault: str) -> Recording:
    speaker, span = row.get("speaker", SOLE_SPEAKER), None
    if not (row.get("path") and speaker):
        fault = fault or "the row lacks a path or a speaker"
    elif row.get("language", "").lower() in _OTHER_LANGUAGES:
        fault = f"the row's language is {row['language']}, not Mandarin or English"
    elif row.get("offset") and row.get("duration"):
        try:
            span = float(row["offset"]), float(row["offset"]) + float(row["duration"])
        except ValueError:
            fault = "the row's offset and duration are not numbers of seconds"
    audio = find(row.get("path", ""))
    return Recording(
        origin, audio, speaker, row.get("text", ""), row.get("pinyin", ""), fault, span
    )


def _json_row(origin: str, line: str, find: AudioFinder) -> Recording:
    try:
        keys, values = zip(*json.loads(line).items(), strict=True)
    except ValueError, AttributeError:
        return _recording(origin, {}, find, "the line is not a whole JSON object")
    # Hugging Face's data sets nest the path under "audio".
    cells = [value.get("path") if isinstance(value, dict) else value for value in values]
    columns = named_columns(keys, HEADINGS)
    row = {role: str(cells[at]).strip() for role, at in columns.items() if cells[at] is not None}
    return _recording(origin, row, find, "" if "text" in row else "the line has no text")


def _certain_columns(rows: list[list[str]], path: Path) -> Columns:
    """The roles in a list without a header, whose first column names the audio."""
    alike = [row for row in rows if len(row) == len(rows[0])]
    sample = alike[:: len(alike) // _ROWS_TO_SAMPLE + 1]
    columns = {at: cells for at, cells in enumerate(zip(*sample, strict=True)) if at and any(cells)}
    roles = _roles(list(columns.values())) if 2 * len(alike) > len(rows) else None
    if roles is None:
        raise CorpusError(
            f"{path} has no header, and which column holds the text is not certain; add a first "
            "line that names the columns, such as path|speaker|text"
        )
    return {"path": 0} | dict(zip(roles, columns, strict=True))


def _roles(columns: list[Sequence[str]]) -> tuple[str, ...] | None:
    match columns:
        case [only] if not (_is_pinyin(only) or all(map(_IDENTIFIER.fullmatch, only))):
            return ("text",)
        case [_, codes, _] if {code.lower() for code in codes} <= _LANGUAGES | _OTHER_LANGUAGES:
            return "speaker", "language", "text"
        case [first, second] if _is_pinyin(second) and _mostly(CHINESE.search, first):
            return "text", "pinyin"
        case [first, second] if _names_who_says(first, second):
            return "speaker", "text"
        case [first, second] if _names_who_says(second, first):
            return "text", "speaker"
        case [first, second] if _mostly(_is_respelling, list(zip(first, second, strict=True))):
            return "written", "text"  # LJSpeech's text, and the same with numbers spelled out
    return None


def _mostly[Cell](test: Callable[[Cell], object], cells: Sequence[Cell]) -> bool:
    return 2 * sum(bool(test(cell)) for cell in cells) > len(cells)


def _is_pinyin(cells: Sequence[str]) -> bool:
    return _mostly(lambda cell: " " in cell and parse_pinyin(cell), cells)


def _is_respelling(pair: tuple[str, str]) -> bool:
    return SequenceMatcher(None, *pair).quick_ratio() > 0.4


def _names_who_says(names: Sequence[str], texts: Sequence[str]) -> bool:
    """Whether only this way round can the two columns be speakers and their texts."""
    names = [name for name in names if name]
    if any(map(_PUNCTUATION.search, names)) or len(set(names)) > len(set(texts)):
        return False
    if all(map(_IDENTIFIER.fullmatch, names)) and _mostly(CHINESE.search, texts):
        return True
    return _mostly(_PUNCTUATION.search, texts) and 2 * len(set(names)) <= len(names)
