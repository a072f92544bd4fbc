"""An audit's figures in plain words, each weakness with its remedy."""

from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from kouji.evaluation.audit.results import Audit, Effect, Group, Shortcut, Side, Summary, Sweeps
from kouji.files import Record

_TOLERABLE_ERROR = 0.05
_NOTABLE_CHANGE = 0.05  # Dozens of changes are tested at once, so small ones are not reported.
_SHORTCUT_EER = 0.35
_FEW_CLIPS = 50


class _Advice(NamedTuple):
    headline: str
    remedy: str


_SWEEP_ADVICE = {
    "gain": _Advice(
        "A change of volume misleads it.",
        "Bring all audio to one level before scoring, and vary the gain of both classes alike in "
        "training, as `kouji harden` does.",
    ),
    "silence": _Advice(
        "The silence around the speech misleads it.",
        "Trim and pad both classes alike in training, as `kouji harden` does, so that it has to "
        "listen to the speech.",
    ),
    "speed": _Advice(
        "A change of speed misleads it.",
        "Vary the speed of both classes alike in training, as `kouji harden` does.",
    ),
    "noise": _Advice(
        "Background noise misleads it.",
        "Add noise, over a range of SNRs, to both classes alike in training, as `kouji harden` "
        "does.",
    ),
    "telephone": _Advice(
        "A telephone line misleads it.",
        "Pass both classes through telephone bands and codecs in training, as `kouji harden` "
        "does, or keep narrow-band audio away from it.",
    ),
    "codec": _Advice(
        "A codec misleads it.",
        "Pass both classes through the same codecs in training, as `kouji harden` does.",
    ),
}
_SIDES: dict[Side, str] = {
    "fakes": "on the fakes alone",
    "genuine": "on the genuine clips alone",
    "both": "on both classes",
}
_RATES = {
    "fakes accepted": attrgetter("fakes_accepted"),
    "genuine speech rejected": attrgetter("genuine_rejected"),
}


class Finding(Record, frozen=True):
    headline: str
    evidence: str
    remedy: str = ""  # Only a weakness has one.


def is_harmful(effect: Effect) -> bool:
    """Whether the EER rose by much, and by more than chance."""
    return effect.change.value >= _NOTABLE_CHANGE and effect.change.low > 0


def _separation(summary: Summary) -> Finding:
    eer = summary.eer
    evidence = (
        f"Its equal error rate (EER) is {eer} on {summary.genuine_clips:,} genuine and "
        f"{summary.fake_clips:,} fake clips. 0% is perfect and 50% is guessing."
    )
    remedy = (
        "Fine-tune it on speech like this, and test on other speakers: "
        "`kouji harden --detector NAME --real GENUINE --fake SYNTHETIC -o FOLDER`."
    )
    if eer.value <= _TOLERABLE_ERROR:
        return Finding("The detector tells these clips apart.", evidence)
    if eer.low > 0.5:
        remedy = f"Check the labels, and that its higher scores mean genuine. If so: {remedy}"
        return Finding("The detector ranks these fakes above genuine speech.", evidence, remedy)
    if eer.high >= 0.5:
        return Finding("The detector is not shown to beat guessing.", evidence, remedy)
    return Finding(f"The detector confuses {eer.value:.0%} of these clips.", evidence, remedy)


def _calibration(summary: Summary) -> Iterator[Finding]:
    rejected, accepted = summary.genuine_rejected, summary.fakes_accepted
    worst = max(rejected.value, accepted.value)
    if summary.has_own_threshold:
        misplaced = worst >= summary.eer.value + _NOTABLE_CHANGE
        remedy = (
            "Set the threshold on held-out speech from the place where the detector will work, "
            "with `--threshold` or by `kouji harden`. "
            f"On these clips the two errors balance at {summary.eer_threshold:.4g}."
        )
        yield Finding(
            f"At its threshold it rejects {rejected.value:.0%} of the genuine speech and accepts "
            f"{accepted.value:.0%} of the fakes.",
            f"At {summary.threshold:.4g}, it rejects {rejected} and accepts {accepted}.",
            remedy if misplaced else "",
        )


