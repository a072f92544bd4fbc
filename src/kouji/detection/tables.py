"""Protocol and score files as rows of cells."""

import gzip
import zlib
from collections.abc import Callable

from kouji.errors import FileError
from kouji.files import PathLike, decode_text, read_bytes
from kouji.tables import PATH_HEADINGS, SPEAKER_HEADINGS, TEXT_HEADINGS, Columns, Table, parse_table

# What the challenges, and people, call each column.
_HEADINGS = {
    "name": ("filename", "file", *PATH_HEADINGS),
    "label": ("cmlabel", "label", "key"),
    "score": ("cmscore", "score"),
    "speaker": SPEAKER_HEADINGS,
    "attack": ("attack", "attackid", "attacklabel", "system", "systemid"),
    "subset": ("subset",),
    "text": TEXT_HEADINGS,
}


def _read(path: PathLike) -> str:
    data = read_bytes(path)
    try:
        return decode_text(gzip.decompress(data) if data[:2] == b"\x1f\x8b" else data, path)
    except (OSError, EOFError, zlib.error) as error:
        raise FileError(f"{path} is damaged: {error}") from error


def read_table(path: PathLike, column: str, layout: Callable[[list[str]], Columns]) -> Table:
    """Read a table that must have `column`, by its header or else by `layout` of its first row.

    A faulty row is an error, since leaving it out would change the figures.
    """
    table = parse_table(_read(path), path, _HEADINGS, [column], lambda rows: layout(rows[0]))
    if not table.columns:
        raise FileError(f"no line of {path} holds an utterance and its {column}")
    for title in [] if table.has_header else table.titles:
        if sum(map(bool, title.cells)) == sum(map(bool, table.rows[0].cells)):
            raise FileError(f"{title.place} is neither a known header nor a row with a {column}")
    for row in table.rows:
        if row.fault:
            raise FileError(f"{row.place} {row.fault}")
    return table
