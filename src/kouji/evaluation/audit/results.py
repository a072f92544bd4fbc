"""What an audit measures. These records are also the layout of its JSON; rates are fractions."""

from typing import Literal

from kouji.detection import Estimate, Scores
from kouji.detection.scanning import Failure
from kouji.files import Record


class ScoredClip(Record, frozen=True):
    name: str
    genuine: bool
    speaker: str
    attack: str
    score: float


class Summary(Record, frozen=True):
    """The detector on every clip, unchanged."""

    genuine_clips: int
    fake_clips: int
    eer: Estimate
    eer_threshold: float
    threshold: float  # The detector's own, or else `eer_threshold`.
    has_own_threshold: bool
    genuine_rejected: Estimate  # At `threshold`.
    fakes_accepted: Estimate
    min_dcf: float
    actual_dcf: float
    cllr: float
    min_tdcf_2019: float | None = None  # These need a speaker verifier's scores.
    min_tdcf_2021: float | None = None


class Group(Record, frozen=True):
    """One speaker's clips of one class, or one attack's."""

    name: str
    genuine: bool
    clips: int
    median_score: float
    errors: Estimate  # The share that is misjudged at the summary's threshold.
    errors_at_eer: Estimate  # And at its EER threshold.
    eer: float | None = None  # For an attack: against all the genuine clips.


class Shortcut(Record, frozen=True):
    """How well one trivial property tells the classes apart, with no detector at all."""

    name: str
    unit: str
    genuine_median: float
    fake_median: float
    eer: Estimate  # In whichever direction works better; near 50% means that it is no use.


class Effect(Record, frozen=True):
    eer: Estimate
    change: Estimate  # From the same clips unchanged.


Side = Literal["fakes", "genuine", "both"]


class SweepRow(Record, frozen=True):
    """One condition, on the clips that were chosen for the sweeps."""

    sweep: str
    condition: str
    effects: dict[Side, Effect]  # By the class that the condition was applied to.
    genuine_rejected: Estimate  # Under the condition, at the summary's threshold.
    fakes_accepted: Estimate
    genuine_shift: float  # The mean change in a clip's score.
    fake_shift: float


class Sweeps(Record, frozen=True):
    unchanged: Summary  # Of the chosen clips.
    rows: list[SweepRow]


class Audit(Record, frozen=True):
    detector: str
    summary: Summary
    speakers: list[Group]
    attacks: list[Group]
    shortcuts: list[Shortcut]
    sweeps: Sweeps | None
    failures: list[Failure]
    clips: list[ScoredClip]


def scores_of(clips: list[ScoredClip]) -> Scores:
    return Scores(
        [clip.score for clip in clips if clip.genuine],
        [clip.score for clip in clips if not clip.genuine],
    )
