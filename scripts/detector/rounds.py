"""Rounds of training on the gathered material: one for each fold, and then two on all of it."""

from collections.abc import Collection
from pathlib import Path

import torch
from material import LISTING, part_of

from kouji.corpus.cache import ClipCache
from kouji.detection import Clip
from kouji.detection.speech import speech_in
from kouji.detection.stored import DESCRIPTION, StoredDetector, read_stored
from kouji.hardening import Settings, clips_of_source
from kouji.hardening.batches import Pairs
from kouji.hardening.fitting import fit
from kouji.hardening.material import LeftOut, usable_clips
from kouji.models.detectors.spectral import TRAINING_SAMPLES
from kouji.training.hardware import tune_process

FIRST_RELEASE = Path(__file__).parents[2] / "tests/released/version-1/detector"
# The families that each fold never hears. The first release had heard the like of the others.
FOLDS = {
    "first": ("kokoro", "piper", "mimi"),
    "second": ("cosyvoice", "hifi-gan", "lyra", "world"),
}


def unheard(fold: str | None) -> tuple[str, ...]:
    """espeak-ng is so unlike the rest that it is kept for the last round."""
    return (*FOLDS[fold], "espeak") if fold else ()


def listed(work: Path, kind: str) -> dict[str, list[Clip]]:
    """The "genuine" clips by their source, or the "fake" ones by their family."""
    return {
        listing.parent.name: clips_of_source(listing, genuine=kind == "genuine")
        for listing in sorted(work.glob(f"{kind}/*/{LISTING}"))
    }


def clips_for(work: Path, part: str, without: Collection[str] = ()) -> list[Clip]:
    sources = listed(work, "genuine") | listed(work, "fake")
    clips = (clip for name in sources if name not in without for clip in sources[name])
    return [clip for clip in clips if part_of(clip.trial.speaker) == part]


def has_speech(clip: Clip) -> bool:
    return len(speech_in(clip.read())) > 0


def trained(
    work: Path, name: str, start: StoredDetector, settings: Settings, without: Collection[str] = ()
) -> StoredDetector:
    """The round `name`, which is run, or resumed, unless it is finished. It is not calibrated."""
    folder = work / "rounds" / name
    if not (folder / DESCRIPTION).exists():
        tune_process()
        cache, left_out = ClipCache(work), list[LeftOut]()
        clips = usable_clips(clips_for(work, "training", without), cache, left_out)
        pairs = Pairs(clips, cache, TRAINING_SAMPLES)
        checkpoint = folder / "checkpoint.safetensors"
        if fit(start.network, pairs, settings, checkpoint, float("inf")) < settings.steps:
            raise SystemExit("Stopped. The same command resumes.")
        start.write(folder)
    return read_stored(folder)


def fold(work: Path, name: str) -> StoredDetector:
    settings = Settings(steps=700, batch_clips=32, rate=2e-3)
    return trained(work, name, read_stored(FIRST_RELEASE), settings, unheard(name))


def mean_of_folds(work: Path) -> StoredDetector:
    """They began as one network, so their mean keeps much of what each has learnt."""
    folds = [fold(work, name) for name in FOLDS]
    states = [stored.network.state_dict() for stored in folds]
    mean = {key: torch.stack([s[key] for s in states]).float().mean(0) for key in states[0]}
    folds[0].network.load_state_dict(mean)
    return folds[0]


def phase_network(work: Path, without: str | None) -> StoredDetector:
    """That of the fold `without`; or, for None, the one that hears every family."""
    if without:
        return fold(work, without)
    settings = Settings(steps=2000, batch_clips=32, rate=1.5e-3, seed=1)
    whole = trained(work, "whole", mean_of_folds(work), settings, ["espeak"])
    return trained(work, "last", whole, Settings(steps=1400, batch_clips=32, rate=1e-3, seed=2))
