"""A script to a folder with one audio file for each line."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from kouji.audio import Samples
from kouji.audio.writing import indexed_audio, write_audio
from kouji.errors import TextError
from kouji.files import PathLike, write_table
from kouji.outputs import replacing
from kouji.synthesis.speech import Speech
from kouji.text import Skipped

INDEX = "index.tsv"
_COLUMNS = "file", "line", "text", "left_out"


class Line(NamedTuple):
    number: int  # in the script, from 1
    text: str
    file: str  # Files count only the lines that hold text.


class SpokenLine(NamedTuple):
    line: Line
    skipped: list[Skipped]
    problem: str = ""  # why it has no file


def script_lines(script: str, format_name: str) -> list[Line]:
    rows = enumerate((row.strip("\ufeff \t\u3000\xa0") for row in script.split("\n")), start=1)
    filled = [(number, row) for number, row in rows if row]
    if not filled:
        raise TextError("the text is empty")
    width = max(4, len(str(len(filled))))
    return [
        Line(number, row, f"{count:0{width}}.{format_name}")
        for count, (number, row) in enumerate(filled, start=1)
    ]


def speak_lines(
    lines: list[Line],
    stream: Callable[[str], Iterator[Speech]],
    folder: Path,
    source_rate: int,
    sample_rate: int | None,
    threads: int,
    inputs: Iterable[PathLike | None] = (),
) -> Iterator[SpokenLine]:
    """Write each line's file and an index, in place of an earlier script's, sparing `inputs`.

    A line that cannot be read stops no other.
    """

    def speak_line(line: Line) -> SpokenLine:
        skipped: list[Skipped] = []

        def samples(chunk: Speech) -> Samples:
            skipped.extend(chunk.skipped)
            return chunk.samples

        try:
            write_audio(
                scratch / line.file,
                map(samples, stream(line.text)),
                sample_rate,
                source_rate=source_rate,
            )
        except TextError as error:
            return SpokenLine(line, [], str(error))
        return SpokenLine(line, skipped)

    rows = []
    files = indexed_audio(folder / INDEX, _COLUMNS, (line.file for line in lines))
    with replacing(folder, files, inputs) as scratch, ThreadPoolExecutor(threads) as pool:
        for spoken in pool.map(speak_line, lines):
            line, skipped, problem = spoken
            left_out = problem or " ".join(item.text for item in skipped)
            rows.append(("" if problem else line.file, line.number, line.text, left_out))
            yield spoken
        write_table(scratch / INDEX, _COLUMNS, rows)
