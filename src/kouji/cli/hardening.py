"""`kouji harden`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter
from rich.console import Console

from kouji.cli.detecting import Folders, check_sources
from kouji.detection import clips_of_protocol
from kouji.detection.clips import printable
from kouji.detection.loading import BUNDLED_DETECTOR
from kouji.errors import OptionError

Names = Annotated[tuple[str, ...], Parameter(consume_multiple=True, show_default=False)]


def harden(
    *,
    output: Annotated[Path, Parameter(alias="-o")],
    real: Folders = (),
    fake: Folders = (),
    protocol: Path | None = None,
    audio: Path | None = None,
    subset: str | None = None,
    detector: str = BUNDLED_DETECTOR,
    weights: Path | None = None,
    steps: int = 2000,
    minutes: float | None = None,
    batch_clips: int | None = None,
    rate: float | None = None,
    calibration_speakers: Names = (),
    test_speakers: Names = (),
    max_rejected: float = 0.02,
    sweep_clips: int = 200,
    seed: int = 0,
) -> None:
    """Fine-tune a detector, calibrate it, and audit it before and after. The same command resumes.

    Parameters
    ----------
    output
        The folder for the detector and its audits. Give it to `--detector` afterwards.
    real
        Genuine speech: folders, in which a file's own folder names its speaker, or corpora as for
        `kouji prepare`, which name the texts too.
    fake
        Synthetic speech, likewise; one folder or corpus for each generator.
    protocol
        A protocol as for `kouji audit`, in place of those. It may have a text column.
    audio
        Where the protocol's audio is, if not beside it.
    subset
        Which of the protocol's subsets, or `all`. The default is eval, where there is one.
    detector
        Where to start: kouji, a published detector, a folder that this command made, or `new` for
        Kouji's own network with random weights.
    weights
        A published detector's checkpoint, or a folder of them, in place of the download.
    steps
        How many batches to learn from.
    minutes
        Stop training at a checkpoint after this long.
    batch_clips
        Clips in a batch: 32 for Kouji's network and 8 for the published ones, unless given.
    rate
        The peak learning rate, in place of the one that suits the detector.
    calibration_speakers
        The speakers that set the scale and the threshold, in place of a random 15%.
    test_speakers
        The speakers that the audits hear, in place of a random 15%.
    max_rejected
        The largest share of genuine calibration speech that the threshold may reject.
    sweep_clips
        How many clips of each class the audits' changes are tried on; 0 skips them.
    seed
        Decides the split, the excerpts and their changes.
    """
    from kouji import hardening
    from kouji.hardening.comparison import comparison_table

    check_sources(real, fake, protocol)
    if (audio or subset) and not protocol:
        raise OptionError("--audio and --subset go with --protocol")
    settings = hardening.Settings(
        steps, batch_clips, rate, seed, calibration_speakers, test_speakers, max_rejected
    )
    clips = clips_of_protocol(protocol, audio, subset) if protocol else []
    for sources, genuine in ((real, True), (fake, False)):
        clips += [clip for s in sources for clip in hardening.clips_of_source(s, genuine=genuine)]
    done = hardening.harden(
        clips,
        output,
        detector,
        weights,
        settings=settings,
        minutes=minutes,
        sweep_clips=sweep_clips,
    )
    if not done.after:
        print(f"Stopped at step {done.step} of {steps}. The same command resumes.")
        return
    audits = {"Before": done.before, "After": done.after} if done.before else {"After": done.after}
    Console().print(comparison_table(audits))
    for warning in done.warnings:
        print("-", warning)
    print(f"\nReport: {printable(output / 'after' / 'report.html')}")
    print(f"Next: kouji detect --detector {printable(output)} FILES")
