"""The speech that the bundled detector learns from: the corpus's, and fakes stored as it is."""

import io
import tempfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile
import torch
from numpy.random import Generator

from kouji.audio import ANALYSIS_RATE, Samples, labels, set_level
from kouji.audio.conditions import recode, trim_silence
from kouji.audio.spec import ANALYSIS
from kouji.corpus.layouts import read_corpus
from kouji.corpus.prepared import Example, PreparedData
from kouji.export.folder import export
from kouji.files import atomic, write_table
from kouji.progress import track
from kouji.synthesis import Synthesizer
from kouji.training.run_folder import load_trained

# Never trained or tuned on: not their clips, their voices or their test sentences.
TEST_SPEAKERS = {"SSB0139", "S0150", "S0252", "S0913"}
# Each spans high and low voices, and quiet and noisy rooms.
CALIBRATION_SPEAKERS = (
    *("cv_77bb8109", "cv_89fa57fb", "cv_885b9417", "cv_bcb44641"),
    *("cv_ad4084b1", "cv_3c716354", "cv_742e29af", "cv_d78cb170"),
)
VALIDATION_SPEAKERS = (
    *("D12", "cv_acd11bf5", "cv_d3ad83f7"),
    *("cv_23963cbd", "cv_8e341eb3", "cv_568b6a58"),
)
CLIPS_PER_SPEAKER = 120
FAKE_FRAMES = 180  # 2.9 s. Coding is slow, and many short fakes teach more than a few long ones.
LISTING = "clips.tsv"


class Fake(NamedTuple):
    speaker: str
    text: str
    samples: Samples


def write_genuine(corpus: Path, folder: Path) -> Path:
    """List the genuine clips that may be used, and return the listing."""
    test_texts = {recording.text for recording in read_corpus(corpus / "test.tsv")}
    counts, rows = Counter(), []
    for recording in read_corpus(corpus / "train.tsv"):
        if recording.speaker not in TEST_SPEAKERS and recording.text not in test_texts:
            counts[recording.speaker] += 1
            if counts[recording.speaker] <= CLIPS_PER_SPEAKER:
                rows.append((recording.audio.resolve(), recording.speaker, recording.text))
    write_table(folder / LISTING, ("path", "speaker", "text"), rows)
    return folder / LISTING


@torch.inference_mode()
def resynthesise(model: torch.nn.Module, example: Example, speaker: int, rng: Generator) -> Samples:
    """Pass a recording through a run's posterior encoder and decoder."""
    voice = model.speakers.weight[speaker][None, None]
    posterior = model.posterior(torch.from_numpy(example.samples)[None], None, voice)
    noise = torch.from_numpy(
        rng.standard_normal((1, len(example.pitch), model.noise_width))
    ).float()
    width = posterior.mean.shape[2]
    latent = posterior.sample(noise[..., :width] * rng.random())
    pitch = torch.from_numpy(example.pitch)[None, :, None]
    return model.decoder(latent, pitch, noise[..., width:], None, voice)[0].numpy()


