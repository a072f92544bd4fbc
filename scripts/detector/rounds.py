"""Rounds of `kouji harden` on the gathered material, and the detectors that they start from."""

from collections.abc import Collection
from pathlib import Path

from material import LISTING, part_of
from msgspec.structs import replace

from kouji.detection import Clip
from kouji.detection.speech import speech_in
from kouji.detection.stored import DESCRIPTION
from kouji.hardening import Settings, clips_of_source, harden

FIRST_RELEASE = Path(__file__).parents[2] / "tests/released/version-1/detector"
UNHEARD = ("kokoro", "piper", "mimi")  # By the first round.


def listed(work: Path, kind: str) -> dict[str, list[Clip]]:
    """The "genuine" clips by their source, or the "fake" ones by their family."""
    return {
        listing.parent.name: clips_of_source(listing, genuine=kind == "genuine")
        for listing in sorted(work.glob(f"{kind}/*/{LISTING}"))
    }


def has_speech(clip: Clip) -> bool:
    return len(speech_in(clip.read())) > 0


def hardened(
    work: Path, name: str, start: Path, settings: Settings, without: Collection[str] = ()
) -> Path:
    """The folder of the round `name`, which is run, or resumed, unless it is finished."""
    folder = work / "rounds" / name
    if (folder / DESCRIPTION).exists():
        return folder
    sources = listed(work, "genuine") | listed(work, "fake")
    clips = [clip for source in sources if source not in without for clip in sources[source]]
    speakers: set[str] = set()  # To be named, one must have a clip with enough speech.
    for clip in clips:
        speaker = clip.trial.speaker
        if part_of(speaker) != "training" and speaker not in speakers and has_speech(clip):
            speakers.add(speaker)
    settings = replace(
        settings,
        calibration_speakers=tuple(s for s in sorted(speakers) if part_of(s) == "calibration"),
        test_speakers=tuple(s for s in sorted(speakers) if part_of(s) == "test"),
    )
    if not folder.exists():  # Every round shares one cache of clips.
        (work / "clips").mkdir(exist_ok=True)
        (folder / "work").mkdir(parents=True)
        (folder / "work/clips").symlink_to((work / "clips").resolve())
    harden(clips, folder, start, settings=settings, sweep_clips=0)
    return folder


def first_round(work: Path) -> Path:
    """The first release's detector, hardened on every family but the unheard ones."""
    return hardened(work, "first", FIRST_RELEASE, Settings(steps=800, rate=2e-3), UNHEARD)
