"""What a reproduction found, as data and as a Markdown report."""

from collections.abc import Sequence
from typing import Literal

from kouji.detection import Estimate
from kouji.evaluation.paper.published import PAPER_EER, Claim, Trial
from kouji.files import Record

FORMAT_VERSION = 1
Verdict = Literal["holds", "does not hold", "undecided"]


class Row(Record, frozen=True):
    trial: Trial | None  # None: the genuine speech
    clips: int
    eer: Estimate | None
    character_error: float
    similarity: float | None
    seconds: float  # of the mean clip


class Finding(Record, frozen=True):
    claim: Claim
    difference: Estimate
    verdict: Verdict


class Reproduction(Record, frozen=True):
    format_version: int
    detector: str
    screened: int  # clips of each row that the character error is measured on, at most
    rows: list[Row]
    findings: list[Finding]
    untested: list[str]  # claims, for want of a model or of its speakers' recordings


def verdict(difference: Estimate) -> Verdict:
    """On the claim that the difference is above zero."""
    if difference.low > 0:
        return "holds"
    exactly_nothing = difference.low == difference.high == 0
    return "does not hold" if difference.high < 0 or exactly_nothing else "undecided"


def markdown(result: Reproduction) -> str:
    figures = ["Speech", "Clips", "EER", "Paper's EER", "CER", "Similarity", "Mean length"]
    claims = ["The paper's claim", "Difference", "In the paper", "Verdict"]
    untested = [[statement, "", "", "not tested"] for statement in result.untested]
    return (
        f"EER is {result.detector}'s at matched level; higher means that it is fooled more. "
        f"Brackets hold 95% intervals. CER is on the first {result.screened} clips of each row.\n\n"
        f"{_table(figures, [_figures(row) for row in result.rows])}\n"
        f"{_table(claims, [*map(_judgement, result.findings), *untested])}"
    )


def _table(header: list[str], rows: Sequence[list[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, ["---"] * len(header), *rows])


def _name(trial: Trial) -> str:
    if trial.system == "baseline":
        return "FastSpeech 2 + HiFi-GAN"
    parts = [f"VITS {trial.system}", f"noise {trial.noise_scale:g} and {trial.duration_noise:g}"]
    parts += ["beside the baseline"] * (trial.lines == "comparison")
    parts += [f"speed {trial.speed:g}"] * (trial.speed != 1)
    parts += [f"{trial.gain:+g} dB"] * (trial.gain != 0)
    return ", ".join(parts)


def _figures(row: Row) -> list[str]:
    published = PAPER_EER.get(row.trial) if row.trial else None
    return [
        _name(row.trial) if row.trial else "Genuine",
        str(row.clips),
        str(row.eer or ""),
        f"{published:.1%}" if published else "",
        f"{row.character_error:.1%}",
        "" if row.similarity is None else f"{row.similarity:.3f}",
        f"{row.seconds:.2f} s",
    ]


def _judgement(finding: Finding) -> list[str]:
    claim, found = finding.claim, finding.difference
    scale, digits, unit = {
        "eer": (100, 1, " points"),
        "similarity": (1, 3, ""),
        "seconds": (1, 2, " s"),
    }[claim.measure]
    value, low, high = (f"{scale * x:+.{digits}f}" for x in (found.value, found.low, found.high))
    higher, lower = PAPER_EER.get(claim.higher), PAPER_EER.get(claim.lower)
    published = f"{100 * (higher - lower):+.1f}" if higher and lower and scale == 100 else ""
    return [claim.statement, f"{value}{unit} ({low} to {high})", published, finding.verdict]
