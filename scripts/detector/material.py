"""Folders of excerpts in which length, level, silence and codec tell nothing of the class."""

import io
import subprocess
import tempfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import soundfile
from numpy.random import Generator
from sources import Utterance
from vocoders import RATE

from kouji.audio import Samples, labels, read_audio, resample, set_level
from kouji.audio.conditions import trim_silence
from kouji.audio.transmission import mp3, opus, transmit
from kouji.corpus.layouts import SOLE_SPEAKER
from kouji.files import write_table
from kouji.progress import track

LISTING = "clips.tsv"
EXCERPT = 5 * RATE // 2  # Many short clips teach more than a few long ones.
AMR_WIDE = (6600, 8850, 12_650)  # bit/s
# Of a part's clips. AMR makes a real voice most like a vocoder's, so it needs the most practice.
_AMR_SHARES = {"training": 0.27, "calibration": 0.15, "test": 0}
# The only speakers of their kind, from whom there is more to learn than to measure.
_ALWAYS_TRAINED = {"kathleen", "kerstin", "nathalie", "yue-tan", "chen-wang", "A2", "D12"}
_ALWAYS_TRAINED |= {"asterisk-Allison", "cosyvoice", SOLE_SPEAKER, ""}


def part_of(speaker: str) -> str:
    """By name alone, so that every round and every experiment holds out the same speakers."""
    tenth = None if speaker in _ALWAYS_TRAINED else zlib.crc32(speaker.encode()) % 10
    return {0: "calibration", 1: "test"}.get(tenth, "training")


def _generator(*names: str) -> Generator:
    return np.random.default_rng(zlib.crc32(" ".join(names).encode()))


def excerpt(utterance: Utterance) -> Utterance:
    speech = trim_silence(utterance.samples)
    start = _generator("start", utterance.text).integers(max(1, len(speech) - EXCERPT))
    return utterance._replace(samples=set_level(speech[start : start + EXCERPT]))


def amr(samples: Samples, bit_rate: int) -> Samples:
    """Through the codec of mobile networks, narrow or wide as its bit rate says."""
    encoder, rate = (
        ("libvo_amrwbenc", RATE) if bit_rate in AMR_WIDE else ("libopencore_amrnb", 8000)
    )
    with tempfile.TemporaryDirectory() as folder:
        command = f"ffmpeg -v error -f f32le -ar {rate} -i - -c {encoder} -b:a {bit_rate} call.amr"
        line = resample(samples, RATE, rate).clip(-1, 1).tobytes()
        subprocess.run(command.split(), input=line, cwd=folder, check=True)
        return read_audio(Path(folder, "call.amr"))[: len(samples)]


def _through_a_channel(utterance: Utterance) -> tuple[str, Samples]:
    """The speaker and text choose it, so a recording and its copies go through the same one."""
    rng, samples = _generator(utterance.speaker, utterance.text), utterance.samples
    samples, chance = set_level(samples, rng.uniform(0.03, 0.15)), rng.random()
    if chance < _AMR_SHARES[part_of(utterance.speaker)]:
        bit_rates = AMR_WIDE if chance < 0.04 else [4750, 4750, 4750, 5900, 7400, 12_200]
        return "amr", amr(samples, rng.choice(bit_rates))
    if chance > 0.5 and not utterance.codec:  # As much synthetic speech is published.
        codec = mp3(rng.choice([48, 64]), 24_000) if chance > 0.75 else opus(rng.choice([24, 32]))
        return codec.container, transmit(samples, RATE, codec)
    return "plain", samples


def copies(
    vocoder: Callable[[Samples, Generator], Samples],
    name: str,
    originals: Sequence[Utterance],
    count: int,
) -> Iterator[Utterance]:
    """Copies of `count` excerpts. Clean ones come more often, as they do in synthesis."""
    rng = _generator(name)
    chances = np.array([1 if item.speaker.startswith("cv_") else 2.5 for item in originals])
    for at in rng.choice(len(originals), count, replace=False, p=chances / chances.sum()):
        original = originals[at]
        copy = set_level(vocoder(original.samples, rng))
        yield original._replace(
            samples=transmit(copy, RATE, original.codec) if original.codec else copy
        )


def store(folder: Path, excerpts: Iterable[Utterance], *, genuine: bool = False) -> Path:
    """Fill `folder`, unless that has been done, and return its listing."""
    if not (folder / LISTING).exists():
        folder.mkdir(parents=True, exist_ok=True)
        rows = []
        for number, utterance in enumerate(track(excerpts, folder.name)):
            channel, samples = _through_a_channel(utterance)
            name, stream = f"{number}-{channel}.flac", io.BytesIO()
            soundfile.write(stream, samples.clip(-1, 1), RATE, format="FLAC")
            data, label = stream.getvalue(), labels.synthetic_label(f"{folder.name}-{number}")
            (folder / name).write_bytes(data if genuine else labels.label_flac(data, label))
            rows.append((name, utterance.speaker, utterance.text))
        write_table(folder / LISTING, ("path", "speaker", "text"), rows)
    return folder / LISTING
