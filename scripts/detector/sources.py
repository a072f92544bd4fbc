"""Openly licensed speech, genuine and synthetic. The detector's card credits each source.

A function takes the folder that holds the repositories' clones, and yields whole utterances.
"""

import csv
import re
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import batched, cycle, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from vocoders import RATE

from kouji.audio import Samples, read_audio, resample
from kouji.audio.conditions import trim_silence
from kouji.audio.transmission import G722, SpeechCodec, mp3, opus
from kouji.corpus.layouts import SOLE_SPEAKER, read_corpus
from kouji.synthesis import Synthesizer
from kouji.text import read

# Never trained or tuned on: not their clips, their voices or their test sentences.
TEST_SPEAKERS = {"SSB0139", "S0150", "S0252", "S0913"}
_TWO_SECONDS_OF_G722 = 16_000  # bytes
# For each family of generators: patterns of its files, and how many to take of each.
PUBLISHED = {
    "qwen3-tts": {
        "faster-qwen3-tts-studio/examples/assets/**/*.[of][pl][ua][sc]": 240,
        "DreamChord/assets/voice-packs/seventh-row/**/*.wav": 70,
        "DreamChord/assets/voice-packs/dreamchord-[cd]*/**/*.wav": 50,
    },
    "voxcpm2": {"VoxCPMTTS/examples/assets/*/*/*.mp3": 360},
    "gpt-sovits": {"DreamChord/assets/voice-packs/paint-chapter-[ot]*/*.wav": 180},
    "chatterbox": {"voice-zero/voices-emotion/*/*.flac": 300},
    "wavefit": {"libritts-voice-samples/data/processed/voice_samples/*.wav": 400},
    "bark": {"bark-speaker-directory/public/voices/*/*.wav": 15},
}
_OPEN_LICENCE = re.compile(r"License: (CC0|CC.BY.4|public domain|apache|\S+/by/4)", re.IGNORECASE)


class Utterance(NamedTuple):
    speaker: str
    text: str  # Or any other name that no utterance of another text has.
    samples: Samples
    # Like the codec of its file. A vocoder wipes that one's traces, so a copy gets this one's.
    codec: SpeechCodec | None = None


def spread[Item](items: Iterable[Item], count: int, seed: str = "") -> list[Item]:
    """Up to `count`, drawn the same way every time."""
    listed = list(items)
    return [
        listed[at]
        for at in np.random.default_rng([0, *seed.encode()]).permutation(len(listed))[:count]
    ]


def files_in(folder: Path, pattern: str, count: int) -> list[Path]:
    if not (found := sorted(folder.glob(pattern))):
        raise SystemExit(f"{folder} has no {pattern}; see docs/detector-card.md")
    return spread(found, count)


def librispeech(clones: Path) -> Iterator[Utterance]:
    """Four stretches from each of 251 readers of train-clean-100."""
    for file in files_in(clones / "Resemblyzer/audio_data", "librispeech_train*/*.flac", 251):
        samples = read_audio(file)
        for number, part in enumerate(
            np.array_split(samples, min(4, len(samples) // RATE // 3 + 1))
        ):
            yield Utterance(f"libri-{file.stem.split('-')[0]}", f"{file.stem}/{number}", part)


def common_voice(clones: Path) -> Iterator[Utterance]:
    """59 languages. Mainland Mandarin is left to the corpus, whose test part it overlaps."""
    for table in files_in(clones / "rsample-100-cv-corpus-6.1-2020-12-11", "*/validated.tsv", 99):
        language = table.parent.name
        with table.open(encoding="utf-8") as lines:
            rows = list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))
        adults = [row for row in rows if row["age"] != "teens" and language != "zh-CN"]
        for row in adults[: 100 if language.startswith("zh") else 16]:
            if (file := table.parent / "clips" / row["path"]).exists():
                yield Utterance(f"cv_{row['client_id'][:8]}", file.stem, read_audio(file), mp3(32))


