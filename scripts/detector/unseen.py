"""Print each detector's EER on families of fakes that it never heard."""

import argparse
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
from build import ensembles
from material import part_of
from rounds import FIRST_RELEASE, FOLDS, has_speech, listed
from sources import spread

from kouji.audio import Samples
from kouji.detection import Clip, Detector, Scores, equal_error, load_detector
from kouji.detection.stored import StoredDetector
from kouji.models.detectors import Ensemble
from kouji.training.hardware import tune_process

FAMILIES = [family for families in FOLDS.values() for family in families]
GENUINE_CLIPS, FAKE_CLIPS = 180, 60
SLOW_SHARE = 4  # The published detectors hear one clip in so many.


def trials(work: Path) -> dict[str, list[Samples]]:
    """Genuine clips of the test speakers, and clips of each family.

    Of a vocoder's copies, those of speakers who were not trained on come first.
    """

    def drawn(clips: Iterable[Clip], count: int) -> list[Samples]:
        return [clip.read() for clip in islice(filter(has_speech, clips), count)]

    def shuffled(clips: Sequence[Clip]) -> list[Clip]:
        return spread(clips, len(clips))

    sources, fakes = listed(work, "genuine"), listed(work, "fake")
    speakers = {clip.trial.speaker for clips in sources.values() for clip in clips}
    trained = {speaker for speaker in speakers if part_of(speaker) == "training"}
    del sources["mandarin"]  # The first release trained on its speakers.
    tested = [c for clips in sources.values() for c in clips if part_of(c.trial.speaker) == "test"]
    return {"genuine": drawn(shuffled(tested), GENUINE_CLIPS)} | {
        family: drawn(
            sorted(shuffled(fakes[family]), key=lambda clip: clip.trial.speaker in trained),
            FAKE_CLIPS,
        )
        for family in FAMILIES
    }


def rates(
    detector: Detector, clips: Mapping[str, list[Samples]], families: Iterable[str], step: int = 1
) -> list[float]:
    genuine, *fakes = (
        [detector.score(samples) for samples in clips[name][::step]]
        for name in ("genuine", *families)
    )
    return [equal_error(Scores(genuine, fake)).rate for fake in fakes]


def alone(stored: StoredDetector, member: int) -> Detector:
    assert isinstance(stored.network, Ensemble)
    return stored._replace(network=Ensemble([stored.network[member]])).detector()


def print_row(name: str, errors: Sequence[float]) -> None:
    print(
        f"| {name} |", *(f"{rate:.0%} |" for rate in errors), f"{np.mean(errors):.1%} |", flush=True
    )


def main(work: Path, weights: Path | None) -> None:
    clips, rows = trials(work), dict[str, list[float]]()
    print("| Detector |", *(f"{family} |" for family in FAMILIES), "Mean |")
    print("|---" * (len(FAMILIES) + 2) + "|")
    for fold, families in FOLDS.items():
        both = ensembles(work, fold)
        detectors = {name: stored.detector() for name, stored in both.items()} | {
            "The phase network alone": alone(both["kouji"], 0),
            "The mel network alone": alone(both["kouji"], 1),
            "The Whisper classifier alone": alone(both["kouji-whisper"], 1),
        }
        for name, detector in detectors.items():
            rows.setdefault(name, []).extend(rates(detector, clips, families))
    for name, errors in rows.items():
        print_row(name, errors)
    print_row("The first release", rates(load_detector(FIRST_RELEASE), clips, FAMILIES))
    for name in ("rawgat-st", "aasist"):
        print_row(name, rates(load_detector(name, weights), clips, FAMILIES, SLOW_SHARE))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--weights", type=Path, help="folder of the published checkpoints")
    tune_process()
    main(**vars(parser.parse_args()))
