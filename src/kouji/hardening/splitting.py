"""Sharing clips among training, calibration and test, so that no speaker or text is in two."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np

from kouji.detection.protocols import Trial
from kouji.errors import DetectorError, OptionError
from kouji.hardening.history import Fate
from kouji.hardening.settings import Settings

Part = Literal["training", "calibration", "test"]
# In the order of how much a detector learns from them.
SHARES: dict[Part, float] = {"training": 0.7, "calibration": 0.15, "test": 0.15}


class Split(NamedTuple):
    parts: list[Part | None]  # One for each trial. None: its speaker and its text lie apart.
    warnings: list[str]  # What could not be kept apart.


class Earlier(NamedTuple):
    """One for each trial: the part in which earlier rounds had it, or None."""

    by_speaker: Sequence[Part | None]
    by_clip: Sequence[Part | None]  # The clip itself, or its text.


def _source(trial: Trial) -> str:
    return "the genuine speech" if trial.genuine else trial.attack or "the fakes"


def _text(trial: Trial | Fate) -> str:
    """The text without what would let one sentence pass for two."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", trial.text).casefold()))


def _up_to(last: Part) -> list[Part]:
    """Where what was in `last` may go. What was tested can be trained on, but not the reverse."""
    parts = list(SHARES)
    return parts[: parts.index(last) + 1]


def _first(parts: Sequence[Part | None]) -> Part | None:
    return next((part for part in SHARES if part in parts), None)


def earlier_parts(history: Sequence[Fate], clips: Sequence[Fate]) -> Earlier:
    def by(name: Callable[[Fate], str]) -> list[Part | None]:
        parts = {name(f): part for part in reversed(SHARES) for f in history if f.part == part}
        return [parts.get(name(clip)) if name(clip) else None for clip in clips]

    found = by(_text), by(lambda fate: fate.audio), by(lambda fate: fate.file)
    return Earlier(by(lambda fate: fate.speaker), list(map(_first, zip(*found, strict=True))))


class _Dealer:
    """Gives each group of clips to the part that most lacks clips of its sources."""

    def __init__(self, trials: Sequence[Trial]) -> None:
        self._totals = Counter(map(_source, trials))
        self._dealt: dict[Part, Counter[str]] = {part: Counter() for part in SHARES}

    def give(self, part: Part, trials: Sequence[Trial]) -> None:
        self._dealt[part].update(map(_source, trials))

    def has(self, part: Part, trials: Sequence[Trial]) -> bool:
        return all(self._dealt[part][_source(trial)] for trial in trials)

    def deal(self, offers: Mapping[Part, Sequence[Trial]]) -> Part:
        """Accept one of the offers, each of which is the clips that its part would gain."""

        def fullness(part: Part) -> float:
            sources = set(map(_source, offers[part]))
            return min(self._dealt[part][s] / self._totals[s] for s in sources) / SHARES[part]

        part = min((part for part in SHARES if part in offers), key=fullness)
        self.give(part, offers[part])
        return part


def _grouped(keys: Sequence[str], seed: int) -> dict[str, list[int]]:
    """The indices under each key but "", the keys in an order that only the seed decides."""
    groups = defaultdict(list)
    for index, key in enumerate(keys):
        groups[key].append(index)
    names = sorted(groups.keys() - {""})
    return {
        names[at]: groups[names[at]] for at in np.random.default_rng(seed).permutation(len(names))
    }


def _named_parts(
    trials: Sequence[Trial], settings: Settings, before: Mapping[str, Part]
) -> dict[str, Part]:
    named: dict[str, Part] = dict.fromkeys(settings.calibration_speakers, "calibration")
    named |= dict.fromkeys(settings.test_speakers, "test")
    if unknown := named.keys() - {trial.speaker for trial in trials}:
        raise OptionError(f"no usable clip has the speaker {min(unknown)!r}")
    for speaker in sorted(named.keys() & before.keys()):
        if named[speaker] not in _up_to(before[speaker]):
            raise OptionError(
                f"{speaker} cannot be a {named[speaker]} speaker, having been one for "
                f"{before[speaker]} when the starting detector was hardened"
            )
    return named


