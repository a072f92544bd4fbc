"""Print the shipped detectors' errors on collections that had no part in making them."""

import argparse
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
from sources import files_in, spread
from tables import SLOW_DETECTORS, SLOW_SHARE, print_header, print_row

from kouji.audio import Samples, read_audio
from kouji.corpus.layouts import read_corpus
from kouji.detection import Scorer, Scores, eer_interval, load_detector
from kouji.detection.loading import BUNDLED
from kouji.detection.protocols import read_protocol
from kouji.detection.speech import speech_in
from kouji.training.hardware import tune_process

# All of OpenSpeech's that are openly licensed, and of no family in the training.
ENGINES = (  # noqa: SIM905
    "chotu-tts dia inflect-mini-v3 kittentts libra-tts melotts mithi moss-tts-nano nara-mini "
    "neutts-air openvoice-v2 orpheus-tts outetts parler-tts phonon pivo pocket-tts pokka sanotts "
    "sesame-csm-1b speecht5 styletts2 tiny-voca velvetvoice vieneu-tts-v3 whisperspeech zonos"
).split()
ENGINE_CLIPS, CORPUS_CLIPS, DEEPFAKE_CLIPS = 3, 32, 400

type Trials = tuple[Sequence[Samples], Sequence[Samples]]  # The genuine clips, and the fakes.


def _read(files: Iterable[Path]) -> list[Samples]:
    return [samples for samples in map(read_audio, files) if len(speech_in(samples))]


def open_engines(clones: Path, corpus: Path) -> Trials:
    """Against Mandarin and English read aloud, and acted Czech and Dutch."""
    aishell = [r.audio for r in read_corpus(corpus / "test.tsv") if r.audio.suffix == ".flac"]
    genuine = [
        *spread(aishell, CORPUS_CLIPS),
        *files_in(clones, "TTS/tests/data/ljspeech/wavs/LJ*.wav", CORPUS_CLIPS),
        *files_in(clones, "fillets-ng-data-*/**/*-[mv]-*.ogg", CORPUS_CLIPS),
    ]
    folder = clones / "openspeech/public/samples"
    fakes = (file for name in ENGINES for file in files_in(folder / name, "*/*.*", ENGINE_CLIPS))
    return _read(genuine), _read(fakes)


def deepfakes(clones: Path, key: Path) -> Trials:
    """ASVspoof 2021 DF: about a hundred systems, through lossy codecs."""
    genuine = {trial.name for trial in read_protocol(key, "all") if trial.genuine}
    files = files_in(clones / "Audio_Deepfake_Detection/data", "**/DF_E_*.flac", 9999)
    fakes = [file for file in files if file.stem not in genuine][:DEEPFAKE_CLIPS]
    return _read(file for file in files if file.stem in genuine), _read(fakes)


def print_errors(title: str, trials: Trials, scorers: Mapping[str, Scorer], most: int) -> None:
    """The published detectors hear at most `most` of the fakes."""
    genuine, fakes = trials
    print(f"\n{title}: {len(genuine)} genuine clips and {len(fakes)} fakes")
    print_header("Detector", "EER", "Genuine rejected", "Fakes accepted")
    for name, scorer in scorers.items():
        heard = fakes if name in BUNDLED else fakes[:most]
        scores = Scores(scorer.score_all(genuine), scorer.score_all(heard))
        errors = ["", ""]
        if (threshold := scorer.detector.threshold) is not None:
            shares = np.mean(scores.genuine <= threshold), np.mean(scores.fake > threshold)
            errors = [f"{share:.0%}" for share in shares]
        print_row(name, eer_interval(scores), *errors)


def main(clones: Path, corpus: Path, key: Path, weights: Path | None) -> None:
    scorers = {name: Scorer(load_detector(name)) for name in BUNDLED}
    scorers |= {name: Scorer(load_detector(name, weights)) for name in SLOW_DETECTORS}
    most = DEEPFAKE_CLIPS // SLOW_SHARE
    print_errors("Open engines", open_engines(clones, corpus), scorers, most)
    print_errors("ASVspoof 2021 DF", deepfakes(clones, key), scorers, most)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    parser.add_argument("corpus", type=Path, help="Mandarin speech, with test.tsv")
    parser.add_argument("key", type=Path, help="ASVspoof 2021 DF's trial_metadata.txt")
    parser.add_argument("--weights", type=Path, help="folder of the published checkpoints")
    tune_process()
    main(**vars(parser.parse_args()))
