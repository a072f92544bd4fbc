"""`kouji detect` and `kouji audit`."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from kouji.audio.conditions import SWEEPS
from kouji.detection import Scan, clips_in, clips_of_protocol, listing, load_detector
from kouji.detection.clips import printable
from kouji.detection.loading import BUNDLED_DETECTOR
from kouji.detection.protocols import read_verification_scores
from kouji.detection.scanning import Failure, scan_files
from kouji.errors import OptionError

Folders = Annotated[tuple[Path, ...], Parameter(consume_multiple=True, show_default=False)]

_PRINTERS = {"table": listing.print_table, "tsv": listing.print_tsv, "json": listing.print_json}


def check_sources(real: Folders, fake: Folders, protocol: Path | None) -> None:
    if (real or fake) if protocol else not (real and fake):
        raise OptionError("give either --real and --fake, or --protocol")


def detect(
    files: list[Path],
    /,
    *,
    detector: str = BUNDLED_DETECTOR,
    weights: Path | None = None,
    threshold: float | None = None,
    format: Literal["table", "tsv", "json"] = "table",
) -> int:
    """Score audio with a detector: higher is more like genuine speech. No score is proof.

    Parameters
    ----------
    files
        Audio files or folders, in any ordinary format. Long ones are scored throughout.
    detector
        kouji, kouji-whisper, rawgat-st, rawgat-st-add, rawgat-st-cat, aasist, aasist-l, a folder
        made by `kouji harden`, FILE.onnx or FILE.py:FUNCTION.
    weights
        A published detector's checkpoint, or a folder of them, in place of the download.
    threshold
        Take scores above this for genuine, in place of the detector's own threshold.
    format
        JSON also holds the score of every part.
    """
    loaded = load_detector(detector, weights, threshold=threshold)
    outcomes = set()

    def results() -> Iterator[Scan | Failure]:
        for result in scan_files(loaded, files):
            outcomes.add(type(result))
            if isinstance(result, Failure):
                print("kouji:", result.reason, file=sys.stderr)
            yield result

    _PRINTERS[format](loaded, results())
    if Scan in outcomes:
        print(f"\n{listing.meaning(loaded)}", file=sys.stderr)
    return int(Failure in outcomes)


def audit(
    *,
    output: Annotated[Path, Parameter(alias="-o")],
    real: Folders = (),
    fake: Folders = (),
    protocol: Path | None = None,
    audio: Path | None = None,
    subset: str | None = None,
    scores: Path | None = None,
    asv_scores: Path | None = None,
    asv_protocol: Path | None = None,
    detector: str | None = None,
    weights: Path | None = None,
    threshold: float | None = None,
    sweeps: Annotated[tuple[str, ...], Parameter(consume_multiple=True)] = tuple(SWEEPS),
    sweep_clips: int = 200,
) -> None:
    """Report a detector's error rates and weak spots. The same command resumes.

    Parameters
    ----------
    output
        The folder for report.html, report.json and the cache of scores.
    real
        Folders of genuine speech. The folder that holds a file names its speaker.
    fake
        Folders of synthetic speech.
    protocol
        An ASVspoof protocol, or a table of file and label, in place of the folders.
    audio
        Where the protocol's audio is, if not beside it.
    subset
        Which of the protocol's subsets, or `all`. The default is eval, where there is one.
    scores
        Scores for the protocol's trials, in place of a detector and audio.
    asv_scores
        A speaker verifier's scores as ASVspoof 2019 or 2021 gives them, for min t-DCF.
    asv_protocol
        ASVspoof 2021's key to those scores, if it is not where its archive has it.
    detector
        Any that `kouji detect` takes. The default is kouji.
    weights
        A checkpoint, or a folder of them, in place of the download.
    threshold
        Take scores above this for genuine, in place of the detector's own threshold.
    sweeps
        The kinds of change to try.
    sweep_clips
        How many clips of each class the changes are tried on; 0 skips them.
    """
    from kouji.evaluation import audit as auditing  # `detect` need not wait for matplotlib.

    check_sources(real, fake, protocol)
    if (scores or audio or subset) and not protocol:
        raise OptionError("--scores, --audio and --subset go with --protocol")
    if asv_protocol and not asv_scores:
        raise OptionError("--asv-protocol goes with --asv-scores")
    if scores and (detector or weights or audio):
        raise OptionError("--scores takes the place of --detector, --weights and --audio")
    auditing.claim_report(output, [protocol, scores, asv_scores, asv_protocol])
    verification = (
        read_verification_scores(asv_scores, asv_protocol, subset) if asv_scores else None
    )
    if protocol and scores:
        result = auditing.audit_score_file(
            scores, protocol, subset=subset, threshold=threshold, verification=verification
        )
    else:
        clips = clips_of_protocol(protocol, audio, subset) if protocol else []
        clips += [clip for folder in real for clip in clips_in(folder, genuine=True)]
        clips += [clip for folder in fake for clip in clips_in(folder, genuine=False)]
        result = auditing.audit_detector(
            load_detector(detector or BUNDLED_DETECTOR, weights, threshold=threshold),
            clips,
            cache=output / "scores.sqlite",
            sweeps=sweeps,
            sweep_clips=sweep_clips,
            verification=verification,
        )
    page = auditing.write_report(result, output)
    for finding in auditing.findings_of(result):
        print("-", printable(f"{finding.headline} {finding.evidence}"))
        if finding.remedy:
            print("  To mend it:", finding.remedy)
    print(f"\nReport: {printable(page)}")
