"""The clips of a run: read, rid of copies and shared among the parts, with each fate on record."""

import hashlib
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

from kouji.corpus.cache import ClipCache
from kouji.detection import Clip
from kouji.detection.clips import printable
from kouji.errors import AudioError, DetectorError, OptionError
from kouji.hardening.batches import Cached, cached
from kouji.hardening.history import Fate, fate_of
from kouji.hardening.settings import Settings
from kouji.hardening.splitting import SHARES, Part, earlier_parts, split_trials
from kouji.progress import track

_LOSSLESS = {".wav", ".flac", ".aif", ".aiff", ".au", ".caf", ".sph"}


class LeftOut(NamedTuple):
    clip: Clip
    reason: str


class Material(NamedTuple):
    parts: dict[Part, list[Cached]]
    left_out: list[LeftOut]
    warnings: list[str]  # Why the held-out figures may flatter the detector.

    def clips(self, part: Part) -> list[Clip]:
        return [item.clip for item in self.parts[part]]

    def fingerprint(self) -> str:
        """Changes with the audio, the labels and the split, but not with where the files are."""
        listed = [
            [(item.key, item.clip.trial.genuine) for item in items] for items in self.parts.values()
        ]
        return hashlib.sha256(repr(listed).encode()).hexdigest()

    def fates(self) -> Iterator[Fate]:
        for part, items in self.parts.items():
            yield from (fate_of(clip, part, audio=key) for clip, key in items)
        yield from (fate_of(clip, "left out", reason) for clip, reason in self.left_out)


def usable_clips(clips: Sequence[Clip], cache: ClipCache, left_out: list[LeftOut]) -> list[Cached]:
    """The clips that can be read, each once. The others are added to `left_out`."""
    seen: dict[str, Clip] = {}
    for clip in track(clips, "Reading"):
        try:
            key = cached(clip, cache).key
        except AudioError as error:
            left_out.append(LeftOut(clip, printable(str(error))))
            continue
        if key not in seen:
            seen[key] = clip
        elif seen[key].trial.genuine == clip.trial.genuine:
            left_out.append(LeftOut(clip, f"a copy of {seen[key].trial.name}"))
        else:
            raise OptionError(f"{seen[key].path} and {clip.path} are one file, genuine and fake")
    return [Cached(clip, key) for key, clip in seen.items()]


def _codec_warning(clips: Sequence[Clip]) -> Iterator[str]:
    genuine, fake = (
        fmean(c.path.suffix.lower() not in _LOSSLESS for c in clips if c.trial.genuine == wanted)
        for wanted in (True, False)
    )
    if abs(genuine - fake) > 0.5:
        yield (
            f"{genuine:.0%} of the genuine files and {fake:.0%} of the fakes are in lossy formats. "
            "More coding cannot hide that; save both classes the same way."
        )


def gather(
    clips: Sequence[Clip], cache: ClipCache, settings: Settings, history: Sequence[Fate]
) -> Material:
    """`history` is that of the detector that hardening starts from."""
    left_out: list[LeftOut] = []
    usable = usable_clips(clips, cache, left_out)
    for genuine, kind in ((True, "genuine"), (False, "fake")):
        if all(item.clip.trial.genuine != genuine for item in usable):
            reasons = [why for clip, why in left_out if clip.trial.genuine == genuine]
            cause = f"; the first failure was: {reasons[0]}" if reasons else ""
            raise DetectorError(f"hardening needs both classes, and has no {kind} clip{cause}")
    earlier = earlier_parts(history, [fate_of(clip, "", audio=key) for clip, key in usable])
    split = split_trials([item.clip.trial for item in usable], settings, earlier)
    parts: dict[Part, list[Cached]] = {part: [] for part in SHARES}
    for item, part in zip(usable, split.parts, strict=True):
        if part:
            parts[part].append(item)
        else:
            left_out.append(LeftOut(item.clip, "its text belongs to another part than its speaker"))
    warnings = [*split.warnings, *_codec_warning([item.clip for item in usable])]
    return Material(parts, left_out, warnings)
