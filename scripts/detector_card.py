"""The figures of docs/detector-card.md. Only this file hears the test speakers.

Needs espeak-ng, and piper from the [benchmarks] extra.
"""

import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import cycle
from pathlib import Path

import numpy as np
from detector_fakes import TEST_SPEAKERS

from kouji.audio import ANALYSIS_RATE, Samples, read_audio, resample
from kouji.audio.conditions import MATCHED_LEVEL, SWEEPS, UNCHANGED, Condition, recode
from kouji.corpus.layouts import Recording, read_corpus
from kouji.detection import Scorer, Scores, clips_of_protocol, eer_interval, load_detector
from kouji.detection.intervals import share
from kouji.detection.loading import BUNDLED_DETECTOR
from kouji.detection.metrics import Floats, cllr, equal_error
from kouji.export.folder import export
from kouji.synthesis import Synthesizer
from kouji.text import read

CONDITIONS = [
    UNCHANGED,
    *(condition for sweep in SWEEPS.values() for condition in sweep),
    Condition("Opus at 16 kbit/s", partial(recode, codec="opus", compression=0.96)),
]
PIPER_VOICES = ("ljspeech", "john")
ENGLISH = Path(__file__).with_name("english_sentences.txt").read_text("utf-8").splitlines()


def bundled_voices(recordings: Sequence[Recording]) -> list[Samples]:
    synthesizer = Synthesizer(threads=1)
    lines = enumerate(zip(recordings, cycle(synthesizer.voices)))
    return [synthesizer.speak(r.text, voice, seed=seed).samples for seed, (r, voice) in lines]


def own_voices(run: Path, recordings: Sequence[Recording]) -> list[Samples]:
    """Each sentence in the voice of the speaker who recorded it."""
    with tempfile.TemporaryDirectory() as folder:
        export(run, Path(folder, "model"), {s: {s: 1.0} for s in sorted(TEST_SPEAKERS)})
        synthesizer = Synthesizer(Path(folder, "model"), threads=1)
    return [synthesizer.speak(r.text, r.speaker, seed=n).samples for n, r in enumerate(recordings)]


def espeak(recordings: Sequence[Recording]) -> Iterator[Samples]:
    with tempfile.TemporaryDirectory() as folder:
        for recording, variant in zip(recordings, cycle(["", "+f3", "+m3"])):
            pinyin = " ".join(syllable.pinyin for syllable in read(recording.text).syllables)
            voice, path = f"cmn-latn-pinyin{variant}", Path(folder, "speech.wav")
            subprocess.run(["espeak-ng", "-v", voice, "-w", path, pinyin], check=True)
            yield read_audio(path)


def piper(name: str) -> Iterator[Samples]:
    from huggingface_hub import hf_hub_download
    from piper import PiperVoice

    model = f"en/en_US/{name}/medium/en_US-{name}-medium.onnx"
    files = (hf_hub_download("rhasspy/piper-voices", file) for file in (model, f"{model}.json"))
    voice = PiperVoice.load(*files)
    for sentence in ENGLISH:
        samples = np.concatenate([chunk.audio_float_array for chunk in voice.synthesize(sentence)])
        yield resample(samples, voice.config.sample_rate, ANALYSIS_RATE)


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*cells: str) -> None:
    print()
    print_row(*cells)
    print("|---" * len(cells) + "|")


def print_conditions(scorer: Scorer, genuine: list[Samples], fakes: list[Samples]) -> None:
    threshold = scorer.detector.threshold
    plain = Scores(scorer.score_all(genuine), scorer.score_all(fakes))
    print(f"Threshold {threshold:.3f}; Cllr {cllr(plain):.3f} bits")
    print_header("Condition", "EER", "Worst EER with one class changed", "Rejected", "Accepted")
    for condition in CONDITIONS:
        both = Scores(scorer.score_all(genuine, condition), scorer.score_all(fakes, condition))
        one_sided = Scores(plain.genuine, both.fake), Scores(both.genuine, plain.fake)
        print_row(
            condition.name,
            eer_interval(both),
            f"{max(equal_error(scores).rate for scores in one_sided):.1%}",
            f"{np.mean(both.genuine <= threshold):.1%}",
            f"{np.mean(both.fake > threshold):.1%}",
        )


def print_card(shared: Path, unseen_runs: Sequence[Path]) -> None:
    scorer = Scorer(load_detector(BUNDLED_DETECTOR))
    threshold = scorer.detector.threshold
    recordings = [r for r in read_corpus(shared / "corpus/test.tsv") if r.audio.suffix == ".flac"]
    genuine = [read_audio(recording.audio) for recording in recordings]
    spoken = bundled_voices(recordings)
    print_conditions(scorer, genuine, spoken)
    stock = Scorer(load_detector("rawgat-st", shared / "detectors/weights"))
    matched = Scores(*(stock.score_all(clips, MATCHED_LEVEL) for clips in (genuine, spoken)))
    print(f"\nStock RawGAT-ST at matched level: EER {eer_interval(matched)}")

    mandarin = scorer.score_all(genuine)
    asvspoof = clips_of_protocol(shared / "detectors/asvspoof19/labels.tsv")
    english, attacks = (
        scorer.score_all(clip.read() for clip in asvspoof if clip.trial.genuine == wanted)
        for wanted in (True, False)
    )
    speakers = np.array([recording.speaker for recording in recordings])
    groups = {speaker: mandarin[speakers == speaker] for speaker in sorted(TEST_SPEAKERS)}
    print_header("Genuine speech", "Clips", "Rejected")
    for name, scores in (groups | {"All four": mandarin, "ASVspoof 2019": english}).items():
        print_row(name, len(scores), share(scores <= threshold))

    def print_generator(name: str, fake: Floats, against: Floats = mandarin) -> None:
        print_row(name, len(fake), eer_interval(Scores(against, fake)), share(fake > threshold))

    print_header("Generator", "Clips", "EER", "Accepted")
    for run in unseen_runs:
        print_generator(
            f"{run.name}, in their voices", scorer.score_all(own_voices(run, recordings))
        )
    print_generator("espeak-ng", scorer.score_all(espeak(recordings)))
    for name in PIPER_VOICES:
        print_generator(f"piper, {name}", scorer.score_all(piper(name)))
    print_generator("ASVspoof 2019", attacks, against=english)
