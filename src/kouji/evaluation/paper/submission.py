"""The challenge's entry: every line in every voice, as files."""

from itertools import product
from pathlib import Path
from urllib.parse import quote

from kouji.audio.writing import write_audio
from kouji.errors import OptionError
from kouji.evaluation.paper.experiments import Protocol
from kouji.evaluation.paper.published import SUBMITTED
from kouji.evaluation.speaking import Line, Manner, say
from kouji.files import PathLike, write_table
from kouji.progress import track
from kouji.synthesis import Synthesizer
from kouji.synthesis.parallel import map_ahead


def write_submission(synthesizer: Synthesizer, protocol: Protocol, output: PathLike) -> int:
    """Say the lines in the model's first voices, as the paper did. Returns the number of files.

    They are listed in clips.tsv, a manifest that `kouji evaluate` reads.
    """
    if not protocol.sentences:
        raise OptionError("a submission needs its lines: give --sentences")
    manner = Manner(SUBMITTED.noise_scale, SUBMITTED.duration_noise, polyphones=protocol.polyphones)
    numbered = enumerate(protocol.sentences[: protocol.lines], start=1)
    jobs = list(product(synthesizer.voices[: protocol.speakers], numbered))

    def write(job: tuple[str, tuple[int, str]]) -> tuple[str, str, str]:
        voice, (number, text) = job
        name = f"{quote(voice, safe='')}_{number:04}.wav"  # A voice's name is never a path.
        write_audio(
            Path(output) / name, [say(synthesizer, Line(text, voice), number, manner).samples]
        )
        return name, voice, text

    rows = list(track(map_ahead(write, iter(jobs), synthesizer.threads), "Speaking", len(jobs)))
    write_table(Path(output) / "clips.tsv", ["path", "speaker", "text"], rows)
    return len(rows)