def _speaker_parts(
    trials: Sequence[Trial], settings: Settings, earlier: Earlier
) -> dict[str, Part]:
    """The part of each speaker, but for those of sources with too few to give each part one."""
    before = {t.speaker: part for t, part in zip(trials, earlier.by_speaker, strict=True) if part}
    chosen = _named_parts(trials, settings, before)
    speakers: dict[str, set[str]] = defaultdict(set)
    for trial in trials:
        speakers[_source(trial)] |= {trial.speaker} - {""}
    kept_whole = set(chosen).union(*(s for s in speakers.values() if len(s) >= len(SHARES)))
    parts = {speaker: before[speaker] for speaker in before.keys() & kept_whole} | chosen
    dealer, named = _Dealer(trials), _Dealer(trials)
    for trial in trials:
        if trial.speaker in parts:
            dealer.give(parts[trial.speaker], [trial])
        if trial.speaker in chosen:
            named.give(parts[trial.speaker], [trial])
    for speaker, indices in _grouped([t.speaker for t in trials], settings.seed).items():
        if speaker in kept_whole and speaker not in parts:
            own = [trials[index] for index in indices]
            # A part whose speakers were named takes others only for a source that it lacks.
            parts[speaker] = dealer.deal({p: own for p in SHARES if not named.has(p, own)})
    return parts


def _warnings(trials: Sequence[Trial], by_speaker: Mapping[str, Part]) -> list[str]:
    loose = Counter(_source(trial) for trial in trials if trial.speaker not in by_speaker)
    warnings = [
        f"{count:,} clips of {source} name no speaker, or fewer than three between them, so a "
        "voice may be in both training and test, which flatters the figures."
        for source, count in loose.items()
    ]
    if count := sum(not _text(trial) for trial in trials):
        warnings.append(
            f"{count:,} clips name no text, so a sentence may be in both training and test."
        )
    return warnings


def split_trials(
    trials: Sequence[Trial], settings: Settings, earlier: Earlier | None = None
) -> Split:
    """Deal out the speakers, then the texts. A clip is kept where the two agree.

    Whatever `earlier` rounds had in a part stays there.
    """
    earlier = earlier or Earlier(*[[None] * len(trials)] * 2)
    by_speaker = _speaker_parts(trials, settings, earlier)
    parts: list[Part | None] = [None] * len(trials)
    dealer = _Dealer(trials)
    # A clip without a text is a text of its own, which no real one can equal.
    texts = [_text(trial) or f" {index}" for index, trial in enumerate(trials)]
    for indices in _grouped(texts, settings.seed).values():
        homes = {index: by_speaker.get(trials[index].speaker) for index in indices}
        # Clips that are free to go anywhere follow those that are not.
        before = _first([earlier.by_clip[index] for index in indices])
        candidates = [part for part in _up_to(before or "test") if part in homes.values()]
        candidates = candidates or ([before] if before else list(SHARES))
        fitting = {p: [i for i in indices if homes[i] in (p, None)] for p in candidates}
        if not any(fitting.values()):
            continue
        part = dealer.deal({p: [trials[i] for i in kept] for p, kept in fitting.items()})
        for index in fitting[part]:
            parts[index] = part
    present = {(part, trial.genuine) for part, trial in zip(parts, trials, strict=True)}
    for part in SHARES:
        for genuine, kind in ((True, "genuine"), (False, "fake")):
            if (part, genuine) not in present:
                heard = any([*earlier.by_speaker, *earlier.by_clip])
                also = ", and from those that the starting detector has heard" if heard else ""
                raise DetectorError(
                    f"no {kind} clip is left for {part} once speakers and texts are kept apart"
                    f"{also}; give more {kind} speakers, saying more texts"
                )
    return Split(parts, _warnings(trials, by_speaker))