def mandarin(corpus: Path) -> Iterator[Utterance]:
    """The speakers of Common Voice and THCHS-30 in the voices' own corpus."""
    test_texts = {recording.text for recording in read_corpus(corpus / "test.tsv")}
    counts: Counter[str] = Counter()
    for item in read_corpus(corpus / "train.tsv"):
        counts[item.speaker] += 1
        wanted = item.speaker not in TEST_SPEAKERS and item.text not in test_texts
        if wanted and counts[item.speaker] <= (14 if item.speaker.startswith("cv_") else 60):
            yield Utterance(item.speaker, item.text, read_audio(item.audio), opus(28))


def studio(clones: Path) -> Iterator[Utterance]:
    """Recorded for synthesis."""
    for name, pattern, count in (
        ("kathleen", "data/*.wav", 250),
        ("kerstin", "verified/*[05].flac", 200),
        ("nathalie", "verified/*[05].flac", 200),
    ):
        for file in files_in(clones / f"dataset-voice-{name}", pattern, count):
            yield Utterance(name, file.stem, read_audio(file))


def vcc2016(clones: Path) -> Iterator[Utterance]:
    for file in files_in(clones / "CCGAN-VC/data/vcc2016_training", "*/*.wav", 700):
        yield Utterance(f"vcc2016-{file.parent.name}", file.stem, read_audio(file))


def emodb(clones: Path) -> Iterator[Utterance]:
    """Acted emotions."""
    for file in files_in(clones / "voice-emotion-analysis/wav", "*.wav", 400):
        yield Utterance(f"emodb-{file.stem[:2]}", file.stem, read_audio(file))


def audio_mnist(clones: Path) -> Iterator[Utterance]:
    """Digits by 60 speakers, four to an utterance."""
    for folder in files_in(clones / "AudioMNIST/data", "[0-9][0-9]", 60):
        for files in batched(files_in(folder, "*.wav", 16), 4, strict=False):
            yield Utterance(f"mnist-{folder.name}", files[0].stem, _joined(files))


def asterisk(clones: Path) -> Iterator[Utterance]:
    """Telephone prompts: polished, processed voices, like those that synthesisers imitate."""
    folder = clones / "asterisk-core-sounds/usr/share/asterisk/sounds"
    files = files_in(folder, "*/vm-*.g722", 999)
    for file in [file for file in files if file.stat().st_size > _TWO_SECONDS_OF_G722]:
        speaker = f"asterisk-{file.parent.name.split('_')[-1]}"
        (samples,) = written_by([["ffmpeg", "-v", "error", "-i", str(file.resolve()), "out.wav"]])
        yield Utterance(speaker, f"{file.parent.name}/{file.stem}", samples, G722)


def asvspoof(clones: Path, *, genuine: bool) -> Iterator[Utterance]:
    """From the training and development parts of ASVspoof 2019 LA."""
    label, folder = ("bonafide", "real") if genuine else ("spoof", "fake")
    for file in (
        *files_in(clones / "Deepfake-Audio-Detection/samples", f"2019_la/[td]*/{label}_*.flac", 99),
        *files_in(clones / "Deepfake-Audio-Detection/samples", f"2019_la/[td]*/{label}/*.flac", 99),
        *files_in(clones / "Deepfake-Voice-Detection-using-ML/dataset", f"{folder}/LA_T*.wav", 150),
    ):
        yield Utterance(SOLE_SPEAKER, file.stem, read_audio(file))


def _joined(files: Iterable[Path]) -> Samples:
    return np.concatenate([trim_silence(read_audio(file)) for file in files])


def chen_wang(clones: Path) -> Iterator[Utterance]:
    """Mandarin syllables, five to an utterance."""
    for files in batched(files_in(clones / "audio-cmn/64k/syllabs", "*.mp3", 600), 5, strict=False):
        yield Utterance("chen-wang", files[0].stem, _joined(files), mp3(64, 24_000))


