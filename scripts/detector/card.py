"""Print the test figures of docs/detector-card.md."""

import argparse
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import cycle
from pathlib import Path

import numpy as np
from material import amr
from sources import espeak, written_by
from tables import print_header, print_row
from vocoders import RATE

from kouji.audio import Samples, read_audio, resample
from kouji.audio.conditions import SWEEPS, UNCHANGED, Condition
from kouji.audio.transmission import G722, aac, opus, transmit
from kouji.corpus.layouts import read_corpus
from kouji.detection import Scorer, Scores, clips_of_protocol, eer_interval, load_detector
from kouji.detection.intervals import share
from kouji.detection.loading import BUNDLED_DETECTOR
from kouji.detection.metrics import Floats
from kouji.synthesis import Synthesizer
from kouji.training.hardware import tune_process

CONDITIONS = [
    UNCHANGED,
    SWEEPS["noise"][-1],
    *SWEEPS["telephone"],
    *SWEEPS["codec"],
    *(Condition(c.name, partial(transmit, rate=RATE, codec=c)) for c in (G722, opus(8), aac(16))),
    *(Condition(f"AMR at {r / 1000} kbit/s", partial(amr, bit_rate=r)) for r in (4750, 12_200)),
]
ENGLISH = Path(__file__).parents[1] / "english_sentences.txt"


def spoken(model: Path | None, texts: Sequence[str]) -> Iterator[Samples]:
    synthesizer = Synthesizer(model, threads=1)
    for seed, (text, voice) in enumerate(zip(texts, cycle(synthesizer.voices))):
        speech = synthesizer.speak(text, voice, seed=seed)
        yield resample(speech.samples, speech.sample_rate, RATE)


def flite() -> Iterator[Samples]:
    lines = zip(ENGLISH.read_text("utf-8").splitlines(), cycle(["slt", "rms", "awb"]))
    return written_by(["flite", "-voice", v, "-t", line, "-o", "out.wav"] for line, v in lines)


def main(corpus: Path, asvspoof: Path, model: Path | None, detector: str) -> None:
    scorer = Scorer(load_detector(detector))
    threshold = scorer.detector.threshold
    tune_process()
    recordings = [r for r in read_corpus(corpus / "test.tsv") if r.audio.suffix == ".flac"]
    genuine, texts = [read_audio(r.audio) for r in recordings], [r.text for r in recordings]
    fakes = list(spoken(model, texts[::4]))
    print(f"Threshold {threshold:.2f}; {len(genuine)} genuine clips and {len(fakes)} fakes")
    print_header("Condition, on both classes", "EER", "Genuine rejected", "Fakes accepted")
    for condition in CONDITIONS:
        both = Scores(scorer.score_all(genuine, condition), scorer.score_all(fakes, condition))
        errors = np.mean(both.genuine <= threshold), np.mean(both.fake > threshold)
        print_row(condition.name, eer_interval(both), *(f"{error:.1%}" for error in errors))

    def print_generator(name: str, fake: Floats, against: Floats) -> None:
        print_row(name, len(fake), eer_interval(Scores(against, fake)), share(fake > threshold))

    print_header("Generator", "Clips", "EER", "Accepted")
    mandarin, trials = scorer.score_all(genuine), clips_of_protocol(asvspoof)
    print_generator("espeak-ng", scorer.score_all(espeak(texts[::6])), mandarin)
    print_generator("Flite", scorer.score_all(flite()), mandarin)
    attacks, english = (
        scorer.score_all(clip.read() for clip in trials if clip.trial.genuine == wanted)
        for wanted in (False, True)
    )
    print_generator("ASVspoof 2019 LA eval", attacks, english)
    print(f"\nIts genuine clips rejected: {share(english <= threshold)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="Mandarin speech, with test.tsv")
    parser.add_argument("asvspoof", type=Path, help="protocol, with its audio beside it")
    parser.add_argument("--model", type=Path, help="in place of the bundled voices")
    parser.add_argument("--detector", default=BUNDLED_DETECTOR)
    main(**vars(parser.parse_args()))
