"""Print each detector's EER on families of fakes that it never heard."""

import argparse
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from material import part_of
from rounds import FIRST_RELEASE, FOLDS, fold_detector, listed
from sources import spread

from kouji.detection import Clip, Scorer, Scores, equal_error, load_detector
from kouji.detection.metrics import Floats
from kouji.detection.speech import speech_in

GENUINE_CLIPS, FAKE_CLIPS = 120, 40  # The published detectors are slow.

type Scoring = Callable[[Sequence[Clip]], Floats]


def trials(work: Path) -> tuple[list[Clip], dict[str, list[Clip]]]:
    """Genuine clips of the test speakers, and fakes that copy no recording that was trained on."""

    def drawn(clips: Sequence[Clip], count: int) -> list[Clip]:
        return [clip for clip in spread(clips, 2 * count) if len(speech_in(clip.read()))][:count]

    genuine = [clip for clips in listed(work, "genuine").values() for clip in clips]
    tested = [clip for clip in genuine if part_of(clip.trial.speaker) == "test"]
    trained = {c.trial.speaker for c in genuine if part_of(c.trial.speaker) == "training"}
    return drawn(tested, GENUINE_CLIPS), {
        family: drawn([clip for clip in clips if clip.trial.speaker not in trained], FAKE_CLIPS)
        for family, clips in listed(work, "fake").items()
        if any(family in fold for fold in FOLDS.values())
    }


def print_rates(
    name: str, by_fold: Mapping[str, Scoring], genuine: list[Clip], fakes: dict[str, list[Clip]]
) -> None:
    rates = {}
    for fold, score in by_fold.items():
        against = score(genuine)
        for family in fakes.keys() & FOLDS[fold]:
            rates[family] = equal_error(Scores(against, score(fakes[family]))).rate
    cells = [f"{rates[family]:.1%}" if family in rates else "" for family in fakes]
    print("|", " | ".join([name, *cells, f"{np.mean([*rates.values()]):.1%}"]), "|", flush=True)


def print_header(fakes: Mapping[str, list[Clip]]) -> None:
    print("| Detector |", *(f"{name} ({len(clips)}) |" for name, clips in fakes.items()), "Mean |")
    print("|---" * (len(fakes) + 2) + "|")


def scoring(detector: str | Path, weights: Path | None = None) -> Scoring:
    scorer = Scorer(load_detector(detector, weights))
    return lambda clips: scorer.score_all(clip.read() for clip in clips)


def main(work: Path, weights: Path | None) -> None:
    report = partial(print_rates, genuine=(drawn := trials(work))[0], fakes=drawn[1])
    print_header(drawn[1])
    report("Ours", {fold: scoring(fold_detector(work, fold)) for fold in FOLDS})
    report("With the upper band", {"a": scoring(fold_detector(work, "a", upper_band=True))})
    report("First release", dict.fromkeys(FOLDS, scoring(FIRST_RELEASE)))
    for name in ("rawgat-st", "aasist"):
        report(name, dict.fromkeys(FOLDS, scoring(name, weights)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--weights", type=Path, help="folder of the published checkpoints")
    main(**vars(parser.parse_args()))