def yue_tan(clones: Path) -> Iterator[Utterance]:
    """Mandarin words of two or more syllables, four to an utterance."""
    folder = clones / "audio-cmn/96k/hsk"
    words = files_in(folder, "cmn-???*.mp3", 1200) + files_in(folder, "cmn-??.mp3", 1000)
    for files in batched(words, 4, strict=False):
        yield Utterance("yue-tan", files[0].stem, _joined(files), mp3(96, 24_000))


def cosyvoice(clones: Path) -> Iterator[Utterance]:
    for file in files_in(clones / "hsk-sentences-audio", "dist/audio/hsk[3-6]-????.mp3", 400):
        yield Utterance("cosyvoice", file.stem, read_audio(file), mp3(64, 24_000))


def piper(clones: Path) -> Iterator[Utterance]:
    """Samples of the voices that were trained from scratch on openly licensed speech."""
    for card in files_in(clones / "piper-samples", "samples/*/*/*/*/MODEL_CARD", 999):
        facts, voice = card.read_text("utf-8"), "-".join(card.parent.parts[-3:])
        if _OPEN_LICENCE.search(facts) and not re.search("fine-?tuned", facts, re.IGNORECASE):
            files = spread(sorted(card.parent.glob("*.mp3")), 200 if "libritts" in voice else 50)
            for file in files:
                samples = read_audio(file)
                for number, part in enumerate(np.array_split(samples, 3 if len(files) == 1 else 1)):
                    name = f"{voice}-{file.stem}"
                    yield Utterance(name, f"{name}/{number}", part, mp3(64, 24_000))


def published(clones: Path, family: str) -> Iterator[Utterance]:
    """Up to two stretches of each file. Their voices are not all named, so a file counts as one."""
    for pattern, count in PUBLISHED[family].items():
        for file in files_in(clones, pattern, count):
            samples, name = read_audio(file), str(file.relative_to(clones))
            codec = {".mp3": mp3(64, 24_000), ".opus": opus(32, 24_000)}.get(file.suffix)
            for number, part in enumerate(np.array_split(samples, 1 + (len(samples) > 5 * RATE))):
                yield Utterance(name, str(number), part, codec)


def listed(listing: Path, count: int) -> Iterator[Utterance]:
    """Any corpus that `kouji prepare` reads, such as the Kokoro speech of the voices' recipe."""
    for item in spread(read_corpus(listing), count):
        codec = None if item.audio.suffix in (".wav", ".flac") else opus(32, 24_000)
        yield Utterance(item.speaker, item.text, read_audio(item.audio), codec)


def spoken(model: Path | None, texts: Sequence[str], count: int) -> Iterator[Utterance]:
    """A model's voices in turn, at several speeds and pitches."""
    synthesizer, rng = Synthesizer(model, threads=1), np.random.default_rng(0)
    lines = islice(zip(cycle(texts), cycle(synthesizer.voices)), count)
    for seed, (text, voice) in enumerate(lines):
        pitch = rng.uniform(-2, 2) * (rng.random() < 0.4)
        speech = synthesizer.speak(
            text, voice, speed=rng.uniform(0.9, 1.15), seed=seed, pitch=pitch
        )
        # With no speaker named, the voices are heard in every part, as users will hear them.
        yield Utterance(SOLE_SPEAKER, text, resample(speech.samples, speech.sample_rate, RATE))


def written_by(commands: Iterable[Sequence[str]]) -> Iterator[Samples]:
    """What each command leaves in out.wav."""
    with tempfile.TemporaryDirectory() as folder:
        for command in commands:
            subprocess.run(command, cwd=folder, check=True)
            yield read_audio(Path(folder, "out.wav"))


def espeak(texts: Sequence[str]) -> Iterator[Samples]:
    lines = (" ".join(syllable.pinyin for syllable in read(text).syllables) for text in texts)
    return written_by(
        ["espeak-ng", "-v", f"cmn-latn-pinyin{variant}", "-w", "out.wav", line]
        for line, variant in zip(lines, cycle(["", "+f3", "+m3"]))
    )


def formants(texts: Sequence[str]) -> Iterator[Utterance]:
    for text, samples in zip(texts, espeak(texts), strict=True):
        yield Utterance(SOLE_SPEAKER, text, samples)
