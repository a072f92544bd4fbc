"""Training the harmonic network on the gathered material: on all of it, or without one family."""

from collections.abc import Collection, Sequence
from functools import cache
from pathlib import Path

import torch
from material import LISTING, part_of
from torch import nn

from kouji.corpus.cache import ClipCache
from kouji.detection import Clip
from kouji.detection.speech import speech_in
from kouji.hardening import Settings, clips_of_source
from kouji.hardening.batches import EXCERPT_SAMPLES, Cached, Pairs
from kouji.hardening.fitting import fit
from kouji.hardening.material import usable_clips
from kouji.hardening.starting import NEW_NETWORK
from kouji.training.hardware import tune_process
from kouji.training.run_folder import load_tensors, save_tensors

# Those that are left out in turn. Neighbours are left out together at first, so they are unalike.
FAMILIES = (
    *("cosyvoice", "hifi-gan", "qwen3-tts", "lyra", "gpt-sovits", "wavefit"),
    *("kokoro", "mimi", "piper", "fargan", "voxcpm2", "world", "chatterbox"),
)
STEPS = 16_000


@cache
def listed(work: Path, kind: str) -> dict[str, list[Clip]]:
    """The "genuine" clips by their source, or the "fake" ones by their family."""
    return {
        listing.parent.name: clips_of_source(listing, genuine=kind == "genuine")
        for listing in sorted(work.glob(f"{kind}/*/{LISTING}"))
    }


def clips_for(work: Path, part: str) -> list[Clip]:
    sources = listed(work, "genuine") | listed(work, "fake")
    return [c for clips in sources.values() for c in clips if part_of(c.trial.speaker) == part]


def has_speech(clip: Clip) -> bool:
    return len(speech_in(clip.read())) > 0


@cache
def _usable(work: Path) -> list[Cached]:
    return usable_clips(clips_for(work, "training"), ClipCache(work), [])


def training_clips(work: Path, without: Collection[str]) -> list[Cached]:
    # Half of ASVspoof's attacks speak through WORLD.
    unheard = {*without, "asvspoof"} if "world" in without else without
    return [item for item in _usable(work) if item.clip.path.parent.name not in unheard]


def _train(network: nn.Module, work: Path, without: Sequence[str], settings: Settings) -> None:
    """Run or resume a round, or load its result if it is finished."""
    folder = work / "rounds" / "+".join(without or ["all"])
    if (result := folder / "weights.safetensors").exists():
        network.load_state_dict(load_tensors(result))
        return
    tune_process()
    pairs = Pairs(training_clips(work, without), ClipCache(work), EXCERPT_SAMPLES)
    checkpoint = folder / "checkpoint.safetensors"
    if fit(network, pairs, settings, checkpoint, float("inf")) < settings.steps:
        raise SystemExit("Stopped. The same command resumes.")
    save_tensors(result, network.state_dict())


def harmonic_network(work: Path, without: str | None = None) -> nn.Module:
    """The one that hears every family, or one that hears all but `without`.

    Thirteen trainings from the start would take too long. So those share their early rounds: the
    first hears neither `without` nor the rest of its half of the families, the next only leaves
    out its quarter, and so on down to the one family.
    """
    torch.manual_seed(0)
    network = NEW_NETWORK.build()
    if without is None:
        _train(network, work, (), Settings(steps=STEPS, batch_clips=32, rate=3e-3))
        return network
    unheard: Sequence[str] = FAMILIES
    while (middle := len(unheard) // 2) > 0:
        unheard = unheard[:middle] if without in unheard[:middle] else unheard[middle:]
        count = len(unheard)
        steps, rate = round(160 * count**1.4), 1e-3 * count**0.7
        _train(network, work, unheard, Settings(steps, 32, rate, seed=count))
    return network
