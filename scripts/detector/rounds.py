"""Rounds of `kouji harden` on the gathered material, and the detectors that they start from."""

from collections.abc import Collection, Sequence
from pathlib import Path

import torch
from material import LISTING, part_of
from msgspec.structs import replace
from torch.nn import functional

from kouji.detection import Clip
from kouji.detection.stored import DESCRIPTION, StoredDetector, read_stored
from kouji.hardening import Settings, clips_of_source, harden

FIRST_RELEASE = Path(__file__).parents[2] / "tests/released/version-1/detector"
# The families that each fold's detector never hears.
FOLDS = {
    "a": ("kokoro", "piper", "mimi"),
    "b": ("hifi-gan", "larynx", "world"),
    "c": ("cosyvoice", "lyra"),
}


def listed(work: Path, kind: str) -> dict[str, list[Clip]]:
    """The "genuine" clips by their source, or the "fake" ones by their family."""
    return {
        listing.parent.name: clips_of_source(listing, genuine=kind == "genuine")
        for listing in sorted(work.glob(f"{kind}/*/{LISTING}"))
    }


def hardened(
    work: Path, name: str, start: Path, settings: Settings, without: Collection[str] = ()
) -> Path:
    """The folder of the round `name`, which is run, or resumed, unless it is finished."""
    folder = work / "rounds" / name
    if (folder / DESCRIPTION).exists():
        return folder
    sources = listed(work, "genuine") | listed(work, "fake")
    clips = [clip for source in sources if source not in without for clip in sources[source]]
    speakers = sorted({clip.trial.speaker for clip in clips})
    settings = replace(
        settings,
        calibration_speakers=tuple(s for s in speakers if part_of(s) == "calibration"),
        test_speakers=tuple(s for s in speakers if part_of(s) == "test"),
    )
    if not folder.exists():  # Every round shares one cache of clips.
        (work / "clips").mkdir(exist_ok=True)
        (folder / "work").mkdir(parents=True)
        (folder / "work/clips").symlink_to((work / "clips").resolve())
    harden(clips, folder, start, settings=settings, sweep_clips=0)
    return folder


def widened(start: Path, folder: Path) -> Path:
    """`start`, made to hear up to 7.5 kHz, with no weight yet on what is new to it."""
    description, narrow = read_stored(start)
    config = replace(description.network, bins=240, upper_floor=50.0)
    network, tensors = config.build(), narrow.state_dict()
    for name, wide in network.state_dict().items():
        if wide.shape != tensors[name].shape:  # The layer that joins the bands.
            tensors[name] = functional.pad(tensors[name], (0, wide.size(3) - tensors[name].size(3)))
    network.load_state_dict(tensors)
    StoredDetector(replace(description, network=config), network).write(folder)
    return folder


def averaged(detectors: Sequence[Path], folder: Path) -> Path:
    """The mean of detectors that grew from one start, which keeps much of what each has learnt."""
    states = [read_stored(detector).network.state_dict() for detector in detectors]
    mean = read_stored(detectors[0])
    mean.network.load_state_dict(
        {name: torch.stack([state[name] for state in states]).float().mean(0) for name in states[0]}
    )
    mean.write(folder)
    return folder


def fold_detector(work: Path, fold: str, *, upper_band: bool = False) -> Path:
    """The first release's detector, hardened on every family but those of `fold`."""
    name, start = f"fold-{fold}", FIRST_RELEASE
    if upper_band:
        name, start = f"{name}-wide", widened(start, work / "rounds/widened")
    return hardened(work, name, start, Settings(steps=500, rate=2e-3), FOLDS[fold])
