"""The challenge's entry: every line in every voice, as files."""

from collections.abc import Iterable
from itertools import product
from pathlib import Path
from urllib.parse import quote

from kouji.audio import ANALYSIS_RATE
from kouji.audio.writing import indexed_audio, write_audio
from kouji.errors import OptionError
from kouji.evaluation.paper.experiments import Protocol
from kouji.evaluation.paper.published import SUBMITTED
from kouji.evaluation.speaking import Line, Manner, say
from kouji.files import PathLike, write_table
from kouji.outputs import replacing
from kouji.progress import track
from kouji.synthesis import Synthesizer
from kouji.synthesis.parallel import map_ahead

_INDEX, _COLUMNS = "clips.tsv", ("path", "speaker", "text")


def write_submission(
    synthesizer: Synthesizer,
    protocol: Protocol,
    output: PathLike,
    inputs: Iterable[PathLike | None] = (),
) -> int:
    """Say the lines in the model's first voices, as the paper did. Returns the number of files.

    They are listed in clips.tsv, a manifest that `kouji evaluate` reads.
    """
    if not protocol.sentences:
        raise OptionError("a submission needs its lines: give --sentences")
    manner = Manner(SUBMITTED.noise_scale, SUBMITTED.duration_noise, polyphones=protocol.polyphones)
    numbered = enumerate(protocol.sentences[: protocol.lines], start=1)
    lines = {
        f"{quote(voice, safe='')}_{number:04}.wav": (number, Line(text, voice))  # never a path
        for voice, (number, text) in product(synthesizer.voices[: protocol.speakers], numbered)
    }

    def write(name: str) -> tuple[str, str, str]:
        number, line = lines[name]
        write_audio(
            scratch / name,
            [say(synthesizer, line, number, manner).samples],
            source_rate=ANALYSIS_RATE,
        )
        return name, line.speaker, line.text

    files = indexed_audio(Path(output, _INDEX), _COLUMNS, lines)
    with replacing(output, files, inputs) as scratch:
        rows = track(map_ahead(write, iter(lines), synthesizer.threads), "Speaking", len(lines))
        write_table(scratch / _INDEX, _COLUMNS, rows)
    return len(lines)
