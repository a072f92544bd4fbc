"""Print each detector's EER on families of fakes that it never heard."""

import argparse
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np
from material import part_of
from rounds import FIRST_RELEASE, UNHEARD, first_round, has_speech, listed
from sources import spread

from kouji.detection import Clip, Scorer, Scores, equal_error, load_detector
from kouji.detection.metrics import Floats

GENUINE_CLIPS, FAKE_CLIPS = 80, 40  # The published detectors are slow.

type Scoring = Callable[[Sequence[Clip]], Floats]


def trials(work: Path) -> tuple[list[Clip], dict[str, list[Clip]]]:
    """Genuine clips of the test speakers, and fakes that copy no recording that was trained on."""

    def drawn(clips: Sequence[Clip], count: int) -> list[Clip]:
        return [clip for clip in spread(clips, 2 * count) if has_speech(clip)][:count]

    sources = listed(work, "genuine")
    genuine = [clip for clips in sources.values() for clip in clips]
    del sources["mandarin"]  # The first release trained on its speakers.
    tested = [c for clips in sources.values() for c in clips if part_of(c.trial.speaker) == "test"]
    trained = {c.trial.speaker for c in genuine if part_of(c.trial.speaker) == "training"}
    return drawn(tested, GENUINE_CLIPS), {
        family: drawn([clip for clip in clips if clip.trial.speaker not in trained], FAKE_CLIPS)
        for family, clips in listed(work, "fake").items()
        if family in UNHEARD
    }


def print_rates(
    name: str, score: Scoring, genuine: list[Clip], fakes: dict[str, list[Clip]]
) -> None:
    against = score(genuine)
    rates = [equal_error(Scores(against, score(clips))).rate for clips in fakes.values()]
    print(f"| {name} |", *(f"{rate:.1%} |" for rate in [*rates, np.mean(rates)]), flush=True)


def print_header(fakes: Mapping[str, list[Clip]]) -> None:
    print("| Detector |", *(f"{name} ({len(clips)}) |" for name, clips in fakes.items()), "Mean |")
    print("|---" * (len(fakes) + 2) + "|")


def scoring(detector: str | Path, weights: Path | None = None) -> Scoring:
    scorer = Scorer(load_detector(detector, weights))
    return lambda clips: scorer.score_all(clip.read() for clip in clips)


def main(work: Path, weights: Path | None) -> None:
    genuine, fakes = trials(work)
    print_header(fakes)
    print_rates("First round", scoring(first_round(work)), genuine, fakes)
    print_rates("First release", scoring(FIRST_RELEASE), genuine, fakes)
    for name in ("rawgat-st", "aasist"):
        print_rates(name, scoring(name, weights), genuine, fakes)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--weights", type=Path, help="folder of the published checkpoints")
    main(**vars(parser.parse_args()))
