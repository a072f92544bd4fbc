"""Whether a clip is fit to train on, and whether a corpus is.

Each limit is absolute, so a clean corpus loses nothing and a uniformly bad one does not pass.
benchmarks/preparation.py measures what they keep and catch.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

from kouji.corpus.aligner import Fit
from kouji.corpus.chain import Alignment
from kouji.corpus.layouts import Recording
from kouji.corpus.transcripts import Spoken

type Check = Literal["clipped", "noisy", "mismatched"]
type Cause = Check | Literal["unscripted", "unusable"]

MOST_CLIPPED = 0.01  # share of samples
LEAST_SIGNAL_TO_NOISE = 12.0  # dB
MOST_MISFIT, MOST_MISFIT_IN_A_STRETCH = 6.0, 9.5
_MOST_FAILED, _MOST_UNSCRIPTED = 1 / 4, 3 / 4  # shares of a corpus

DESCRIPTIONS: dict[Cause, str] = {
    "clipped": "clipped",
    "noisy": "too noisy",
    "mismatched": "unlike the text",
    "unscripted": "not in the script",
    "unusable": "unusable",
}
_REMEDIES: dict[Cause, str] = {
    "clipped": "record with less gain",
    "noisy": "record nearer the microphone, in a quieter room, without music",
    "mismatched": "check that each text is its clip's, and that the speech is Mandarin or English",
    "unscripted": "give the right script, or move it away to have the speech transcribed",
}


class Measures(NamedTuple):
    key: str  # names the clip's analysis
    syllables: list[Spoken]
    signal_to_noise: float  # dB
    clipped: float  # share of samples
    bandwidth: float  # Hz
    fit: Fit
    alignment: Alignment | None  # None if the audio is too short for the text
    shift: int  # If it says another row's text, how many rows further down that is.

    def nearness(self) -> dict[Check, float]:
        """Each limit is at 1. Faults of sound come first, since they also spoil the fit."""
        return {
            "clipped": self.clipped / MOST_CLIPPED,
            "noisy": 2 ** ((LEAST_SIGNAL_TO_NOISE - self.signal_to_noise) / 6),
            "mismatched": max(
                self.fit.overall / MOST_MISFIT, self.fit.worst_stretch / MOST_MISFIT_IN_A_STRETCH
            ),
        }

    def remark(self, check: Check) -> str:
        if check == "clipped":
            return f"{self.clipped:.1%} of its samples are clipped"
        if check == "noisy":
            return f"the speech is only {self.signal_to_noise:.0f} dB above the noise"
        if self.shift:
            return f"it says the text {_rows_away(self.shift)}"
        if self.alignment is None:
            return f"the audio is too short for {len(self.syllables)} syllables"
        if not fits_at_all(self.fit):
            return "it does not say its text"
        return f"it strays from its text at about {self.fit.worst_seconds:.1f} s"


class Verdict(NamedTuple):
    recording: Recording
    measures: Measures | None = None
    cause: Cause | None = None  # None if the clip is kept
    reason: str = ""


def fits_at_all(fit: Fit) -> bool:
    return fit.overall <= MOST_MISFIT


def judge(recording: Recording, measures: Measures, keep: Collection[Check]) -> Verdict:
    for check, nearness in measures.nearness().items():
        can_be_kept = check != "mismatched" or measures.alignment is not None
        if nearness > 1 and not (check in keep and can_be_kept):
            return Verdict(recording, measures, check, measures.remark(check))
    return Verdict(recording, measures)


def refusal(verdicts: Sequence[Verdict]) -> str:
    """Why the corpus should be mended rather than trained on, or "" if it need not be."""
    causes = Counter(verdict.cause for verdict in verdicts if verdict.cause)
    judged = [verdict for verdict in verdicts if verdict.measures]
    failed = Counter(verdict.cause for verdict in judged if verdict.cause)
    if causes["unscripted"] > _MOST_UNSCRIPTED * len(verdicts):
        return _explain("unscripted", causes["unscripted"], len(verdicts))
    if not judged:
        return f"no clip can be used ({verdicts[0].recording.origin}: {verdicts[0].reason})"
    if failed.total() <= _MOST_FAILED * len(judged):
        return ""
    ((cause, count),) = failed.most_common(1)
    if cause == "mismatched" and (shifted := _shift_of_rows(judged, count)):
        return shifted
    return f"{_explain(cause, count, len(judged))}, or pass --keep {cause}"


def _explain(cause: Cause, count: int, total: int) -> str:
    return f"{count} of {total} clips are {DESCRIPTIONS[cause]}; {_REMEDIES[cause]}"


def _shift_of_rows(verdicts: Sequence[Verdict], mismatched: int) -> str:
    shifts = [(v.measures.shift, v.recording) for v in verdicts if v.measures and v.measures.shift]
    for shift, count in Counter(shift for shift, _ in shifts).most_common(1):
        if 2 * count > mismatched:
            first = next(recording for own, recording in shifts if own == shift)
            return (
                f"the texts are shifted: from {first.origin}, {count} clips say the text "
                f"{_rows_away(shift)}"
            )
    return ""


def _rows_away(shift: int) -> str:
    rows = "one row" if abs(shift) == 1 else f"{abs(shift)} rows"
    return f"{rows} {'below' if shift > 0 else 'above'}"