class Forger:
    """Makes fakes from the sentences, voices and recordings of the genuine listing alone."""

    def __init__(self, data: Path, genuine: Path) -> None:
        self._data = PreparedData(data)
        allowed = {(recording.speaker, recording.text) for recording in read_corpus(genuine)}
        self._clips = defaultdict(list)
        for index, clip in enumerate(self._data.clips):
            if (clip.speaker, clip.text) in allowed:
                self._clips[clip.speaker].append(index)

    def _draw(self, count: int, rng: Generator) -> Iterator[int]:
        """Clips, with each speaker as likely as the genuine ones are in training."""
        clips = list(self._clips.values())
        chances = np.sqrt([len(own) for own in clips])
        for at in rng.choice(len(clips), count, p=chances / chances.sum()):
            yield int(rng.choice(clips[at]))

    def copied(
        self, vocoder: Callable[[Example, Generator], Samples], count: int, rng: Generator
    ) -> Iterator[Fake]:
        for index in self._draw(count, rng):
            whole, clip = self._data[index], self._data.clips[index]
            start = rng.integers(max(1, clip.frames - FAKE_FRAMES))
            frames = slice(start, start + FAKE_FRAMES)
            excerpt = whole._replace(
                samples=whole.samples.reshape(-1, ANALYSIS.hop)[frames].ravel(),
                pitch=whole.pitch[frames],
                voiced=whole.voiced[frames],
            )
            yield Fake(clip.speaker, clip.text, vocoder(excerpt, rng))

    def resynthesised(self, run: Path, count: int, rng: Generator) -> Iterator[Fake]:
        trained = load_trained(run)

        def vocoder(example: Example, rng: Generator) -> Samples:
            speaker = trained.speakers.index(self._data.speakers[example.speaker])
            return resynthesise(trained.model, example, speaker, rng)

        yield from self.copied(vocoder, count, rng)

    def spoken(self, run: Path, count: int, rng: Generator) -> Iterator[Fake]:
        """Each speaker's sentences, in their own voice or in a blend that they lead."""
        voices = {}
        for speaker in self._clips:
            held_out = [g for g in (CALIBRATION_SPEAKERS, VALIDATION_SPEAKERS) if speaker in g]
            peers = held_out[0] if held_out else self._training_speakers()
            others = rng.choice([peer for peer in peers if peer != speaker], 2, replace=False)
            voices[speaker] = {speaker: 1.0}
            voices[f"{speaker}+"] = {speaker: 0.4} | dict.fromkeys(map(str, others), 0.3)
        with tempfile.TemporaryDirectory() as folder:
            export(run, Path(folder, "model"), voices, int8=True)
            synthesizer = Synthesizer(Path(folder, "model"), threads=1)
        for index in self._draw(count, rng):
            clip, varied = self._data.clips[index], rng.random() < 0.5
            speech = synthesizer.speak(
                clip.text,
                clip.speaker + rng.choice(["", "+"]),
                speed=rng.uniform(0.9, 1.2),
                seed=int(rng.integers(1 << 31)),
                pitch=rng.uniform(-2, 3) * varied,
                noise_scale=rng.uniform(0, 0.8) if varied else None,
            )
            samples = trim_silence(speech.samples)
            start = rng.integers(max(1, len(samples) - FAKE_FRAMES * ANALYSIS.hop))
            yield Fake(clip.speaker, clip.text, samples[start : start + FAKE_FRAMES * ANALYSIS.hop])

    def _training_speakers(self) -> list[str]:
        return [s for s in self._clips if s not in CALIBRATION_SPEAKERS + VALIDATION_SPEAKERS]


def _as_in_the_corpus(fake: Fake, rng: Generator) -> bytes:
    """Opus at 28 kbit/s, after Common Voice's MP3 at 48 kHz and 48 to 64 kbit/s if it is theirs."""
    samples = set_level(fake.samples, rng.uniform(0.08, 0.2))
    if fake.speaker.startswith("cv_"):
        samples = recode(samples, "mp3", rng.uniform(0.87, 0.95), 48_000)
    stream = io.BytesIO()
    soundfile.write(stream, samples, ANALYSIS_RATE, "OPUS", format="OGG", compression_level=0.912)
    return labels.label_opus(stream.getvalue(), labels.synthetic_label(rng.bytes(16).hex()))


def write_fakes(folder: Path, make: Callable[[Generator], Iterable[Fake]]) -> Path:
    """Fill `folder`, unless that has been done, and return its listing. Its name is the seed."""
    if not folder.exists():
        rng, rows = np.random.default_rng(zlib.crc32(folder.name.encode())), []
        with atomic(folder) as scratch:
            scratch.mkdir()
            for number, fake in enumerate(track(make(rng), folder.name)):
                (scratch / f"{number}.opus").write_bytes(_as_in_the_corpus(fake, rng))
                rows.append((f"{number}.opus", fake.speaker, fake.text))
            write_table(scratch / LISTING, ("path", "speaker", "text"), rows)
    return folder / LISTING
