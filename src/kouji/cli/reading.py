"""`kouji read`."""

import json
import re
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter
from rich.cells import cell_len

import kouji.text
from kouji.cli.text_input import given_text
from kouji.errors import OptionError
from kouji.text import PAUSE_SECONDS, Boundary, Polyphones, Reading, Syllable


def _as_json(reading: Reading) -> str:
    document = asdict(reading)
    for syllable in document["syllables"]:
        syllable["pause"] = PAUSE_SECONDS.get(syllable["boundary"], 0.0)
        syllable["boundary"] = syllable["boundary"].name.lower()
    return json.dumps(document, ensure_ascii=False)


def _row(syllable: Syllable, text: str) -> list[str]:
    boundary = "" if syllable.boundary == Boundary.NONE else syllable.boundary.name.lower()
    pause = PAUSE_SECONDS.get(syllable.boundary)
    return [
        f"{syllable.start}-{syllable.end}",
        " ".join(text[syllable.start : syllable.end].split()),
        syllable.character,
        syllable.pinyin,
        syllable.citation,
        f"{boundary} {pause} s" if pause else boundary,
    ]


def _as_table(reading: Reading, text: str) -> str:
    # Padded here because a Rich table cuts its cells to fit the terminal.
    rows = [["span", "written", "said", "pinyin", "citation", "then"]]
    rows += [_row(syllable, text) for syllable in reading.syllables]
    widths = [max(map(cell_len, column)) + 2 for column in zip(*rows, strict=True)]
    table = [
        "".join(
            cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)
        ).rstrip()
        for row in rows
    ]
    skipped = [f"skipped {part.start}-{part.end}: {part.text!r}" for part in reading.skipped]
    return "\n".join([reading.text.strip(), "", *table, *skipped])


def read(
    text: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
    /,
    *,
    file: Path | None = None,
    lexicon: Path | None = None,
    polyphones: Polyphones = "context",
    no_english: bool = False,
    plain: bool = False,
    as_json: Annotated[bool, Parameter(name="--json")] = False,
) -> None:
    """Show how a text will be read.

    Parameters
    ----------
    text
        What to read. Without it or --file, standard input is read.
    file
        A text file to read.
    lexicon
        A file of words and their readings, one to a line: 单于 chan2 yu2.
    polyphones
        How to choose among a character's readings; paper is g2pM on every polyphone.
    no_english
        Show English as a model without English phones says it.
    plain
        Take the text as it stands, not as Markdown, HTML or LaTeX.
    as_json
        Print JSON in place of a table.
    """
    given = given_text(text, file)
    if text and re.fullmatch("--[a-z-]+", text):  # Only "-5℃" and the like may lead with a hyphen.
        raise OptionError(f"unknown option {text}")
    reading = kouji.text.read(
        given, lexicon, polyphones=polyphones, english=not no_english, layout=not plain
    )
    print(_as_json(reading) if as_json else _as_table(reading, given))
