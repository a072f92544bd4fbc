"""Rebuild the bundled voices from their public sources. The same command resumes.

python scripts/voices/build.py runs/voices --common-voice cv-corpus/zh-CN/validated.tsv
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Annotated

import cyclopts
import soundfile
import sources
from kokoro import RATE, Kokoro, phonemes
from lines import BLENDS, lines
from msgspec.structs import replace
from sources import Row

import kouji
from kouji.corpus.preparation import prepare
from kouji.corpus.prepared import INDEX
from kouji.export.folder import export
from kouji.files import atomic, write_record, write_table
from kouji.progress import track
from kouji.synthesis.model_folder import BUNDLED, DESCRIPTION
from kouji.synthesis.parallel import map_ahead, usable_cores
from kouji.training.loop import train
from kouji.training.settings import load_settings, parse_change

# Clean speech fills most of each batch, because a voice is about as good as its data.
WEIGHTS = {"cosyvoice": 2, "kokoro": 1.5, "real": 0.6, "words": 0.4, "questions": 12}
# The speaker xia is too like lan to ship. Four independent blends of so few men could be solved
# for one of them, so the voice song is mixed from other blends, and the speaker song only teaches.
VOICES = {
    "qing": {"cosyvoice": 1.0},
    "shan": {"shan": 1.0},
    "lan": {"lan": 1.0},
    "song": {"bai": 0.75, "xia": 0.25},
    **{name: {name: 1.0} for name in ("mei", "yang", "bai")},
}
# Kokoro's Mandarin tones are inexact, so its blends take most of their tune from the default voice.
MANNERS = {name: {"cosyvoice": 0.7, name: 0.3} for name in VOICES if name in BLENDS}


def kokoro_speech(
    fetched: Path, longer_mandarin: list[str], output: Path, one_in: int
) -> Iterator[Row]:
    kokoro, script = Kokoro(fetched / "package/voices"), list(lines(fetched, longer_mandarin))
    numbers = range(0, len(script), one_in)

    def speak(number: int) -> Row:
        speaker, blend, text = script[number]
        path, syllables = output / f"{speaker}-{number}.flac", kouji.read(text).syllables
        if not path.exists():
            samples = kokoro.speak(phonemes(syllables), blend)
            with atomic(path) as scratch:
                soundfile.write(scratch, samples * min(1, 0.95 / abs(samples).max()), RATE)
        return Row(path, speaker, text, " ".join(syllable.pinyin for syllable in syllables))

    spoken = map_ahead(speak, iter(numbers), usable_cores())
    yield from track(spoken, "Kokoro is speaking", len(numbers))


def members(speakers: Mapping[str, float]) -> dict[str, float]:
    shares = defaultdict[str, float](float)
    for speaker, share in speakers.items():
        for member, part in BLENDS.get(speaker, {speaker: 1.0}).items():
            shares[member] += share * part
    return {member: round(share, 4) for member, share in shares.items()}


def bundle(run: Path, output: Path) -> None:
    """Export, and name each blend's members, which to the run are one speaker."""
    model = export(run, output, VOICES, trainable=True, int8=True, manners=MANNERS)
    voices = [replace(v, speakers=members(v.speakers)) for v in model.voices]
    write_record(output / DESCRIPTION, replace(model, voices=voices))


def build(
    work: Path,
    /,
    *,
    common_voice: Path,
    output: Path = BUNDLED,
    kokoro_one_in: int = 1,
    changes: Annotated[tuple[str, ...], cyclopts.Parameter(name="--set")] = (),
) -> None:
    """Gather, prepare, train and export.

    Parameters
    ----------
    work
        A folder for the sources, the prepared data and the run.
    common_voice
        A manifest of Mozilla Common Voice's Mandarin, such as its validated.tsv.
    output
        The model folder to write.
    kokoro_one_in
        Kokoro says only one in so many of its lines, for a quicker trial.
    changes
        KEY=VALUE, laid over bundled.toml.
    """
    work, fetched = work.resolve(), work.resolve() / "sources"
    sources.fetch(fetched)
    amateurs = list(sources.common_voice(common_voice.resolve()))
    corpora: dict[str, Iterable[Row]] = {
        "cosyvoice": sources.cosyvoice(fetched, work / "padded"),
        "kokoro": kokoro_speech(
            fetched, [row.text for row in amateurs], work / "kokoro", kokoro_one_in
        ),
        "real": [*amateurs, *sources.kathleen(fetched)],
        "words": sources.words(fetched, work / "padded"),
        "questions": filter(sources.rises, sources.cosyvoice(fetched, work / "padded")),
    }
    for name, rows in corpora.items():
        if not (work / "prepared" / name / INDEX).exists():
            write_table(work / f"{name}.tsv", Row._fields, rows)
            prepare(work / f"{name}.tsv", work / "prepared" / name, RATE)
    settings = load_settings(
        "swift", Path(__file__).with_name("bundled.toml"), dict(map(parse_change, changes))
    )
    train({work / "prepared" / name: w for name, w in WEIGHTS.items()}, work / "run", settings)
    bundle(work / "run", output)


if __name__ == "__main__":
    cyclopts.run(build)
