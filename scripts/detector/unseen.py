"""Print each detector's EER on each family of fakes, when trained on all the other families."""

import argparse
from collections import defaultdict
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

import numpy as np
from build import ensembles
from material import part_of
from rounds import FAMILIES, has_speech, listed
from sources import spread
from tables import SLOW_DETECTORS, SLOW_SHARE, print_header, print_row

from kouji.audio import Samples
from kouji.detection import Clip, Scorer, Scores, equal_error, load_detector
from kouji.training.hardware import tune_process

GENUINE_CLIPS, FAKE_CLIPS = 240, 60


def _drawn(clips: Iterable[Clip], count: int) -> list[Samples]:
    # No genuine clip of the test part went through AMR, so it would give a fake away.
    usable = (clip for clip in clips if "amr" not in clip.path.name and has_speech(clip))
    return [clip.read() for clip in islice(usable, count)]


def genuine_trials(work: Path) -> list[Samples]:
    clips = [clip for own in listed(work, "genuine").values() for clip in own]
    tested = [clip for clip in clips if part_of(clip.trial.speaker) == "test"]
    return _drawn(spread(tested, len(tested)), GENUINE_CLIPS)


def fake_trials(work: Path, family: str) -> list[Samples]:
    """Of a vocoder's copies, those of speakers who were not trained on come first."""
    speakers = {clip.trial.speaker for own in listed(work, "genuine").values() for clip in own}
    trained = {speaker for speaker in speakers if part_of(speaker) == "training"}
    clips = listed(work, "fake")[family]
    ordered = sorted(spread(clips, len(clips)), key=lambda clip: clip.trial.speaker in trained)
    return _drawn(ordered, FAKE_CLIPS)


def main(work: Path, weights: Path | None) -> None:
    genuine, columns = genuine_trials(work), defaultdict[str, list[float]](list)
    slow = {name: Scorer(load_detector(name, weights)) for name in SLOW_DETECTORS}
    slow_genuine = {name: slow[name].score_all(genuine[::SLOW_SHARE]) for name in slow}
    for family in FAMILIES:
        fakes = fake_trials(work, family)
        scores = {
            name: Scores(*map(Scorer(stored.detector()).score_all, (genuine, fakes)))
            for name, stored in ensembles(work, family).items()
        } | {
            name: Scores(slow_genuine[name], slow[name].score_all(fakes[::SLOW_SHARE]))
            for name in slow
        }
        if not columns:
            print_header("Family left out", *scores)
        for name, own in scores.items():
            columns[name].append(equal_error(own).rate)
        print_row(family, *(f"{rates[-1]:.0%}" for rates in columns.values()))
    print_row("Mean", *(f"{np.mean(rates):.1%}" for rates in columns.values()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--weights", type=Path, help="folder of the published checkpoints")
    tune_process()
    main(**vars(parser.parse_args()))
