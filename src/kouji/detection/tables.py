"""Protocol and score files as rows of cells, however they were saved."""

import csv
import gzip
import io
import logging
import re
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice

from kouji.errors import FileError
from kouji.files import TEXT_HEADINGS, PathLike, decode_text, header_columns, read_bytes

logger = logging.getLogger(__name__)

# What the challenges, and people, call each column.
_HEADINGS = {
    "name": ("filename", "file", "path", "filepath", "id", "utterance", "utt", "uttid", "clip"),
    "label": ("cmlabel", "label", "key"),
    "score": ("cmscore", "score"),
    "speaker": ("speaker", "speakerid", "spk"),
    "attack": ("attack", "attackid", "attacklabel", "system", "systemid"),
    "text": TEXT_HEADINGS,
}
_SEPARATORS = "\t;,|"
_DECIMAL_COMMA = re.compile(r" -?\d+,\d+$")  # After a space, it separates nothing.
_LINES_TO_SAMPLE = 200

Columns = dict[str, int]  # Where each kind of cell is, by the keys of _HEADINGS.


@dataclass(frozen=True)
class Row:
    place: str  # The file and line, for messages.
    cells: list[str]
    columns: Columns
    has_header: bool  # If not, the columns were inferred from the first row.

    def get(self, column: str) -> str:
        """The cell in that column, or "" if there is none."""
        index = self.columns.get(column, len(self.cells))
        return self.cells[index] if index < len(self.cells) else ""


def _read(path: PathLike) -> str:
    data = read_bytes(path)
    try:
        return decode_text(gzip.decompress(data) if data[:2] == b"\x1f\x8b" else data, path)
    except (OSError, EOFError, zlib.error) as error:
        raise FileError(f"{path} is damaged: {error}") from error


def _separator(text: str) -> str | None:
    """The mark that most lines hold, or None for spaces."""
    sample = list(islice(filter(None, map(str.strip, io.StringIO(text))), _LINES_TO_SAMPLE))
    for mark in _SEPARATORS:
        if 2 * sum(mark in _DECIMAL_COMMA.sub("", line) for line in sample) > len(sample):
            return mark
    return None


def _split(text: str, path: PathLike) -> dict[int, list[str]]:
    """Cells by line number, without the empty rows."""
    if separator := _separator(text):
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        rows = {}
        try:
            for cells in reader:
                rows[reader.line_num] = [cell.strip() for cell in cells]
        except csv.Error as error:
            raise FileError(f"{path} line {reader.line_num}: {error}") from error
    else:
        rows = dict(enumerate(map(str.split, text.split("\n")), start=1))
    return {line: cells for line, cells in rows.items() if any(cells)}


def read_table(path: PathLike, column: str, layout: Callable[[list[str]], Columns]) -> list[Row]:
    """Read a table that must have `column`, by its header or else by `layout` of its first row.

    `layout` gives no columns for cells that are not data.
    """
    rows = _split(_read(path), path)
    titles = []
    for line, first in rows.items():
        header = header_columns(first, _HEADINGS)
        if columns := (header if len(header) > 1 else layout(first)):
            break
        titles.append(line)
    else:
        raise FileError(f"no line of {path} holds an utterance and its {column}")
    if column not in columns:
        raise FileError(f"{path} has no {column} column")
    has_header = columns is header
    for line in titles:
        # A title is skipped, but not what may be a row with a mistake in it.
        filled = sum(map(bool, rows.pop(line)))
        if not has_header and filled == sum(map(bool, first)):
            raise FileError(
                f"{path} line {line} is neither a known header nor a row with a {column}"
            )
        logger.warning("%s line %d is taken for a title", path, line)
    for line, cells in rows.items():
        # A separator inside an unquoted cell would shift the cells after it.
        if any(cells[len(first) :]):
            raise FileError(f"{path} line {line} has {len(cells)} cells, not {len(first)}")
    return [
        Row(f"{path} line {line}", cells, columns, has_header)
        for line, cells in rows.items()
        if not (has_header and cells == first)
    ]
