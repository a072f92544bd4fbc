"""From scores to the figures of an audit."""

from collections import defaultdict
from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from kouji.audio import ANALYSIS_RATE, Samples, active_rms, speech_span
from kouji.detection import Scores, eer_change, eer_interval, equal_error, metrics
from kouji.detection.intervals import share
from kouji.evaluation.audit.results import (
    Effect,
    Group,
    ScoredClip,
    Shortcut,
    Side,
    Summary,
    SweepRow,
)


class Property(NamedTuple):
    """Something that anyone can measure of a clip, and that says nothing of its origin."""

    name: str
    unit: str
    measure: Callable[[Samples], float]


PROPERTIES = (
    Property("level", "dBFS", lambda samples: 20 * np.log10(max(active_rms(samples), 1e-6))),
    Property("duration", "s", lambda samples: len(samples) / ANALYSIS_RATE),
    Property("leading silence", "s", lambda samples: speech_span(samples)[0] / ANALYSIS_RATE),
)


def summarise(
    scores: Scores, threshold: float | None, verification: metrics.VerificationScores | None = None
) -> Summary:
    def tandem(form: Literal[2019, 2021]) -> float | None:
        return metrics.min_tandem_dcf(scores, verification, form) if verification else None

    eer_threshold = equal_error(scores).threshold
    working = eer_threshold if threshold is None else threshold
    return Summary(
        genuine_clips=len(scores.genuine),
        fake_clips=len(scores.fake),
        eer=eer_interval(scores),
        eer_threshold=eer_threshold,
        threshold=working,
        has_own_threshold=threshold is not None,
        genuine_rejected=share(scores.genuine <= working),
        fakes_accepted=share(scores.fake > working),
        min_dcf=metrics.min_dcf(scores),
        actual_dcf=metrics.actual_dcf(scores),
        cllr=metrics.cllr(scores),
        min_tdcf_2019=tandem(2019),
        min_tdcf_2021=tandem(2021),
    )


def _groups(
    clips: list[ScoredClip],
    name_of: Callable[[ScoredClip], str],
    summary: Summary,
    against: metrics.Floats | None = None,
) -> list[Group]:
    members = defaultdict(list)
    for clip in clips:
        if name := name_of(clip):
            members[name, clip.genuine].append(clip.score)
    groups = [
        Group(
            name=name,
            genuine=genuine,
            clips=len(scores),
            median_score=float(np.median(scores)),
            errors=share(np.greater(scores, summary.threshold) != genuine),
            errors_at_eer=share(np.greater(scores, summary.eer_threshold) != genuine),
            eer=None if against is None else equal_error(Scores(against, scores)).rate,
        )
        for (name, genuine), scores in members.items()
    ]
    return sorted(groups, key=lambda g: (not g.genuine, -g.errors_at_eer.value, g.name))


def by_speaker(clips: list[ScoredClip], summary: Summary) -> list[Group]:
    """Genuine speakers and then fake ones, the most often misjudged first."""
    return _groups(clips, lambda clip: clip.speaker, summary)


def by_attack(clips: list[ScoredClip], summary: Summary) -> list[Group]:
    genuine = np.array([clip.score for clip in clips if clip.genuine])
    return _groups(clips, lambda clip: clip.attack, summary, against=genuine)


def shortcut(trait: Property, values: Scores) -> Shortcut:
    """Try a property's `values` as if they were a detector's scores, either way up."""
    reverse = Scores(-values.genuine, -values.fake)
    better = min(values, reverse, key=lambda scores: equal_error(scores).rate)
    genuine, fake = float(np.median(values.genuine)), float(np.median(values.fake))
    return Shortcut(trait.name, trait.unit, genuine, fake, eer_interval(better))


def sweep_row(sweep: str, name: str, before: Scores, after: Scores, threshold: float) -> SweepRow:
    """Compare the same clips, in the same order, without and with a condition."""
    mixes: dict[Side, Scores] = {
        "fakes": Scores(before.genuine, after.fake),
        "genuine": Scores(after.genuine, before.fake),
        "both": after,
    }
    return SweepRow(
        sweep=sweep,
        condition=name,
        effects={
            side: Effect(eer_interval(mix), eer_change(before, mix)) for side, mix in mixes.items()
        },
        genuine_rejected=share(after.genuine <= threshold),
        fakes_accepted=share(after.fake > threshold),
        genuine_shift=float(np.mean(after.genuine - before.genuine)),
        fake_shift=float(np.mean(after.fake - before.fake)),
    )
