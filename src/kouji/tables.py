"""Users' tables as rows of cells, however they were saved.

A column's role comes from its heading. Where there is no header, it comes from a `Layout`, which
knows one kind of table and names only the columns that it is certain of.
"""

import csv
import logging
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from kouji.errors import FileError
from kouji.files import PathLike

type Columns = dict[str, int]  # each role's place in a row
type Headings = Mapping[str, Sequence[str]]  # each role's, in bare lower case, best first
type Layout = Callable[[list[list[str]]], Columns]  # no columns if the first row is not data

# What corpora, challenges and people call the columns that describe a clip.
PATH_HEADINGS = (
    *("path", "audiopath", "audiofilepath", "filepath", "wavpath", "audio", "audiofile", "wav"),
    *("路径", "音频路径", "文件路径", "音频", "音频文件", "录音", "文件名", "文件"),
    *("filename", "file", "utterance", "utt", "uttid", "clip", "id", "编号"),
)
TEXT_HEADINGS = (
    *("normalizedtext", "text", "sentence", "transcript", "transcription"),
    *("文本", "文字", "句子", "转写", "台词", "内容"),
)
SPEAKER_HEADINGS = (
    *("speaker", "speakername", "speakerid", "spk", "spkid", "clientid"),
    *("说话人", "发音人", "朗读者", "角色"),
)

_SEPARATORS = "\t|;,"
_BLANK = _SEPARATORS + " \u3000\xa0"
_DECIMAL_COMMA = re.compile(r" -?\d+,\d+$")  # After a space, it separates nothing.
_OPENING_LINES = 20  # where titles and a header may be
_LINES_TO_SAMPLE = 200
_LINES_IN_A_CELL = 10
_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Row:
    file: PathLike
    line: int
    cells: list[str]
    columns: Columns
    fault: str = ""  # why its cells may not be in their columns

    @property
    def place(self) -> str:
        return f"{self.file} line {self.line}"

    def get(self, role: str) -> str:
        """The cell in that column, or "" if there is none."""
        index = self.columns.get(role, len(self.cells))
        return self.cells[index] if index < len(self.cells) else ""


class Table(NamedTuple):
    rows: list[Row]
    columns: Columns  # empty if there is no header and the layout knows no row
    has_header: bool
    titles: list[Row]  # what stands above the header or the first row


def named_columns(cells: Sequence[str], headings: Headings) -> Columns:
    """The roles that `cells` name, if they are taken for a header."""
    bare = [re.sub(r"[\W_]", "", cell.lower()) for cell in cells]
    return {
        role: bare.index(heading)
        for role, known in headings.items()
        for heading in reversed(known)
        if heading in bare
    }


def parse_table(
    text: str,
    name: PathLike,
    headings: Headings,
    required: Sequence[str],
    layout: Layout,
    split: Callable[[str], list[str]] | None = None,
) -> Table:
    """The table in `text`, whose header, if it has one, must name the `required` roles.

    Cells are parted by the header's separator; failing that by `split`, if it is given, or else by
    the mark that most lines hold, or by spaces.
    """
    numbered = enumerate(text.split("\n"), start=1)
    lines = [(number, line) for number, line in numbered if line.strip(_BLANK)]
    separator = _header_separator(lines, headings) or (None if split else _usual_separator(lines))
    if separator:
        rows = list(_separated(name, lines, separator))
    else:
        rows = [Row(name, number, (split or str.split)(line), {}) for number, line in lines]
    rows = [row for row in rows if any(row.cells)]

    first, columns, has_header = _find_start([row.cells for row in rows], headings, layout)
    if not columns:
        return Table(rows, columns, False, [])
    if has_header and (missing := [role for role in required if role not in columns]):
        raise FileError(f"{rows[first].place}: the header has no {missing[0]} column")
    for title in rows[:first]:
        _log.warning("%s is taken for a title", title.place)
    header = rows[first].cells if has_header else None
    width = len(rows[first].cells)
    body = [_placed(row, columns, width) for row in rows[first:] if row.cells != header]
    return Table(body, columns, has_header, rows[:first])


def _cells(line: str, separator: str) -> list[str]:
    quoted = '"' in line
    cells = (
        next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        if quoted and len(line) < csv.field_size_limit()
        else line.split(separator)
    )
    return [cell.strip() for cell in cells]


def _header_separator(lines: list[tuple[int, str]], headings: Headings) -> str | None:
    for _, line in lines[:_OPENING_LINES]:
        for mark in _SEPARATORS + "，":
            if len(named_columns(_cells(line, mark), headings)) > 1:
                return mark
    return None


def _usual_separator(lines: list[tuple[int, str]]) -> str | None:
    sample = [_DECIMAL_COMMA.sub("", line.strip()) for _, line in lines[:_LINES_TO_SAMPLE]]
    for mark in _SEPARATORS:
        if 2 * sum(mark in line for line in sample) > len(sample):
            return mark
    return None


def _separated(name: PathLike, lines: list[tuple[int, str]], separator: str) -> Iterator[Row]:
    """Rows, in which a stray quotation mark cannot swallow the rows after it."""
    opens_a_cell = re.compile(rf'(?:^|{re.escape(separator)}) *"(?:[^"]|"")*$')
    index = 0
    while index < len(lines):
        (number, line), fault = lines[index], ""
        index += 1
        if line.count('"') % 2 and opens_a_cell.search(line):
            after = [later for _, later in lines[index : index + _LINES_IN_A_CELL]]
            length = next((n for n, later in enumerate(after, 1) if later.count('"') % 2), 0)
            inside = " ".join(after[:length]).rpartition('"')[0]
            if length and separator not in inside:
                line, index = " ".join([line, *after[:length]]), index + length
            else:
                fault = "has a quoted cell that does not end"
        yield Row(name, number, _cells(line, separator), {}, fault)


def _find_start(
    rows: list[list[str]], headings: Headings, layout: Layout
) -> tuple[int, Columns, bool]:
    """The index of the header or the first row, the columns, and whether it is a header."""
    named = [named_columns(cells, headings) for cells in rows[:_OPENING_LINES]]
    for index, columns in enumerate(named):
        if len(columns) > 1:
            return index, columns, True
    for index, columns in enumerate(named):
        if certain := layout(rows[index:]):
            return index, certain, False
        if columns and sum(map(bool, rows[index])) > 1:
            return index, columns, True
    return 0, {}, False


def _placed(row: Row, columns: Columns, width: int) -> Row:
    fault = row.fault
    if any(row.cells[width:]):  # A separator inside an unquoted cell shifts the cells after it.
        fault = f"has {len(row.cells)} cells, not {width}"
    return Row(row.file, row.line, row.cells, columns, fault)