def _shortcut(shortcut: Shortcut) -> Iterator[Finding]:
    if shortcut.eer.value <= _SHORTCUT_EER and shortcut.eer.high < 0.5:
        yield Finding(
            f"{shortcut.name.capitalize()} alone separates these clips.",
            f"It gives an EER of {shortcut.eer} with no detector: the median is "
            f"{shortcut.genuine_median:.2f} {shortcut.unit} for genuine clips and "
            f"{shortcut.fake_median:.2f} {shortcut.unit} for fakes.",
            f"Match the {shortcut.name} of the two classes before you test or train on them.",
        )


def _conditions(sweeps: Sweeps) -> Iterator[Finding]:
    """For each sweep, the condition that does the most harm by each measure."""
    base = sweeps.unchanged
    sample = f"(Tried on {base.genuine_clips:,} genuine and {base.fake_clips:,} fake clips.)"
    harmless = []
    for name, group in groupby(sweeps.rows, key=lambda row: row.sweep):
        rows = list(group)
        harms = []
        for side, where in _SIDES.items():
            if harmful := [row for row in rows if is_harmful(row.effects[side])]:
                row = max(harmful, key=lambda row: row.effects[side].eer.value)
                harms.append(
                    f"With {row.condition} {where}, the EER goes from {base.eer.value:.1%} to "
                    f"{row.effects[side].eer.value:.1%}."
                )
        # Scores can cross the threshold together and keep their order, which no EER shows.
        for words, rate in _RATES.items():
            row = max(rows, key=lambda row: rate(row).value)
            before, after = rate(base), rate(row)
            if after.low > before.high and after.value - before.value >= _NOTABLE_CHANGE:
                harms.append(
                    f"With {row.condition}, the share of {words} goes from "
                    f"{before.value:.0%} to {after.value:.0%}."
                )
        if harms:
            advice = _SWEEP_ADVICE[name]
            yield Finding(advice.headline, " ".join([*harms, sample]), advice.remedy)
        else:
            harmless.append(name)
    if harmless:
        yield Finding(
            f"No clear harm was found from these sweeps: {', '.join(harmless)}.",
            f"No error rate rose by {100 * _NOTABLE_CHANGE:.0f} points or more and beyond chance. "
            f"{sample}",
        )


def _outlier(groups: list[Group], kind: str, summary: Summary, remedy: str) -> Iterator[Finding]:
    if len(groups) < 2:
        return
    worst = max(groups, key=lambda group: group.errors_at_eer.low)
    if worst.errors_at_eer.low >= summary.eer.value + _NOTABLE_CHANGE:
        yield Finding(
            f"Its errors gather on the {kind} {worst.name}.",
            f"At the EER threshold it misjudges {worst.errors_at_eer} of those {worst.clips:,} "
            f"clips, against {summary.eer.value:.1%} of all clips.",
            remedy,
        )


def _limits(audit: Audit) -> Iterator[Finding]:
    if audit.failures:
        count = len(audit.failures)
        yield Finding(
            f"{count:,} {'clip was' if count == 1 else 'clips were'} left out.",
            f"The first: {audit.failures[0].reason}",
            "The report lists them. Mend or remove them, then run the audit again.",
        )
    tried = audit.sweeps.unchanged if audit.sweeps else audit.summary
    if (smaller := min(tried.genuine_clips, tried.fake_clips)) < _FEW_CLIPS:
        yield Finding(
            "There are too few clips for firm figures.",
            f"Some rest on {smaller} clips of a class, so a real weakness may go unreported.",
            f"Score and sweep at least {_FEW_CLIPS} clips of each class, from several speakers.",
        )


def findings_of(audit: Audit) -> list[Finding]:
    summary = audit.summary
    genuine = [group for group in audit.speakers if group.genuine]
    voices = [group for group in audit.speakers if not group.genuine]
    more_fakes = "Add fakes of that kind to its training, with `kouji harden --fake`."
    more_voices = "Add such voices and rooms to its training, with `kouji harden --real`."
    return [
        _separation(summary),
        *_calibration(summary),
        *(_conditions(audit.sweeps) if audit.sweeps else ()),
        *(finding for shortcut in audit.shortcuts for finding in _shortcut(shortcut)),
        *_outlier(genuine, "genuine speaker", summary, more_voices),
        *_outlier(voices, "synthetic voice", summary, more_fakes),
        *_outlier(audit.attacks, "attack", summary, more_fakes),
        *_limits(audit),
    ]
