"""The recorded and ready-made speech that the bundled voices learn from, as manifests' rows."""

import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile
import yaml

from kouji.audio import Samples, read_audio, speech_span
from kouji.corpus.layouts import read_corpus
from kouji.files import atomic
from kouji.text import Boundary, read
from kouji.text.pinyin import is_syllable, numbered
from kouji.text.questions import tunes

RATE = 24_000  # Hz
REPOSITORIES = {
    "hsk": ("no7z/hsk-sentences-audio", "857dfbab91027ebd97df01260e91b817cb6b4854"),
    "cmn": ("hugolpz/audio-cmn", "ff9ed3d0c631195bd2c06f39450f3264c7124040"),
    "kathleen": ("rhasspy/dataset-voice-kathleen", "c51cb971036a127359b43c621f26ca5081eab13e"),
}
_FADE, _MARGIN, _SILENCE = (round(seconds * RATE) for seconds in (0.02, 0.06, 0.12))  # samples
_WORDS_IN = 3  # One in so many longer words is enough, since each is slow and said alone.
_CLIPS_A_SPEAKER = 40


class Row(NamedTuple):
    path: Path
    speaker: str
    text: str
    pinyin: str = ""


def fetch(folder: Path) -> None:
    """Clone each repository, and unpack Kokoro's voices, unless they are there."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, (repository, commit) in REPOSITORIES.items():
        if not (folder / name).exists():
            address = f"https://github.com/{repository}"
            subprocess.run(["git", "clone", "--no-checkout", address, folder / name], check=True)
            subprocess.run(["git", "checkout", commit], cwd=folder / name, check=True)
    if not (folder / "package").exists():
        subprocess.run(["npm", "pack", "kokoro-js@1.2.1"], cwd=folder, check=True)
        subprocess.run(["tar", "xzf", "kokoro-js-1.2.1.tgz"], cwd=folder, check=True)


def hsk_sentences(folder: Path) -> Iterator[tuple[str, str, str]]:
    """Each sentence's name, its Mandarin and its English."""
    for level in sorted((folder / "hsk/data/sentences").glob("hsk?.yaml")):
        for number, entry in enumerate(yaml.safe_load(level.read_bytes())["sentences"], start=1):
            yield f"{level.stem}-{number:04}", entry["chinese"], entry["en"]


def cosyvoice(folder: Path, output: Path) -> Iterator[Row]:
    for name, text, _ in hsk_sentences(folder):
        yield Row(_with_silence(folder / f"hsk/dist/audio/{name}.mp3", output), "cosyvoice", text)


def rises(row: Row) -> bool:
    """Whether it asks yes or no. So few do that they need a weight of their own."""
    return "？" in row.text and Boundary.QUESTION in tunes(read(row.text).syllables)


def words(folder: Path, output: Path) -> Iterator[Row]:
    """Yue Tan's words and Chen Wang's syllables."""
    for number, path in enumerate(sorted((folder / "cmn/96k/hsk").glob("cmn-*.mp3"))):
        word = path.stem.removeprefix("cmn-")
        wanted = len(word) == 1 or word.endswith("儿") or number % _WORDS_IN == 0
        if wanted and re.fullmatch("[一-鿿]+", word):
            speaker = "yuetan-syllables" if len(word) == 1 else "yuetan"
            yield Row(_with_silence(path, output), speaker, word)
    for path in sorted((folder / "cmn/64k/syllabs").glob("cmn-[a-z]*[1-4].mp3")):
        if is_syllable(pinyin := numbered(path.stem.removeprefix("cmn-"))):
            yield Row(_with_silence(path, output), "chenwang", pinyin, pinyin)


def kathleen(folder: Path) -> Iterator[Row]:
    """The last take of each prompt."""
    takes = {
        path.stem.rpartition("_")[0]: path for path in sorted(folder.glob("kathleen/data/*.wav"))
    }
    for path in takes.values():
        yield Row(path, "kathleen", path.with_suffix(".txt").read_text("utf-8").strip())


def common_voice(corpus: Path) -> Iterator[Row]:
    """A few clips of many speakers, so that the model has heard real rooms and real people."""
    seen = Counter[str]()
    for recording in read_corpus(corpus):
        seen[recording.speaker] += 1
        if seen[recording.speaker] <= _CLIPS_A_SPEAKER:
            yield Row(recording.audio, recording.speaker, recording.text)


def between_silences(samples: Samples) -> Samples:
    """Some clips open with a breath and others are cut close, so all are given the same edges."""
    start, end = speech_span(samples, 28)[0], speech_span(samples, 40)[1]
    speech = samples[max(0, start - _MARGIN) : end + _MARGIN].clip(-1, 1)
    ramp = np.linspace(0, 1, _FADE)
    speech[: _FADE // 4] *= ramp[::4]
    speech[-_FADE:] *= ramp[::-1]
    return np.pad(speech, _SILENCE)


def _with_silence(path: Path, output: Path) -> Path:
    padded = output / f"{path.stem}.wav"
    if not padded.exists():
        with atomic(padded) as scratch:
            soundfile.write(scratch, between_silences(read_audio(path, rate=RATE)), RATE)
    return padded
